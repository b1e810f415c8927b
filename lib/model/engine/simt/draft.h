/*
 * A block's steps while they are being made. They name values, each set once. When the block is
 * complete, unused steps go, and values get rows: where possible, the register that they end in.
 */
#ifndef MODEL_ENGINE_SIMT_DRAFT_H
#define MODEL_ENGINE_SIMT_DRAFT_H

#include "model/engine/simt/kernels.h"
#include "model/engine/simt/program.h"

/* Values below ROW_PRIVATE stand for what the row of that number holds when the block starts. */
typedef uint16_t value_id;

struct value {
	bool is_constant, has_row, is_temporary;
	uint16_t row;
	uint32_t constant;
	size_t made_at, last_used_at; /* Steps count from 1, and 0 means never. */
};

struct draft_step {
	enum kernel kernel;
	struct step step;
};

struct draft {
	struct program *program;
	kernel_function *const *kernels;
	ARRAY(uint16_t) free_rows; /* All blocks share these rows for temporaries. */
	ARRAY(struct value) values;
	ARRAY(struct draft_step) steps;
	/* The registers and ROW_TARGET hold these values so far. */
	value_id rows[ROW_PRIVATE];
};

void draft_begin_block(struct draft *draft);
void draft_end_block(struct draft *draft, struct block *block);
void draft_free(struct draft *draft);

value_id draft_constant(struct draft *draft, uint32_t constant);
value_id draft_uniform(struct draft *draft, uint32_t index);

/* Adds a kernel that only computes. The result may be an earlier value. */
value_id draft_compute(struct draft *draft, enum kernel kernel, value_id a, value_id b, value_id c,
		       uint32_t immediate);
/* Returns a step whose inputs are all ROW_ZERO and outputs all ROW_DISCARD. */
struct step draft_blank_step(void);
/* Adds any step, and gives its first `outputs` new values. */
void draft_add(struct draft *draft, enum kernel kernel, struct step *step, unsigned outputs);

#endif
