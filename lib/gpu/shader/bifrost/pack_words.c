#include "gpu/shader/bifrost/pack_words.h"

#include <string.h>

#include "base/alloc.h"
#include "base/bytes.h"

enum {
	CONSTANT_BITS = 64
};

/* The next bit of each part that a word must hold. */
struct progress {
	unsigned next[MALI_PIECE_PARTS];
};

static bool is_whole(const struct progress *progress, unsigned tuple)
{
	return progress->next[tuple] == TUPLE_BITS;
}

static bool advance(struct progress *progress, const struct mali_word_format *format,
		    unsigned tuple_count)
{
	for (const struct mali_piece *piece = format->pieces; piece->width; piece++) {
		bool is_tuple = piece->part < MALI_MAX_TUPLES;

		if (piece->first != progress->next[piece->part] ||
		    (is_tuple && (piece->part >= tuple_count ||
				  (piece->part && !is_whole(progress, piece->part - 1U)))))
			return false;
		progress->next[piece->part] += piece->width;
	}
	return !format->tuples || format->tuples == tuple_count;
}

/* On success, `progress` is that after the last word. */
static bool find_formats(struct mali_words *words, unsigned count, struct progress *progress)
{
	for (size_t i = 0; i < MALI_WORD_FORMAT_COUNT; i++) {
		const struct mali_word_format *format = &mali_word_formats[i];
		struct progress after = *progress;

		if (!advance(&after, format, words->tuple_count))
			continue;
		unsigned constant = after.next[MALI_PIECE_CONSTANT];

		words->formats[count] = format;
		words->format_count = count + 1;
		if (format->tuples
			    ? constant == CONSTANT_BITS || constant == MALI_BITS_FAU_LOW_BITS.width
			    : find_formats(words, count + 1, &after)) {
			*progress = after;
			return true;
		}
	}
	return false;
}

static uint64_t mode_for(enum mali_relative relative)
{
	uint64_t mode = 0;

	while (mali_first_relative[mode] != relative || mali_second_relative[mode])
		mode++;
	return mode;
}

static void set_top(uint64_t *constant, uint64_t top)
{
	*constant = (*constant & ~((uint64_t)MODE_MASK << MODE_SHIFT)) | top << MODE_SHIFT;
}

static struct mali_constant *constant_at(struct mali_words *words, unsigned index)
{
	for (unsigned i = 0; i < words->constant_count; i++)
		if (words->constants[i].index == index)
			return &words->constants[i];
	return NULL;
}

/* Two plain constants whose difference would read as a mode change places. */
static void settle_pair(struct mali_words *words, unsigned index)
{
	struct mali_constant *first = constant_at(words, index);
	struct mali_constant *second = constant_at(words, index + 1);
	uint64_t *pair = &words->places[index];
	uint64_t mode = pair_mode(pair[0], pair[1], MODE_SHIFT);

	if (first->relative) {
		set_top(&pair[0], (pair[1] >> MODE_SHIFT) + mode_for(first->relative));
	} else if (!second) {
		set_top(&pair[1], pair[0] >> MODE_SHIFT);
	} else if (mode && mode < FIRST_PLAIN_MODE) {
		pair[first->index++ - index] = second->value;
		pair[second->index-- - index] = first->value;
	}
}

bool mali_words_plan(struct mali_words *words)
{
	struct progress progress = { .next[MALI_PIECE_CONSTANT] = MALI_BITS_FAU_LOW_BITS.width };
	unsigned relative_place = MALI_MAX_CONSTANTS, next = 0;

	if (!find_formats(words, 0, &progress))
		return false;
	words->embedded = progress.next[MALI_PIECE_CONSTANT] == CONSTANT_BITS;
	/* A relative constant needs a mode: the embedded one's, if it has any, or else a pair's. */
	for (unsigned i = 0; i < words->constant_count; i++)
		if (words->constants[i].relative)
			relative_place = progress.next[MALI_PIECE_MODE] ? 0 : words->embedded;
	for (unsigned i = 0; i < words->constant_count; i++) {
		struct mali_constant *constant = &words->constants[i];

		next += next == relative_place;
		constant->index = constant->relative ? relative_place : next++;
		words->places[constant->index] = constant->value;
		words->place_count = MAX(words->place_count, constant->index + 1);
	}
	if (words->embedded && !relative_place) {
		words->parts[MALI_PIECE_MODE][0] =
			(uint8_t)mode_for(constant_at(words, 0)->relative);
		set_top(&words->places[0], 0);
	}
	for (unsigned index = words->embedded; index < words->place_count; index += 2)
		settle_pair(words, index);
	return true;
}

static uint8_t *add_word(const struct mali_words *words, const struct mali_word_format *format,
			 struct mali_clause *clause)
{
	uint8_t *word = memset(clause->bytes + clause->size, 0, MALI_WORD_SIZE);

	word[0] = format->tag;
	for (const struct mali_piece *piece = format->pieces; piece->width; piece++)
		mali_merge_bits(word, piece->position, words->parts[piece->part], piece->first,
				piece->width);
	clause->size += MALI_WORD_SIZE;
	return word;
}

static bool add_pair(struct mali_words *words, unsigned index, struct mali_clause *clause)
{
	const struct mali_word_format *format = mali_word_formats;
	unsigned position = 0;

	while (format->pieces[0].part != MALI_PIECE_PAIR)
		format++;
	while (position < COUNT_OF(mali_pair_index) &&
	       (mali_pair_index[position] != index ||
		mali_pair_tuples[position] != words->tuple_count))
		position++;
	if (position == COUNT_OF(mali_pair_index) || clause->size == MALI_MAX_CLAUSE_SIZE)
		return false;
	for (unsigned i = 0; i < 2; i++)
		store_le(words->parts[MALI_PIECE_PAIR] + i * sizeof(uint64_t), sizeof(uint64_t),
			 words->places[index + i]);
	mali_write_bits(add_word(words, format, clause), MALI_BITS_TAG_POSITION, position);
	return true;
}

bool mali_words_write(struct mali_words *words, struct mali_clause *clause)
{
	clause->size = 0;
	store_le(words->parts[MALI_PIECE_CONSTANT], sizeof(uint64_t), words->places[0]);
	for (unsigned i = 0; i < words->format_count; i++)
		add_word(words, words->formats[i], clause);
	for (unsigned index = words->embedded; index < words->place_count; index += 2)
		if (!add_pair(words, index, clause))
			return false;
	mali_write_bits(clause->bytes + clause->size - MALI_WORD_SIZE, MALI_BITS_TAG_LAST, 1);
	return true;
}
