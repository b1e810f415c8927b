/*
 * The kernels are compiled once for each width of vector. The including file defines VECTOR_BYTES,
 * the functions' attribute VECTOR_TARGET, and the name KERNEL_TABLE.
 */
#ifndef MODEL_MALI_CORE_KERNELS_VECTOR_H
#define MODEL_MALI_CORE_KERNELS_VECTOR_H

#include "model/mali/core/kernels.h"

typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int32_t integers __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t pairs __attribute__((vector_size(VECTOR_BYTES)));
typedef float floats __attribute__((vector_size(VECTOR_BYTES)));

enum {
	VECTOR_LANES = VECTOR_BYTES / sizeof(uint32_t)
};

#define HELPER static inline __attribute__((always_inline)) VECTOR_TARGET
#define KERNEL(name) static VECTOR_TARGET bool name(struct batch *batch, const struct step *step)

HELPER words *row_of(const struct batch *batch, unsigned number)
{
	return (words *)batch->rows[number].lanes;
}

HELPER size_t vector_count(const struct batch *batch)
{
	return batch->lanes_in_use / VECTOR_LANES;
}

HELPER words splat(uint32_t value)
{
	return (words){ 0 } + value;
}

HELPER words choose(words mask, words yes, words no)
{
	return (mask & yes) | (~mask & no);
}

HELPER uint32_t or_across(words value)
{
	uint32_t all = 0;

#pragma GCC unroll 8
	for (unsigned i = 0; i < VECTOR_LANES; i++)
		all |= value[i];
	return all;
}

#endif
