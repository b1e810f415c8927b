#include "gpu/shader/bifrost/unpack.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "base/bytes.h"

enum {
	MODE_RESERVED = 3,
	MODE_EXTENDED = 7
};

bool mali_clause_refuse(struct mali_clause *clause, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!clause->problem)
		clause->problem = xvasprintf(format, arguments);
	va_end(arguments);
	return false;
}

static void copy_piece(struct unpacked *unpacked, const struct mali_piece *piece,
		       const uint8_t *word)
{
	mali_merge_bits(unpacked->parts[piece->part], piece->first, word, piece->position,
			piece->width);
	unpacked->filled[piece->part] += piece->width;
}

static bool set_modes(struct unpacked *unpacked, unsigned index, unsigned count, unsigned mode,
		      unsigned second_mode)
{
	if (mode >= FIRST_PLAIN_MODE)
		return true;
	if (mode == MODE_EXTENDED)
		mode = FIRST_PLAIN_MODE + second_mode;
	if (mode == MODE_RESERVED || mode >= COUNT_OF(mali_first_relative))
		return mali_clause_refuse(unpacked->clause, "its constants have a reserved mode");
	unpacked->relative[index] = mali_first_relative[mode];
	if (count > 1)
		unpacked->relative[index + 1] = mali_second_relative[mode];
	return true;
}

static bool take_pair(struct unpacked *unpacked, uint8_t tag)
{
	uint64_t position = mali_bits_get(tag, MALI_BITS_TAG_POSITION);
	unsigned index = mali_pair_index[position];
	uint8_t *pair = unpacked->parts[MALI_PIECE_PAIR];
	uint64_t first = load_le(pair, 8), second = load_le(pair + 8, 8);

	if (!unpacked->tuple_count || mali_pair_tuples[position] != unpacked->tuple_count)
		return mali_clause_refuse(unpacked->clause, "tag 0x%02x does not suit its size",
					  tag);
	memset(pair, 0, MALI_WORD_SIZE);
	unpacked->filled[MALI_PIECE_PAIR] = 0;
	unpacked->constants[index] = first;
	unpacked->constants[index + 1] = second;
	unpacked->constant_count = index + 2;
	return set_modes(unpacked, index, 2, pair_mode(first, second, MODE_SHIFT),
			 pair_mode(first, second, SECOND_MODE_SHIFT));
}

static const struct mali_word_format *find_format(uint8_t tag)
{
	for (size_t i = 0; i < MALI_WORD_FORMAT_COUNT; i++)
		if ((tag & mali_word_formats[i].tag_mask) == mali_word_formats[i].tag)
			return &mali_word_formats[i];
	return NULL;
}

static bool unpack_word(struct unpacked *unpacked, const uint8_t *word, bool *last)
{
	const struct mali_word_format *format = find_format(word[0]);

	if (!format)
		return mali_clause_refuse(unpacked->clause, "unknown tag 0x%02x", word[0]);
	for (const struct mali_piece *piece = format->pieces; piece->width; piece++)
		copy_piece(unpacked, piece, word);
	if (unpacked->filled[MALI_PIECE_HEADER] != HEADER_BITS)
		return mali_clause_refuse(unpacked->clause, "tag 0x%02x is out of place", word[0]);
	if (format->tuples)
		unpacked->tuple_count = format->tuples;
	*last = format->may_be_last && mali_bits_get(word[0], MALI_BITS_TAG_LAST);
	return !unpacked->filled[MALI_PIECE_PAIR] || take_pair(unpacked, word[0]);
}

static bool finish_parts(struct unpacked *unpacked)
{
	uint8_t mode = unpacked->parts[MALI_PIECE_MODE][0];

	for (unsigned i = 0; i < MALI_MAX_TUPLES; i++)
		if (unpacked->filled[i] != (i < unpacked->tuple_count ? TUPLE_BITS : 0))
			return mali_clause_refuse(unpacked->clause,
						  "its words do not make whole tuples");
	if (!unpacked->filled[MALI_PIECE_CONSTANT])
		return true;
	unpacked->constants[0] = load_le(unpacked->parts[MALI_PIECE_CONSTANT], 8);
	unpacked->constant_count = MAX(unpacked->constant_count, 1);
	return set_modes(unpacked, 0, 1, mode & MODE_MASK, mode >> MODE_BITS);
}

bool mali_clause_unpack(const struct gpu_memory *memory, struct unpacked *unpacked)
{
	struct mali_clause *clause = unpacked->clause;

	if (clause->address % MALI_WORD_SIZE || clause->address > UINT64_MAX - MALI_MAX_CLAUSE_SIZE)
		return mali_clause_refuse(clause, "no clause can start there");
	for (bool last = false; !last;) {
		uint8_t *word = clause->bytes + clause->size;
		uint64_t address = clause->address + clause->size;

		if (clause->size == MALI_MAX_CLAUSE_SIZE)
			return mali_clause_refuse(clause, "it has no last word");
		clause->cut_short = !memory->read(memory->context, address, word, MALI_WORD_SIZE);
		if (clause->cut_short)
			return mali_clause_refuse(clause, "0x%" PRIx64 " cannot be read", address);
		clause->size += MALI_WORD_SIZE;
		if (!unpack_word(unpacked, word, &last))
			return false;
	}
	return finish_parts(unpacked);
}
