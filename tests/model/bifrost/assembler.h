/*
 * Just enough of an assembler to write test shaders. A line is a clause, "|" parts its tuples and
 * ";" a tuple's two instructions, either of which may be left out:
 *
 *     *SHADDXL.u32 t, u0, r60, shift:4; +LOAD.i128 t, t, u1, @r0 | *MOV.i32 r4.h0, r5
 *
 * Operands are as the disassembler prints them, but uN counts words, a result that no register
 * takes is t, and LN is the address of line N. A clause has at most one constant. It may start
 * with "end:", "ftz:" or "wide:".
 */
#ifndef TESTS_MODEL_BIFROST_ASSEMBLER_H
#define TESTS_MODEL_BIFROST_ASSEMBLER_H

#include "base/alloc.h"
#include "gpu/shader/bifrost/clause.h"

/* False if there is no encoding, for want of ports for example. Appends to `code`. */
bool assemble(const char *text, byte_array *code);

struct packed_tuple {
	uint64_t registers, fma, add;
};

struct packed_clause {
	uint64_t header, constant;
	bool has_constant, constant_is_relative;
	unsigned count;
	struct packed_tuple tuples[MALI_MAX_TUPLES];
};

void pack_clause(const struct packed_clause *clause, byte_array *code);
/* The selector of its constant, whose low bits the selector holds. */
uint64_t pack_constant_selector(const struct packed_clause *clause);

#endif
