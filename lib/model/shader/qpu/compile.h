/* Turns instructions into steps. */
#ifndef MODEL_SHADER_QPU_COMPILE_H
#define MODEL_SHADER_QPU_COMPILE_H

#include "base/alloc.h"
#include "model/shader/qpu/kernels.h"

struct qpu_compiler {
	const struct qpu_kernels *kernels;
	bool literal; /* every result goes through a row of its own, with no short cuts */
	enum qpu_version version;
	unsigned register_count;
	/* These are for the current block. */
	ARRAY(struct qpu_step) steps;
	struct block_cost cost;
	uint32_t index; /* of the current instruction */
	bool reads_uniform, has_barrier;
	const char *problem; /* once it is set, the instruction's steps are not to be used */
};

/* Rows are given by number. */
struct qpu_operands {
	unsigned out, a, b, c;
	uint32_t value;
};

void qpu_add_step(struct qpu_compiler *compiler, qpu_kernel *kernel, struct qpu_operands operands);
#define EMIT(compiler, kernel, ...)                                                                \
	qpu_add_step(compiler, kernel, (struct qpu_operands){ __VA_ARGS__ })

void qpu_compile_alu(struct qpu_compiler *compiler, const struct qpu_instruction *instruction);

/* The rest are in compile_effects.c. */
void qpu_compile_branch(struct qpu_compiler *compiler, const struct qpu_branch *branch,
			uint32_t address);
/* Sends a row to a target, in the lanes where a QPU_IF holds. It may overwrite `spare`. */
void qpu_compile_write(struct qpu_compiler *compiler, unsigned target, unsigned row, unsigned spare,
		       unsigned condition);
/* Gives the TMU the next uniform. */
void qpu_compile_config(struct qpu_compiler *compiler);
/* Those that load a value. */
void qpu_compile_signals(struct qpu_compiler *compiler, const struct qpu_instruction *instruction);
/* The row of a register. */
unsigned qpu_compile_register(struct qpu_compiler *compiler, unsigned number);
/* False if the model lacks the operation. */
bool qpu_compile_function(struct qpu_compiler *compiler, enum qpu_op op,
			  struct qpu_operands operands);
/* Returns a row that is true in the lanes where a QPU_IF holds. It may fill `spare`. */
unsigned qpu_compile_condition(struct qpu_compiler *compiler, unsigned condition, unsigned spare);
/* Kernels that only change the thread. */
qpu_kernel qpu_start_second_stream, qpu_reach_barrier, qpu_always_branch, qpu_aim_branch;
qpu_kernel qpu_uniforms_from_row, qpu_uniforms_from_uniform, qpu_set_link;

/* It gets the uniforms that name no target, and what is spread across lanes. */
static inline unsigned qpu_loaded_row(const struct qpu_compiler *compiler)
{
	return compiler->version == QPU_V71 ? QPU7_LOADED_REGISTER : ROW_R5;
}

/* Whether a target is just a row. */
static inline bool qpu_is_plain(unsigned target)
{
	return target <= ROW_R4;
}

#endif
