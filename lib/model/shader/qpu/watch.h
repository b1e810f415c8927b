/* Runs steps one by one for an observer, and follows which lanes of each row are dependent. */
#ifndef MODEL_SHADER_QPU_WATCH_H
#define MODEL_SHADER_QPU_WATCH_H

#include "model/engine/observer.h"
#include "model/shader/qpu/blocks.h"
#include "model/shader/qpu/marks.h"

struct qpu_watch {
	struct observer *observer;
	struct qpu_path *path;
	bool is_certain;       /* the thread is on this path for every input */
	struct qpu_path *fork; /* room for the other way of a dependent branch */
	/* Set by such a branch: where the fork goes on. */
	const struct qpu_watched_step *fork_step;
};

/* False on a fault, or if what the step does is too dependent to follow. */
typedef bool qpu_watcher(struct qpu_watch *watch, const struct qpu_watched_step *step);

struct qpu_watched_step {
	qpu_watcher *watch; /* NULL after a block's last */
	uint8_t out, a, b, c;
	uint32_t address;         /* of its instruction */
	struct qpu_step alone[2]; /* the step, and one that returns */
};

struct qpu_watched_step *qpu_watch_steps(const struct qpu_block *block,
					 const struct qpu_kernels *kernels);

static inline bool qpu_run_alone(struct qpu_watch *watch, const struct qpu_watched_step *step)
{
	return !step->alone->run(&watch->path->thread, step->alone);
}

/* These are in watch_memory.c. */
qpu_watcher qpu_watch_uniform, qpu_watch_second_uniform, qpu_watch_config_from_uniform;
qpu_watcher qpu_watch_data, qpu_watch_parameter, qpu_watch_result;
qpu_watcher qpu_watch_lookup, qpu_watch_texture;

#endif
