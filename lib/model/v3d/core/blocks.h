/*
 * Runs threads, a block at a time. A block goes up to a thread switch, or to a branch's last delay
 * slot. It is lowered when first reached, and again if a later dispatch finds other bytes there.
 */
#ifndef MODEL_V3D_CORE_BLOCKS_H
#define MODEL_V3D_CORE_BLOCKS_H

#include "cli/keymap.h"
#include "model/v3d/core/lower.h"

struct qpu_blocks {
	struct qpu_lowering lowering;
	struct keymap by_place;
	size_t step_count;
	uint64_t epoch, entry;
	struct model_counters *counters;
};

enum qpu_stop {
	QPU_STOP_TIME,
	QPU_STOP_SWITCH,
	QPU_STOP_BARRIER,
	QPU_STOP_END,
	QPU_STOP_FAULT
};

/* For each dispatch. `entry` is its first place. */
void qpu_blocks_start(struct qpu_blocks *blocks, uint64_t entry, unsigned register_count);
void qpu_blocks_free(struct qpu_blocks *blocks);

/* Adds each block's time to `*ns`, and stops once that has reached `until_ns`. */
enum qpu_stop qpu_run(struct qpu_blocks *blocks, struct qpu_thread *thread, uint64_t *ns,
		      uint64_t until_ns);

#endif
