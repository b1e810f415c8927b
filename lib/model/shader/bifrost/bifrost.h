/* The two ways to run a block on a batch. They give the same bits. */
#ifndef MODEL_SHADER_BIFROST_ENGINE_H
#define MODEL_SHADER_BIFROST_ENGINE_H

#include "model/engine/simt/program.h"

struct engine {
	/* Once for each program. Sets its row count. */
	void (*prepare)(struct program *program);
	/* Before a batch's rows are first used in a job. */
	void (*begin_job)(struct batch *batch, const struct program *program);
	/* For the active lanes. False on a fault. */
	bool (*run)(struct batch *batch, const struct block *block);
	/* Makes the register rows right for every live lane. */
	void (*settle)(struct batch *batch);
};

/* Follows the clauses as they stand, a thread and an instruction at a time. */
extern const struct engine reference_engine;
/* Translates each block into steps that work on whole rows with vector instructions. */
extern const struct engine fast_engine;
/* The same with no choice of instructions at run time, as on a host without AVX2. */
extern const struct engine portable_engine;

/* Readies a batch for the fast engine's steps, after its active lanes have changed. */
void fast_engine_mark_active(struct batch *batch);

#endif
