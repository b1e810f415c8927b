/*
 * Runs threads, a block at a time. A block goes up to a thread switch, or to a branch's last delay
 * slot. It is compiled when first reached, and again if a later dispatch finds other bytes there.
 * A thread that would not give way at a switch has blocks of its own, which go on past them.
 */
#ifndef MODEL_SHADER_QPU_BLOCKS_H
#define MODEL_SHADER_QPU_BLOCKS_H

#include "base/keymap.h"
#include "gpu/shader/qpu/qpu_flow.h"
#include "model/model.h"
#include "model/shader/qpu/compile.h"
#include "model/shader/qpu/grid.h"
#include "model/shader/qpu/native.h"

/* What stops a block short. It faults only if a thread gets that far. */
enum qpu_obstacle {
	OBSTACLE_NONE,
	OBSTACLE_UNMAPPED,
	OBSTACLE_ILLEGAL,
	OBSTACLE_NOT_MODELLED
};

struct qpu_block {
	qpu_kernel *run; /* It is the first step's, until the block is hot. */
	uint64_t runs;
	struct qpu_step *steps;
	struct qpu_watched_step *watched; /* an observer's, or NULL */
	uint64_t epoch;
	struct block_cost cost;
	/* Each is for a branch that is not taken, then for one that is. */
	uint64_t next_places[2];
	struct qpu_block *next[2];
	enum qpu_flow_event event;
	bool computes_target, passes_switches;
	enum qpu_obstacle obstacle;
	const char *problem;
	uint64_t place;
	unsigned register_count;
	ARRAY(uint64_t) words;
};

struct qpu_blocks {
	struct qpu_compiler compiler;
	struct keymap by_place;
	struct keymap cuts; /* addresses that no block runs on to */
	struct qpu_native native;
	uint64_t hot_runs; /* A block then becomes machine code. If this is 0, none does. */
	bool may_pass_switches;
	size_t step_count;
	uint64_t epoch, entry;
	struct model_counters *counters;
	const struct gpu_timing *timing;
};

enum qpu_stop {
	QPU_STOP_TIME,
	QPU_STOP_SWITCH,
	QPU_STOP_BARRIER,
	QPU_STOP_END,
	QPU_STOP_FAULT
};

/* For each dispatch. */
void qpu_blocks_start(struct qpu_blocks *blocks, const struct qpu_grid *grid);
void qpu_blocks_free(struct qpu_blocks *blocks);

/* Adds each block's time to the clock, and stops once that has reached `until_cycles`. */
enum qpu_stop qpu_run(struct qpu_blocks *blocks, struct qpu_thread *thread,
		      struct lone_clock *clock, uint64_t until_cycles);

/* The rest is for an observer, which runs blocks itself. */
qpu_kernel qpu_end_of_block;
/* `link` is in the block before, if there is one. It may hold the answer already. */
struct qpu_block *qpu_find_block(struct qpu_blocks *blocks, struct qpu_thread *thread,
				 struct qpu_block **link);
/* Makes blocks end before an address. It may free them all. */
void qpu_blocks_cut(struct qpu_blocks *blocks, uint32_t address);

/* Moves a thread on from a block that it has run, and returns the link to the next. */
static inline struct qpu_block **qpu_leave_block(struct qpu_block *block, struct qpu_thread *thread)
{
	thread->place = block->next_places[thread->branch_taken];
	if (block->computes_target && thread->branch_taken)
		thread->place = qpu_place(thread->branch_target, qpu_place_flow(thread->place));
	return &block->next[thread->branch_taken];
}

#endif
