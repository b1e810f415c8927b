/*
 * Shaders run on batches of up to 64 threads in step. Each value is a row, with a lane for each
 * thread. This is what the engines and the instructions see of the batch that is running.
 */
#ifndef MODEL_SHADER_BIFROST_BATCH_H
#define MODEL_SHADER_BIFROST_BATCH_H

#include "gpu/shader/bifrost/clause.h"
#include "model/engine/memory.h"

enum {
	BATCH_LANES = 64,
	MAX_STAGING = 4,
	MAX_UNIFORM_WORDS = 256
};

typedef uint64_t lane_mask;

#define FOR_EACH_BIT(bit, mask)                                                                    \
	for (uint64_t bit##_rest = (mask), bit;                                                    \
	     bit##_rest && ((bit) = (uint64_t)__builtin_ctzll(bit##_rest), true);                  \
	     bit##_rest &= bit##_rest - 1)

struct row {
	_Alignas(64) uint32_t lanes[BATCH_LANES];
};

/* The registers come first. The rows from ROW_ENGINE on are the engine's own. */
enum {
	ROW_TLS_LOW = MALI_REGISTERS,
	ROW_TLS_HIGH,
	ROW_WLS_LOW,
	ROW_WLS_HIGH,
	ROW_LANE_ID,
	ROW_WARP_ID,
	ROW_CORE_ID,
	ROW_TARGET, /* of a computed jump */
	ROW_ZERO,
	ROW_DISCARD,
	ROW_ENGINE
};

/* What a job's descriptors give its shader. */
struct bindings {
	unsigned architecture, warp_width;
	uint64_t start_ns;
	uint64_t uniform_buffers, uniform_buffer_count;
	uint64_t attributes, attribute_buffers, textures, samplers;
	uint64_t uniforms_address, uniform_count;
	uint32_t uniforms[MAX_UNIFORM_WORDS];
};

struct batch {
	const struct bindings *bindings;
	struct row *rows;
	lane_mask live;   /* threads that have not ended */
	lane_mask active; /* those of them that run this block */
	lane_mask taken;  /* set by a block that ends in a branch */
	uint64_t clock_ns;
	struct pages pages;
	/* The rest is the fast engine's. */
	lane_mask marked;    /* what its row of active lanes shows */
	size_t lanes_in_use; /* no lane from here up is active */
	uint64_t saved_registers;
	struct row saved[MALI_REGISTERS];
};

static inline void row_fill(struct row *row, uint32_t value)
{
	for (unsigned lane = 0; lane < BATCH_LANES; lane++)
		row->lanes[lane] = value;
}

/* The 64 bits that a lane has in two rows. */
static inline uint64_t batch_wide_value(const struct batch *batch, unsigned low, unsigned high,
					uint64_t lane)
{
	return (uint64_t)batch->rows[high].lanes[lane] << 32 | batch->rows[low].lanes[lane];
}

static inline uint64_t batch_segment_base(const struct batch *batch, enum mali_segment segment,
					  uint64_t lane)
{
	unsigned low = segment == MALI_SEGMENT_TL ? ROW_TLS_LOW : ROW_WLS_LOW;

	return batch_wide_value(batch, low, low + 1, lane);
}

#endif
