/* A shader made ready to run: checked against the GPU, and cut into straight-line blocks. */
#ifndef MODEL_SHADER_BIFROST_PROGRAM_H
#define MODEL_SHADER_BIFROST_PROGRAM_H

#include "gpu/gpu.h"
#include "gpu/shader/bifrost/shader.h"
#include "model/shader/bifrost/operation.h"

/* In place of a block's index. */
#define BLOCK_END UINT32_MAX
#define BLOCK_COMPUTED (UINT32_MAX - 1)

enum {
	MAX_BLOCK_CLAUSES = 32
};

struct step;

struct block {
	const struct mali_clause *clauses;
	unsigned clause_count;
	char *problem; /* why a thread that gets here faults, or NULL */
	uint32_t next, target;
	bool branches, barrier;
	uint64_t cost_ns, latency_ns; /* what each thread takes of the GPU, and how long it waits */
	/* A bit for each register. */
	uint64_t reads, replaces, writes, live_in, live_out;
	struct step *steps; /* the fast engine's */
};

/* A row that holds the same value in every lane for a whole job. */
struct fixed_row {
	uint16_t row;
	bool is_uniform;
	uint32_t value; /* or the uniform's index */
};

struct program {
	struct mali_shader shader;
	ARRAY(struct block) blocks; /* by address */
	uint32_t entry;
	bool uses_tls, uses_wls, uses_warps, has_global_atomics;
	uint64_t registers; /* all that it names */
	/* Set by the engine. */
	unsigned row_count;
	ARRAY(struct fixed_row) fixed_rows;
};

struct program *program_new(const struct gpu_sku *sku, const struct gpu_memory *code,
			    uint64_t entry);
void program_free(struct program *program);
/* False if memory no longer holds the bytes that it was made from. */
bool program_is_current(const struct program *program, const struct gpu_memory *code);
/* False if no block starts there. */
bool program_find_block(const struct program *program, uint64_t address, uint32_t *index);
/* The same for the value of a computed jump. Zero gives BLOCK_END. */
bool program_find_target(const struct program *program, const struct block *from, uint32_t target,
			 uint32_t *index);

/* Narrows `live_in` and `live_out` from every register to those whose values may be read. */
void program_find_live_registers(struct program *program);

static inline uint64_t register_run(uint64_t first, unsigned count)
{
	return ((UINT64_C(1) << count) - 1) << first;
}

#endif
