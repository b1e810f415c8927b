/* An interface's register sequences, as actions. */
#ifndef RECORDING_SEQUENCE_H
#define RECORDING_SEQUENCE_H

#include "recording/recording.h"

enum {
	DEFAULT_WAIT_TIMEOUT_US = 100000,
	DEFAULT_JOB_TIMEOUT_US = 2000000,
	SHORTEST_JOB_TIME_US = 256,
};

/* Reset, power-up and page tables: what `init` does before its first job. */
void sequence_add_start(const struct recording *recording, struct entry *entry);

/* Each gives a word of a `run job` action. Without that word, a job has 0, or all the cores. */
uint64_t job_slot(const struct recording *recording, const struct action *job);
uint64_t job_cores(const struct recording *recording, const struct action *job);
uint64_t job_flags(const struct recording *recording, const struct action *job);

/* Makes a `run job` action of the words that a program gave, and what a driver would choose. */
struct action sequence_job(const struct recording *recording, const uint64_t *words,
			   uint64_t timeout_us);
/* Adds a `run job` action as bracketed register actions. Takes over all that it owns. */
void sequence_add_job(const struct recording *recording, struct entry *entry, struct action job);

/*
 * If `action` is a `run job`, or opens a bracket that closes in the entry, returns how many actions
 * the job takes, and describes it in `job`, which owns nothing. Otherwise returns 0.
 */
size_t sequence_read_job(const struct recording *recording, const struct entry *entry,
			 const struct action *action, struct action *job);
/* If a bracket starts a kind of job that the decoder cannot look inside, its name; else NULL. */
const char *sequence_opaque_kind(const struct recording *recording, const struct action *begin,
				 size_t length);
/* True if a bracket is just the interface's sequence for that job. */
bool sequence_matches_job(const struct recording *recording, const struct action *begin,
			  size_t length, const struct action *job);

/* Rounds the time that a job took up to what its facts keep. */
uint64_t sequence_job_time_us(uint64_t recorded_ns);
/* How long to allow a job that took this long when it was recorded. */
uint64_t sequence_job_timeout_us(uint64_t recorded_ns);

#endif
