/* Runs any one instruction on a batch, a thread at a time. Both engines use it. */
#ifndef MODEL_SHADER_BIFROST_OPERATION_H
#define MODEL_SHADER_BIFROST_OPERATION_H

#include "model/engine/simt/batch.h"

enum {
	INPUT_CARRY = MALI_MAX_SOURCES,
	INPUT_FMA, /* the result of the tuple's FMA instruction */
	INPUT_STAGING,
	INPUT_COUNT = INPUT_STAGING + MAX_STAGING
};

/* A message has no result but its staging registers, which take all the outputs. */
enum {
	OUTPUT_RESULT,
	OUTPUT_CARRY,
	OUTPUT_COUNT = MAX_STAGING
};

struct site {
	const struct mali_clause *clause;
	const struct mali_tuple *tuple;
	const struct mali_operation *operation;
};

/* Row numbers. An output may be one of the inputs. */
struct operation_rows {
	uint16_t in[INPUT_COUNT], out[OUTPUT_COUNT];
};

/* How many registers a message reads and writes, from its clause's first staging register. */
struct staging {
	unsigned reads, writes;
};

bool operation_is_known(const struct site *site);
bool operation_is_atomic(enum mali_op op);
bool operation_crosses_lanes(enum mali_op op);
struct staging operation_staging(const struct site *site);
/* The row of an enum mali_fau operand, or ROW_DISCARD if compute shaders have no such value. */
uint16_t operation_special_row(const struct mali_operand *operand);

/* False on a fault. */
bool operation_run(struct batch *batch, const struct site *site, const struct operation_rows *rows);

/* In a 64-bit clause, the low words of the sources are followed by their high words. */
enum {
	WIDE_SOURCES = 3
};

#endif
