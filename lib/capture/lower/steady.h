/*
 * Compares the later inferences of a loop with the recorded one. They must run the same jobs on
 * the same constants, though a driver puts those at other addresses each time.
 */
#ifndef CAPTURE_LOWER_STEADY_H
#define CAPTURE_LOWER_STEADY_H

#include "analysis/flow.h"
#include "capture/lower/partition.h"

/* The next inference reads at `source` what the recorded one read at `target`. */
struct move {
	struct range target;
	uint64_t source;
};

typedef ARRAY(struct move) move_array;

/* `whole` is the flow of all the entries together. The caller frees the moves, even after a
 * failure. */
bool compare_inferences(const struct runs *runs, const struct partition *partition,
			const footprint_array *footprints, struct entry_flow *whole,
			move_array *moves, struct refusal *refusal);

#endif
