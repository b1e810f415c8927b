/* Decides which jobs are `init`, and which belong to each other entry. */
#ifndef CAPTURE_LOWER_PARTITION_H
#define CAPTURE_LOWER_PARTITION_H

#include "capture/lower/sightings.h"
#include "capture/trace/inferences.h"

struct entry_span {
	const char *name;
	size_t first_job;
};

struct partition {
	/* The recorded inference has these jobs. Earlier ones are `init`; later ones are left out.
	 */
	size_t first_job, end_job;
	ARRAY(struct entry_span) entries; /* These are the entries after `init`. */
	struct inferences inferences;
	size_t loop_job; /* The later inferences repeat the jobs from this one on. */
};

/* The caller frees the partition, even after a failure. */
bool partition_jobs(const struct runs *runs, const sighting_array *sightings,
		    struct partition *partition, struct refusal *refusal);
void partition_free(struct partition *partition);

/* Counts the entries after `init` that have begun by this job. */
size_t entries_begun(const struct partition *partition, size_t job);
/* Gives the first job of the entry that has this job. */
size_t entry_start(const struct partition *partition, size_t job);

/* With only one more inference, a first one's own constants can't be told from a counter. */
static inline enum lower_result result_of_changing_bytes(const struct partition *partition)
{
	return partition->inferences.later.count > 1 ? LOWER_FIRST_DIFFERS : LOWER_REFUSED;
}

#endif
