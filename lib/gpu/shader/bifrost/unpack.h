/*
 * The first half of decoding a clause: finding its header, tuples and constants in its words. The
 * encoder shares these facts.
 */
#ifndef GPU_SHADER_BIFROST_UNPACK_H
#define GPU_SHADER_BIFROST_UNPACK_H

#include "gpu/field.h"
#include "gpu/shader/bifrost/clause.h"

enum {
	MAX_CONSTANTS = 7,
	MODE_BITS = 4,
	MODE_MASK = (1 << MODE_BITS) - 1,
	FIRST_PLAIN_MODE = 8, /* from here up, neither constant is relative */
	MODE_SHIFT = 64 - MODE_BITS,
	SECOND_MODE_SHIFT = 32 - MODE_BITS
};

/* Bits of a register block's control value; see port_controls in isa.yaml. */
enum {
	CONTROL_SAME_REGISTER = 16,
	/* A first tuple spells CONTROL_SAME_REGISTER with this bit, so it has no other use. */
	CONTROL_FIRST_TUPLE = 8
};

#define TUPLE_BITS mali_bits_end(MALI_BITS_TUPLE_ADD)
#define HEADER_BITS mali_bits_end(MALI_BITS_HEADER_NEXT_MESSAGE)

static inline unsigned mali_bits_end(struct mali_bits bits)
{
	return (unsigned)bits.first + bits.width;
}

static inline uint64_t mali_read_bits(const uint8_t *bytes, struct mali_bits bits)
{
	return gpu_field_get(bytes, (struct gpu_field){ bits.first, bits.width });
}

static inline void mali_write_bits(uint8_t *bytes, struct mali_bits bits, uint64_t value)
{
	gpu_field_set(bytes, (struct gpu_field){ bits.first, bits.width }, value);
}

/* Sets those of the target's bits that are set in the source's. The run may be of any length. */
static inline void mali_merge_bits(uint8_t *target, unsigned to, const uint8_t *source,
				   unsigned from, unsigned count)
{
	for (; count--; from++, to++)
		target[to / 8] |= (uint8_t)((source[from / 8] >> from % 8 & 1) << to % 8);
}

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
