/* Puts the jobs, and the actions of the drafts, together as a recording. */
#ifndef CAPTURE_LOWER_ASSEMBLE_H
#define CAPTURE_LOWER_ASSEMBLE_H

#include "capture/lower/updates.h"

struct assembly {
	struct recording recording;
	/* For each job, its entry has this many actions up to the end of the job's `copies`. */
	size_t *actions_before;
	struct relocatability relocatability;
};

/* The actions are moved out of both drafts, since uploads are large. Nothing else changes. */
struct assembly assemble(const struct runs *runs, const struct partition *partition,
			 const struct buffer_map *map, struct updates *updates,
			 struct action_draft *outputs);
void assembly_free(struct assembly *assembly);

#endif
