/*
 * The engine runs one entry. Its whole position is in struct gr, so it can stop at any wait and go
 * on later. Plain replay and the supervisor are its users.
 */
#ifndef GR_ENGINE_H
#define GR_ENGINE_H

#include "gr/verify.h"

#pragma GCC visibility push(hidden)

struct gr_wait;

/*
 * Looks once at what is waited for, and may block for up to `patience_ns`. It returns GR_PENDING if
 * that has not come, unless the wait is late.
 */
typedef gr_result gr_look_function(struct gr *gr, const struct gr_wait *wait, uint64_t patience_ns);

struct gr_wait {
	gr_look_function *look; /* This is NULL while nothing is waited for. */
	uint64_t start_ns, timeout_ns, waited_ns;
	unsigned line;
	uint32_t reg, mask, expected;
};

/* What the engine does next. Each action goes through the middle four. */
enum gr_stage {
	GR_STAGE_TAKE_GPU,
	GR_STAGE_READ,
	GR_STAGE_DELAY,
	GR_STAGE_ISSUE,
	GR_STAGE_COMPLETE,
	GR_STAGE_DONE
};

/* Jobs that follow each other are waited for together, as a batch. */
struct gr_batch {
	uint32_t jobs, submissions;
	uint32_t linked; /* So many jobs are in the chain that has yet to be submitted. */
	uint64_t head, tail, timeout_ns;
	uint32_t first_action;
	struct gr_reader rest; /* This reads the actions that follow the first. */

	/* These tell the executor what to do with the job that it is issuing. */
	bool submits, is_open;
};

struct gr_engine {
	enum gr_stage stage;
	uint32_t entry;
	struct gr_wait wait;
	uint64_t extra_delay_ns; /* This adds to the recorded delay of the next action. */
	bool clears_memory;      /* The entry starts from zeros. */
	bool setting_up; /* It is repeating init's first actions, to ready a GPU after a reset. */
	bool ran_job;
	bool by_registers; /* It has started a job that the nano driver did not see to its end. */
	bool ends_batch;   /* The follower wants the next job to be waited for. */
	struct gr_batch batch;
	struct gr_walk walk;
};

/*
 * A follower is called before each stage and each look at a wait. It may fail the run, or skip an
 * action by setting GR_STAGE_READ.
 */
typedef gr_result gr_follower(struct gr *gr);

/* engine.c */
void gr_engine_start(struct gr *gr, uint32_t entry);
/*
 * Runs to the entry's end, to a failure, or to a wait that is not over after one look, for which it
 * returns GR_PENDING. `follower` may be NULL.
 */
gr_result gr_engine_run(struct gr *gr, uint64_t patience_ns, gr_follower *follower);
/*
 * Reports why a run failed, calls `rescue` unless it is NULL, and resets the GPU. It returns how
 * the reset went, but the fault stays the run's.
 */
gr_result gr_engine_abort(struct gr *gr, gr_result symptom, void (*rescue)(struct gr *gr));
gr_result gr_reset(struct gr *gr);
/* Another struct gr on the same GPU resets it before using it. This notices if one has. */
void gr_notice_other_user(struct gr *gr);
gr_result gr_look_for_fault(struct gr *gr);
/* Register actions can pass a stale interrupt off as the end of a job, which may fail later. */
gr_result gr_check_jobs_done(struct gr *gr);

/* batch.c */
/* Adds the `run job` action that was read last to the batch, and makes it the one to submit. */
void gr_batch_job(struct gr *gr);
/* After a failure, names the action of the batch's job that has this head, or else this index. */
void gr_blame_job(struct gr *gr, uint64_t head, uint32_t index);

/* wait.c */
void gr_wait_begin(struct gr *gr, struct gr_wait *wait, gr_look_function *look,
		   uint64_t timeout_ns);
/* Looks once, and ends the wait unless it returns GR_PENDING. */
gr_result gr_wait_look(struct gr *gr, struct gr_wait *wait, uint64_t patience_ns);
/* Blocks until the wait is over. */
gr_result gr_wait_out(struct gr *gr, struct gr_wait *wait);
gr_look_function gr_look_at_clock;
/* Sleeps between the looks of a wait that polls. */
void gr_wait_pause(const struct gr *gr, const struct gr_wait *wait, uint64_t patience_ns);

static inline bool gr_wait_is_late(const struct gr_wait *wait)
{
	return wait->waited_ns >= wait->timeout_ns;
}

/* replay.c */
/* Refuses a call that needs a container and no entry under way. It clears the last fault. */
gr_result gr_begin_call(struct gr *gr);
/* Admits an entry, and readies the engine for it. */
gr_result gr_start_replay(struct gr *gr, uint32_t entry);
/* Ends the entry under way with a failure; or returns GR_PENDING if it is being tried again. */
enum gr_status gr_fail_replay(struct gr *gr, gr_result symptom);
/* Takes a started entry as far as gr_engine_run() does, and reports its end or failure. */
enum gr_status gr_continue_replay(struct gr *gr, uint64_t patience_ns);
enum gr_status gr_finish_replay(struct gr *gr);

/* start.c */
/* Takes a started entry as far as it can go without blocking. */
enum gr_status gr_launch_replay(struct gr *gr);

#pragma GCC visibility pop

#endif
