/* The first half of decoding a clause: finding its header, tuples and constants in its words. */
#ifndef GPU_MALI_UNPACK_H
#define GPU_MALI_UNPACK_H

#include "gpu/mali/clause.h"

enum {
	MAX_CONSTANTS = 7,
	MODE_BITS = 4,
	MODE_MASK = (1 << MODE_BITS) - 1,
	MODE_SHIFT = 64 - MODE_BITS,
	SECOND_MODE_SHIFT = 32 - MODE_BITS
};

/* A pair's modes are the differences between the top bits of its constants' words. */
static inline unsigned pair_mode(uint64_t first, uint64_t second, unsigned shift)
{
	return ((first >> shift) - (second >> shift)) & MODE_MASK;
}

/* A clause's words, sorted into their parts. */
struct unpacked {
	struct mali_clause *clause;
	uint8_t parts[MALI_PIECE_PARTS][MALI_WORD_SIZE];
	unsigned filled[MALI_PIECE_PARTS];
	unsigned tuple_count, constant_count;
	uint64_t constants[MAX_CONSTANTS];
	uint8_t relative[MAX_CONSTANTS];
};

/* Reads the clause at `unpacked->clause->address`. False if it gave the clause a problem. */
bool mali_clause_unpack(const struct gpu_memory *memory, struct unpacked *unpacked);
/* Gives a clause its problem, unless it has one. False. */
bool mali_clause_refuse(struct mali_clause *clause, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
