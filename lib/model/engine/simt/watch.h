/* Runs the fast engine's steps for an observer, and follows which lanes of each row are dependent.
 */
#ifndef MODEL_SHADER_BIFROST_WATCH_H
#define MODEL_SHADER_BIFROST_WATCH_H

#include "model/engine/observer.h"
#include "model/engine/simt/kernels.h"
#include "model/engine/simt/program.h"

struct watch {
	struct observer *observer;
	struct batch *batch;
	kernel_function *const *kernels;
	lane_mask *dependent; /* by row */
	lane_mask uncertain;  /* the threads that are not here on every input */
	bool has_forked;      /* so which threads run together is dependent */
	lane_mask both_ways;  /* set by a block that ends in a dependent branch */
};

/* False on a fault, or if there is too much work. */
bool watch_block(struct watch *watch, const struct block *block);

#endif
