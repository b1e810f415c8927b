/* The fast engine's steps. Each does one thing to whole rows. */
#ifndef MODEL_SHADER_BIFROST_KERNELS_H
#define MODEL_SHADER_BIFROST_KERNELS_H

#include "model/shader/bifrost/operation.h"

enum {
	ROW_ACTIVE = ROW_ENGINE, /* all ones in the active lanes */
	ROW_FIRST_FREE
};

/* Their inputs are a, b and c. */
enum kernel {
	KERNEL_COPY,
	KERNEL_FILL, /* with the immediate */
	KERNEL_AND,
	KERNEL_OR,
	KERNEL_XOR,
	KERNEL_ADD,
	KERNEL_SUBTRACT,
	KERNEL_MULTIPLY,
	KERNEL_MULTIPLY_HIGH,
	KERNEL_SHIFT_LEFT,
	KERNEL_SHIFT_RIGHT,
	KERNEL_SHIFT_SIGNED,
	KERNEL_SELECT, /* a's bits choose b's, else c's */
	/* Comparisons give the immediate, or 0. */
	KERNEL_EQUAL,
	KERNEL_UNEQUAL,
	KERNEL_SIGNED_ABOVE,
	KERNEL_SIGNED_AT_LEAST,
	KERNEL_ABOVE,
	KERNEL_AT_LEAST,
	KERNEL_FLOAT_EQUAL,
	KERNEL_FLOAT_UNEQUAL,
	KERNEL_FLOAT_ABOVE,
	KERNEL_FLOAT_AT_LEAST,
	KERNEL_FMA,
	KERNEL_FMA_SCALE, /* times 2 to the power of a fourth input */
	KERNEL_FADD,
	KERNEL_FMIN,
	KERNEL_FMAX,
	KERNEL_RECIPROCAL,
	KERNEL_FROM_HALF,
	KERNEL_FROM_SIGNED,
	KERNEL_FROM_UNSIGNED,
	KERNEL_TO_SIGNED, /* toward zero */
	KERNEL_TO_UNSIGNED,
	/* These act on more than their outputs. */
	KERNEL_BRANCH,
	KERNEL_LOAD, /* the immediate's number of words, from b:a */
	KERNEL_STORE,
	KERNEL_LOAD_ONCE, /* any load, which gives every lane the same immediate number of words */
	KERNEL_GENERAL,   /* operation_run */
	KERNEL_COUNT
};

struct step;

/* False on a fault. */
typedef bool kernel_function(struct batch *batch, const struct step *step);

struct step {
	kernel_function *run; /* NULL after a block's last */
	struct operation_rows rows;
	uint32_t immediate;
	struct site site;
};

/* The same kernels, for the compiler's target and for a wider one. */
extern kernel_function *const portable_kernels[KERNEL_COUNT];
extern kernel_function *const avx2_kernels[KERNEL_COUNT];

/* The best that this processor runs. */
kernel_function *const *kernels_for_host(void);

#endif
