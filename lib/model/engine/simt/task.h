/*
 * Runs one task to its end, or until its time is up. The threads of a batch that are at the lowest
 * address run next, so those that parted at a branch meet again. Batches take turns at barriers.
 */
#ifndef MODEL_ENGINE_SIMT_TASK_H
#define MODEL_ENGINE_SIMT_TASK_H

#include "model/engine/simt/grid.h"

/* A strand is the threads that are at one block. The lowest block comes last. */
struct strands {
	unsigned count;
	struct strand {
		uint32_t block;
		lane_mask lanes;
	} items[BATCH_LANES];
};

struct task_batch {
	bool started;
	lane_mask live;
	struct lone_clock clock;
	struct strands ready, at_barrier;
	struct row *parked; /* Its registers wait here while another batch runs. */
};

struct task {
	const struct grid *grid;
	struct task_place place;
	unsigned current, loaded;
	struct task_batch batches[MAX_TASK_BATCHES];
	struct batch running;
	unsigned row_capacity;
	/* These cover all the tasks since the caller last cleared them. */
	struct job_work work;
	uint64_t longest_cycles;
};

enum task_state {
	TASK_DONE,
	TASK_PAUSED,
	TASK_FAULTED
};

/* A zeroed task can join a job, and then start any number of its tasks, one after another. */
void task_join(struct task *task, const struct grid *grid);
void task_start(struct task *task, struct task_place place);
enum task_state task_run(struct task *task, uint64_t until_cycles);
void task_release(struct task *task);

#endif
