/* The inverse of clause.h: tuples become the words of a clause. 64-bit clauses are not written. */
#ifndef GPU_SHADER_BIFROST_PACK_H
#define GPU_SHADER_BIFROST_PACK_H

#include "gpu/shader/bifrost/clause.h"

/*
 * Gives each source of a tuple a selector, and each instruction its bits, on a GPU with these
 * features. It may swap two sources where that keeps the meaning. False if the tuple needs more
 * ports or constants than there are, or has no encoding.
 */
bool mali_tuple_select(struct mali_tuple *tuple, unsigned features);

/*
 * Fills in `bytes` and `size` from the address, the header and the tuples, whose selectors are
 * kept. False unless they fit, and decode to the same clause. The size does not depend on
 * addresses.
 */
bool mali_clause_encode(struct mali_clause *clause);

/* The FMA unit has a zero of its own, which atomics cannot use (Mesa's bi_reads_zero). */
static inline bool mali_takes_fma_zero(const struct mali_instruction *instruction)
{
	return !instruction->with.atom || instruction->op == MALI_OP_ATOM_POST;
}

/* The instructions of a clause in the order in which they run. */
static inline struct mali_operation *mali_operation_at(struct mali_tuple *tuples, unsigned index)
{
	return index % 2 ? &tuples[index / 2].add : &tuples[index / 2].fma;
}

#define MALI_FOR_EACH_SOURCE(source, operation)                                                    \
	for (__typeof__(*(operation)->sources) *(source) = (operation)->sources;                   \
	     (source) < (operation)->sources + (operation)->instruction.source_count; (source)++)

static inline uint64_t mali_bits_set(uint64_t word, struct mali_bits bits, uint64_t value)
{
	return (word & ~mali_bits_put(UINT64_MAX, bits)) | mali_bits_put(value, bits);
}

#endif
