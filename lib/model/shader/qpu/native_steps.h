/* The machine code for each kind of step. See native.h. */
#ifndef MODEL_SHADER_QPU_NATIVE_STEPS_H
#define MODEL_SHADER_QPU_NATIVE_STEPS_H

#include "model/shader/qpu/kernels.h"
#include "model/shader/qpu/x86.h"

enum {
	/* The upper half of the vector registers, whose use does not slow any SSE code after it. */
	QPU_FIRST_VECTOR = 16,
	QPU_VECTORS = 16,
	/* As a kernel's arguments. */
	QPU_THREAD_REGISTER = X86_DI,
	QPU_STEP_REGISTER = X86_SI
};

/* A jump to be taken if the kernels must go on from a step. NULL returns a call's result. */
struct qpu_exit {
	size_t jump;
	const struct qpu_step *step;
};

/* Registers hold copies of rows. Each result is also stored, so an exit has nothing to save. */
struct qpu_vectors {
	uint8_t of_row[ROW_COUNT]; /* This is 0 if there is no copy. */
	struct {
		uint32_t last_use, constant;
		bool is_constant;
	} each[QPU_VECTORS];
	uint32_t uses;
};

struct qpu_emitter {
	const struct qpu_kernels *kernels;
	byte_array code;
	ARRAY(struct qpu_exit) exits;
	struct qpu_vectors vectors;
};

/* Is false, having added nothing, if the step's kernel has to be called. */
bool qpu_emit_step(struct qpu_emitter *emitter, const struct qpu_step *step);
void qpu_emit_exit(struct qpu_emitter *emitter, enum x86_condition condition,
		   const struct qpu_step *step);

#endif
