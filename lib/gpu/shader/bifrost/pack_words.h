/* Lays a clause's parts out in 128-bit words, by the formats that the decoder reads. */
#ifndef GPU_SHADER_BIFROST_PACK_WORDS_H
#define GPU_SHADER_BIFROST_PACK_WORDS_H

#include "gpu/shader/bifrost/pack.h"
#include "gpu/shader/bifrost/unpack.h"

enum {
	MALI_MAX_CONSTANTS = 6
};

/* 64 bits that tuples share. The lowest four are each tuple's own. */
struct mali_constant {
	uint64_t value, used;
	enum mali_relative relative;
	unsigned index; /* set by mali_words_plan */
};

struct mali_words {
	unsigned tuple_count;
	uint8_t parts[MALI_PIECE_PARTS][MALI_WORD_SIZE];
	unsigned constant_count;
	struct mali_constant constants[MALI_MAX_CONSTANTS];

	unsigned format_count;
	const struct mali_word_format *formats[MALI_MAX_TUPLES];
	unsigned embedded; /* 1 if the tuples' words have room for the first constant */
	unsigned place_count;
	uint64_t places[MAX_CONSTANTS];
};

/* Chooses the formats, and a place for each constant. At most one may be relative. */
bool mali_words_plan(struct mali_words *words);
/* Once the tuples and the header are in `parts`. */
bool mali_words_write(struct mali_words *words, struct mali_clause *clause);

#endif
