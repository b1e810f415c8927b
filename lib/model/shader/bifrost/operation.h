/* Runs any one instruction on a batch, a thread at a time. */
#ifndef MODEL_SHADER_BIFROST_OPERATION_H
#define MODEL_SHADER_BIFROST_OPERATION_H

#include "gpu/shader/bifrost/clause.h"
#include "model/engine/simt/kernels.h"

_Static_assert((int)MALI_REGISTERS == BATCH_REGISTERS && (int)MALI_MAX_SOURCES == MAX_SOURCES,
	       "a batch does not fit Bifrost's threads");

/* A job's descriptors give its shader these tables, whose formats depend on the architecture. */
struct tables {
	unsigned architecture;
	uint64_t uniform_buffers, uniform_buffer_count;
	uint64_t attributes, attribute_buffers, textures, samplers;
};

enum {
	INPUT_CARRY = INPUT_EXTRA,
	INPUT_FMA /* This is the result of the tuple's FMA instruction. */
};

/* A message has no result but its staging registers, which take all the outputs. */
enum {
	OUTPUT_RESULT,
	OUTPUT_CARRY
};

struct site {
	const struct mali_clause *clause;
	const struct mali_tuple *tuple;
	const struct mali_operation *operation;
};

struct site_operation {
	struct general_operation general;
	struct site site;
};

/* A message reads and writes this many registers, from its clause's first staging register. */
struct staging {
	unsigned reads, writes;
};

bool operation_is_known(const struct site *site);
bool operation_is_atomic(enum mali_op op);
bool operation_crosses_lanes(enum mali_op op);
struct staging operation_staging(const struct site *site);
/* Returns the row of an enum mali_fau operand, or ROW_DISCARD if compute shaders have no such
 * value. */
uint16_t operation_special_row(const struct mali_operand *operand);

/* Returns false on a fault. */
bool operation_run(struct batch *batch, const struct site *site, const struct operation_rows *rows);

/* Runs a step's general operation for an observer. It is in watch.c. */
bool operation_watch(struct watch *watch, const struct step *step);

static inline const struct site *site_of(const struct step *step)
{
	return &((const struct site_operation *)step->general)->site;
}

static inline const struct tables *tables_of(const struct batch *batch)
{
	return batch->bindings->tables;
}

static inline uint64_t batch_segment_base(const struct batch *batch, enum mali_segment segment,
					  uint64_t lane)
{
	unsigned low = segment == MALI_SEGMENT_TL ? ROW_TLS_LOW : ROW_WLS_LOW;

	return batch_wide_value(batch, low, low + 1, lane);
}

/* In a 64-bit clause, the low words of the sources are followed by their high words. */
enum {
	WIDE_SOURCES = 3
};

#endif
