/* Decides, for each byte of each buffer that a job lists, what a replay must do before that job. */
#ifndef CAPTURE_LOWER_UPDATES_H
#define CAPTURE_LOWER_UPDATES_H

#include "capture/lower/action_draft.h"
#include "capture/lower/unknown.h"

struct updates {
	struct action_draft draft; /* Its staged inputs have their addresses. */
	unknown_array unknowns;
	struct ranges recurring; /* A loop is seen to come back to these buffers. */
	struct relocatability relocatability;
};

/* The caller frees the updates, even after a failure. */
bool updates_find(const struct runs *runs, const struct partition *partition,
		  const struct buffer_map *map, const placement_array *placements,
		  struct updates *updates, struct refusal *refusal);
void updates_free(struct updates *updates);

#endif
