/* A whole shader: every clause that control can reach from its entry. */
#ifndef GPU_SHADER_BIFROST_SHADER_H
#define GPU_SHADER_BIFROST_SHADER_H

#include <stdio.h>

#include "base/alloc.h"
#include "gpu/shader/bifrost/clause.h"

enum {
	MALI_MAX_CLAUSES = 1 << 16
};

struct mali_shader {
	uint64_t entry;
	ARRAY(struct mali_clause) clauses; /* by address */
	/* Every byte of every clause lies in [start, end). */
	uint64_t start, end;
	/*
	 * True if it uses no bytes of code but those of its clauses. False after a computed jump, a
	 * pointer into its own code, or anything that was not understood.
	 */
	bool extent_known;
};

/*
 * False, with the first problem's address and encoding, if some clause is not understood. Either
 * way the shader holds what could be decoded, can be printed, and must be freed.
 */
bool mali_shader_decode(const struct gpu_memory *memory, uint64_t entry, struct mali_shader *shader,
			struct diag *diag);
void mali_shader_free(struct mali_shader *shader);

/* The clause that starts at an address, or NULL. */
const struct mali_clause *mali_shader_find(const struct mali_shader *shader, uint64_t address);

/* Where a branch in this clause goes, given the word in its last source. */
static inline uint64_t mali_branch_address(const struct mali_clause *clause, uint32_t target)
{
	return (clause->address & ~(uint64_t)UINT32_MAX) | target;
}

/* In the style of Mesa's disassembler. Labels count 16-byte words from the entry. */
void mali_shader_print(FILE *stream, const struct mali_shader *shader);

#endif
