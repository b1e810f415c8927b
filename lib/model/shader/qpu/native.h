/*
 * Turns a block's steps into machine code, on x86-64 with AVX-512, where a row is one register. The
 * code calls the kernels for rare steps, and leaves the rest of the block to them on a miss or a
 * fault. So the kernels alone define the results, and every message.
 */
#ifndef MODEL_SHADER_QPU_NATIVE_H
#define MODEL_SHADER_QPU_NATIVE_H

#include "model/shader/qpu/kernels.h"

/* Pages of code, none of which is ever both writable and executable. A zeroed one is empty. */
struct qpu_native {
	uint8_t *pages;
	size_t used;
	bool is_refused; /* The system does not let this program make code. */
	ARRAY(struct qpu_step *) calls;
};

/*
 * Returns a kernel that runs the whole block from its first step, or NULL if this host cannot make
 * one or has no room left. The steps must stay where they are.
 */
qpu_kernel *qpu_native_compile(struct qpu_native *native, const struct qpu_kernels *kernels,
			       const struct qpu_step *steps);
/* Frees all the code, and leaves it empty. */
void qpu_native_free(struct qpu_native *native);

#endif
