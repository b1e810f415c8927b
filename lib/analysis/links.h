/* Which buffers hold the addresses of which others, at any time in a recording. */
#ifndef ANALYSIS_LINKS_H
#define ANALYSIS_LINKS_H

#include "analysis/targets.h"
#include "recording/snapshot.h"

struct links {
	struct targets *targets;
	struct linked_buffer *buffers;
	uint64_t visit; /* marks the buffers that one search has met */
};

void links_start(struct links *links, struct targets *targets, const struct recording *recording);
void links_free(struct links *links);

/*
 * Takes in the addresses that an action has just put in the snapshot. `varying` is where the
 * snapshot holds only one of the values that memory may have.
 */
void links_note(struct links *links, const struct snapshot *snapshot, const struct action *action,
		struct ranges *varying);

/*
 * After the last note: adds the buffers that addresses in these lead to, however indirectly. It may
 * miss some if the targets are spent.
 */
void links_follow(struct links *links, const target_array *holders, struct ranges *reached);

#endif
