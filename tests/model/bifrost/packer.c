/* Puts tuples into words: the reverse of what the clause decoder does with the same table. */
#include <string.h>

#include "base/bytes.h"
#include "tests/model/bifrost/assembler.h"

/* For each size of clause, the tags of its words with every free bit zero. */
static const uint8_t tags[MALI_MAX_TUPLES + 1][7] = {
	[1] = { 0x08 },
	[2] = { 0x28, 0x03 },
	[3] = { 0x28, 0x20, 0x04 },
	[4] = { 0x28, 0x20, 0x05 },
	[5] = { 0x28, 0x20, 0x80, 0x10 },
	[6] = { 0x28, 0x20, 0x01, 0x60, 0x06 },
	[7] = { 0x28, 0x20, 0x01, 0x60, 0x07 },
	[8] = { 0x28, 0x20, 0x01, 0x60, 0xc0, 0x18 },
};

typedef uint8_t part_bytes[MALI_WORD_SIZE];

static void copy_bits(uint8_t *to, unsigned at, const uint8_t *from, unsigned first, unsigned width)
{
	for (unsigned i = 0; i < width; i++)
		to[(at + i) / 8] |=
			(uint8_t)((from[(first + i) / 8] >> (first + i) % 8 & 1) << (at + i) % 8);
}

static void put_bits(uint8_t *to, struct mali_bits bits, uint64_t value)
{
	uint8_t bytes[sizeof(value)];

	store_le(bytes, sizeof(bytes), value);
	copy_bits(to, bits.first, bytes, 0, bits.width);
}

static void add_word(byte_array *code, uint64_t tag, part_bytes *parts)
{
	const struct mali_word_format *format = mali_word_formats;
	uint8_t *word = bytes_extend(code, MALI_WORD_SIZE);

	while ((tag & format->tag_mask) != format->tag)
		format++;
	word[0] = (uint8_t)tag;
	for (const struct mali_piece *piece = format->pieces; piece->width; piece++)
		copy_bits(word, piece->position, parts[piece->part], piece->first, piece->width);
}

static uint64_t pair_position(const struct packed_clause *clause)
{
	uint64_t position = 0;

	while (mali_pair_tuples[position] != clause->count)
		position++;
	return position;
}

uint64_t pack_constant_selector(const struct packed_clause *clause)
{
	uint64_t field = 0;

	while (mali_constant_number[field] != mali_pair_index[pair_position(clause)] + 1)
		field++;
	return mali_bits_put(field, MALI_BITS_FAU_CONSTANT) |
	       mali_bits_put(clause->constant, MALI_BITS_FAU_LOW_BITS);
}

void pack_clause(const struct packed_clause *clause, byte_array *code)
{
	const uint64_t last = mali_bits_put(1, MALI_BITS_TAG_LAST), pair_tag = 0x30;
	part_bytes parts[MALI_PIECE_PARTS] = { 0 };

	for (unsigned i = 0; i < clause->count; i++) {
		put_bits(parts[i], MALI_BITS_TUPLE_REGISTERS, clause->tuples[i].registers);
		put_bits(parts[i], MALI_BITS_TUPLE_FMA, clause->tuples[i].fma);
		put_bits(parts[i], MALI_BITS_TUPLE_ADD, clause->tuples[i].add);
	}
	store_le(parts[MALI_PIECE_HEADER], 8, clause->header);
	/* The second of the pair is there only to give the first its mode. */
	store_le(parts[MALI_PIECE_PAIR], 8, clause->constant);
	store_le(parts[MALI_PIECE_PAIR] + 8, 8,
		 clause->constant - ((uint64_t)clause->constant_is_relative << 60));
	for (const uint8_t *tag = tags[clause->count]; *tag; tag++)
		add_word(code, *tag | (tag[1] || clause->has_constant ? 0 : last), parts);
	if (clause->has_constant)
		add_word(code, pair_tag | last | pair_position(clause), parts);
}
