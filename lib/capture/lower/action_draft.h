/*
 * A draft holds the actions that one phase adds around the jobs, and the ports as it leaves them.
 */
#ifndef CAPTURE_LOWER_ACTION_DRAFT_H
#define CAPTURE_LOWER_ACTION_DRAFT_H

#include "capture/lower/inputs.h"

enum {
	MAX_COPIES = 1 << 17
};

/* These run in order, with the job between `before` and `after`. */
struct job_actions {
	struct entry writes, copies, before, after;
};

struct action_draft {
	ARRAY(struct port) ports; /* These borrow their tensors' names. */
	ARRAY(struct job_actions) jobs;
	struct entry last_of_init;
	/* These two include what earlier drafts have used. */
	uint64_t staging_end;
	size_t copy_count;
};

struct action_draft action_draft_start(const placement_array *placements, size_t job_count,
				       uint64_t staging_start);
/* Starts a draft whose actions will follow those of an earlier one, in each list. */
struct action_draft action_draft_continue(const struct action_draft *earlier);
void action_draft_free(struct action_draft *draft);

/* Gives the address of new memory that only the recording has. */
uint64_t action_draft_take_staging(struct action_draft *draft, uint64_t size);
/* These two add to `list`, which is one of the draft's own. */
void action_draft_add_copy(struct action_draft *draft, struct entry *list, struct action copy);
void action_draft_add_copy_in(struct action_draft *draft, struct entry *list,
			      const struct sighting *sighting, size_t job);

static inline struct action copy_action(size_t job, uint64_t target, uint64_t source, uint64_t size)
{
	return (struct action){ .opcode = GR_OP_COPY,
				.origin = job,
				.address = target,
				.source = source,
				.size = size };
}

#endif
