/* A recording's memory actions and jobs, run in order under the model's observer. */
#ifndef ANALYSIS_OBSERVED_REPLAY_H
#define ANALYSIS_OBSERVED_REPLAY_H

#include "analysis/footprint.h"
#include "model/engine/observer.h"
#include "recording/snapshot.h"

/* It must not move. Once the observer is exhausted, nothing more runs. */
struct observed_replay {
	const struct recording *recording;
	region_array mappings;
	struct snapshot snapshot;
	struct observer observer;
	size_t ranges_left;
	bool has_checkpoint;
	struct snapshot saved; /* the pages that have been written since then, as they were */
	/*
	 * Jobs read large uploads in place, but for the pages that `expected`, if it is set, says
	 * that the next one writes. A job that then writes a page that it has read so would go on
	 * reading the old bytes. That is a surprise, which exhausts the observer.
	 */
	struct footprint *expected;
	bool was_surprised;
	uint64_t jobs_begun;
};

void observed_start(struct observed_replay *replay, const struct recording *recording);
void observed_free(struct observed_replay *replay);
/* These two are for memory and the count of work, and not for what is dependent. */
void observed_checkpoint(struct observed_replay *replay);
void observed_roll_back(struct observed_replay *replay);

/* Adds what any action of the CPU writes. */
void observed_add_written(const struct recording *recording, const struct action *action,
			  struct ranges *written);
/*
 * Does an action other than a job. A port keeps the bytes that it had. `is_dependent` tells of what
 * an upload or a port brings.
 */
void observed_apply(struct observed_replay *replay, const struct action *action, bool is_dependent);
/* Runs the job that an action is or opens. The observer then has its sets. */
void observed_run_job(struct observed_replay *replay, const struct entry *entry,
		      const struct action *action, const struct ranges *write_bound);

/* Puts ranges into one of the observer's sets. */
void observed_mark(struct observed_replay *replay, enum shadow_set set,
		   const struct ranges *ranges);
/* Adds to `ranges` the bytes that are in two of its sets. Past the limit, it adds all. */
void observed_list(struct observed_replay *replay, enum shadow_set set, enum shadow_set also,
		   struct ranges *ranges);

#endif
