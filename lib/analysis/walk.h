/* Goes through a recording in order, decoding each job chain from memory as it then stands. */
#ifndef ANALYSIS_WALK_H
#define ANALYSIS_WALK_H

#include "gpu/chain.h"
#include "recording/describe.h"
#include "recording/snapshot.h"

/* A shader as it was last decoded. Most are run many times. */
struct walk_shader {
	struct gpu_shader measured;
	bool decodes;
	char *problem;    /* if it does not */
	byte_array bytes; /* to tell if it has changed */
	uint64_t serial;  /* differs for each decoding, and counts from 1 */
};

struct walk {
	const struct recording *recording;
	struct snapshot snapshot; /* with the current action done */
	struct gpu_memory memory; /* counts its reads as steps */
	/*
	 * The work so far, to which a caller adds its own; a step is about one look-up of a page.
	 * Past the limit the actions still come, but the snapshot stands still and no job decodes.
	 */
	uint64_t steps, most_steps;

	struct entry *entry;
	struct action *action;
	size_t action_number; /* through all entries */

	/* For a `run job`, or the opening of a job's bracket: how many actions the job takes. */
	size_t job_length;
	size_t job_number;
	struct action job; /* which owns nothing */
	struct gpu_chain chain;
	bool decoded; /* else `problem` says why the chain is incomplete */
	struct diag problem;

	struct keymap shaders; /* by entry */
	uint64_t decodings;
	size_t next_entry, next_action, actions_seen, jobs_seen;
};

/* The walk must not move, nor the recording's lists or uploads change, until it is freed. */
void walk_start(struct walk *walk, const struct recording *recording);
/* Moves to the next action, which counts as 1 for progress_advance(); false after the last. */
bool walk_next(struct walk *walk);
void walk_free(struct walk *walk);

/* False, with a message that names the limit, if the walk has done too much work. */
bool walk_within_limit(const struct walk *walk, struct diag *diag);
/* Decodes every job and shader once, so that a tool can refuse a file before it starts on it. */
bool recording_check_work(const char *name, const struct recording *recording, struct diag *diag);

/* A job's shader, as memory now holds it. The result is valid until the next call. */
const struct walk_shader *walk_shader(struct walk *walk, const struct gpu_job *job);

static inline struct job_name walk_job_name(const struct walk *walk)
{
	return job_name(walk->job_number, walk->job.label);
}

size_t entry_job_count(const struct entry *entry);

#endif
