/* A block is compiled into steps. Each runs a kernel, which does one thing to whole rows. */
#ifndef MODEL_ENGINE_SIMT_KERNELS_H
#define MODEL_ENGINE_SIMT_KERNELS_H

#include "model/engine/simt/batch.h"

enum {
	ROW_ACTIVE = ROW_PRIVATE, /* It has all ones in the active lanes. */
	ROW_FIRST_FREE
};

/* A kernel's first inputs are called a, b and c. */
enum kernel {
	KERNEL_COPY,
	KERNEL_FILL, /* It fills a row with the immediate. */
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
	KERNEL_SELECT, /* Each bit of a chooses b's if it is set, or else c's. */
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
	KERNEL_FMA_SCALE, /* It also multiplies by 2 to the power of a fourth input. */
	KERNEL_FADD,
	KERNEL_FMIN,
	KERNEL_FMAX,
	KERNEL_RECIPROCAL,
	KERNEL_FROM_HALF,
	KERNEL_FROM_SIGNED,
	KERNEL_FROM_UNSIGNED,
	KERNEL_TO_SIGNED, /* This and the next round toward zero. */
	KERNEL_TO_UNSIGNED,
	/* These act on more than their outputs. */
	KERNEL_BRANCH,
	KERNEL_LOAD, /* It loads from b:a as many words as the immediate says. */
	KERNEL_STORE,
	KERNEL_LOAD_ONCE, /* It runs a general load in one lane, and gives all lanes its words. */
	KERNEL_GENERAL,   /* It runs a general operation. */
	KERNEL_COUNT
};

/* A step's inputs are its sources, two more for the instruction set, and the data of a store. */
enum {
	INPUT_EXTRA = MAX_SOURCES,
	INPUT_STAGING = INPUT_EXTRA + 2,
	INPUT_COUNT = INPUT_STAGING + MAX_STAGING,
	OUTPUT_COUNT = MAX_STAGING
};

/* These are row numbers. An output may be one of the inputs. */
struct operation_rows {
	uint16_t in[INPUT_COUNT], out[OUTPUT_COUNT];
};

struct step;
struct watch;

/* A kernel returns false on a fault. */
typedef bool kernel_function(struct batch *batch, const struct step *step);

/* An instruction that no kernel covers is run by its instruction set, which extends this struct. */
struct general_operation {
	kernel_function *run;
	/* Runs it for an observer, and marks the lanes in which its outputs are dependent. */
	bool (*watch)(struct watch *watch, const struct step *step);
	bool has_effects; /* It must run even if nothing reads its outputs. */
};

struct step {
	kernel_function *run; /* This is NULL after a block's last step. */
	struct operation_rows rows;
	uint32_t immediate;
	const struct general_operation *general; /* This is NULL unless the kernel needs one. */
};

extern kernel_function *const simt_kernels_portable[KERNEL_COUNT];
extern kernel_function *const simt_kernels_avx2[KERNEL_COUNT];

/* Returns the best that this processor runs, unless `portable` is set. */
kernel_function *const *simt_choose_kernels(bool portable);

#endif
