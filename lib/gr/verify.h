/* The verifier, which checks a whole container when it is loaded and each action again as it runs.
 */
#ifndef GR_VERIFY_H
#define GR_VERIFY_H

#include "gr/container.h"

#pragma GCC visibility push(hidden)

/* What the verifier knows part-way through an entry. */
struct gr_progress {
	bool table_set, job_running, in_handler, in_bracket, has_saved;
	uint64_t time_ns, data_end;
	uint64_t timeout_ns; /* This is the timeout of the last wait. */

	/* The rules keep the job that register actions are putting together. */
	uint64_t words[GR_HOSTED_JOB_WORDS];
	unsigned
		written; /* This has a bit for each of the job's registers that has been written. */
	bool not_compute; /* The job that started last is of a kind that the words don't describe.
			   */
};

/* Reads an entry's actions in order, and checks each. */
struct gr_walk {
	struct gr_progress progress;
	struct gr_reader reader;
	struct gr_entry entry;
	uint32_t actions_read;

	/* These describe the action that was read last. A `run job` action starts and ends its job.
	 */
	struct gr_action action;
	bool starts_job, ends_job;
};

/* Checks all but the checksum, for which gr_end_checksum() must follow. */
gr_result gr_check_container(struct gr *gr, const void *file, size_t size);
struct gr_mapping;
/* Checks the container's table, and copies it to `copy` unless that is NULL. */
gr_result gr_check_mappings(struct gr *gr, struct gr_mapping *copy);
gr_result gr_check_memory_cap(struct gr *gr);
gr_result gr_check_mapped(struct gr *gr, uint64_t address, uint64_t size, gr_result failure);

/* These keep the place in `gr->fault`, for any failure that follows. */
gr_result gr_walk_begin(struct gr *gr, struct gr_walk *walk, uint32_t entry, bool table_set);
gr_result gr_walk_next(struct gr *gr, struct gr_walk *walk);
gr_result gr_walk_end(struct gr *gr, const struct gr_walk *walk);

static inline bool gr_walk_has_next(const struct gr_walk *walk)
{
	return walk->actions_read < walk->entry.action_count;
}

/* Gives the number of the action that was read last, counted through all entries. */
static inline uint32_t gr_walk_number(const struct gr_walk *walk)
{
	return walk->entry.first_action + walk->actions_read - 1;
}

#pragma GCC visibility pop

#endif
