/*
 * A draft holds the actions that one phase adds around the jobs, and the ports as it leaves them.
 */
#ifndef CAPTURE_LOWER_DRAFT_H
#define CAPTURE_LOWER_DRAFT_H

#include "capture/lower/inputs.h"

enum {
	MAX_COPIES = 1 << 17
};

/* These run in order, with the job between `before` and `after`. */
struct job_actions {
	struct entry writes, copies, before, after;
};

struct draft {
	ARRAY(struct port) ports; /* These borrow their tensors' names. */
	ARRAY(struct job_actions) jobs;
	struct entry last_of_init;
	/* These two include what earlier drafts have used. */
	uint64_t staging_end;
	size_t copy_count;
};

struct draft draft_start(const placement_array *placements, size_t job_count, uint64_t staging_start);
/* Starts a draft whose actions will follow those of an earlier one, in each list. */
struct draft draft_continue(const struct draft *earlier);
void draft_free(struct draft *draft);

/* Gives the address of new memory that only the recording has. */
uint64_t draft_take_staging(struct draft *draft, uint64_t size);
/* These two add to `list`, which is one of the draft's own. */
void draft_add_copy(struct draft *draft, struct entry *list, struct action copy);
void draft_add_copy_in(struct draft *draft, struct entry *list, const struct sighting *sighting, size_t job);

static inline struct action copy_action(size_t job, uint64_t target, uint64_t source, uint64_t size)
{
	return (struct action){ .opcode = GR_OP_COPY,
				.origin = job,
				.address = target,
				.source = source,
				.size = size };
}

#endif
