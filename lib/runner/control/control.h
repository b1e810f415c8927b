/* Runs entries on a model under libgr's supervisor, as a debugger and a rival user of the GPU. */
#ifndef RUNNER_CONTROL_CONTROL_H
#define RUNNER_CONTROL_CONTROL_H

#include "base/json.h"
#include "base/text.h"
#include "recording/sign/signature.h"
#include "replay/player.h"

/* Another user asks for the GPU this long after the action begins. */
struct gpu_request {
	uint32_t action;
	uint64_t after_ns;
};

struct control_options {
	const char *key, *dump, *save, *restore;
	struct player_options player;
	struct gr_supervision supervision;
	ARRAY(struct model_injection) injections;
	ARRAY(struct gpu_request) requests;
	uint64_t last_job; /* The run stops after this many jobs, unless it is 0. */
	bool profiles;
	bool needs_supervisor; /* Some option cannot be met without the supervisor. */
	/* Unless it is NULL, this takes a line for each action and register access. */
	void (*trace)(const char *line);
	diag_listener *listener; /* This takes warnings, and may be NULL. */
};

struct preemption {
	bool *requested; /* Each flag says that one of the options' requests has been made. */
	bool is_pending;
	/* The pending request falls due at this model time, after this many register accesses. */
	uint64_t due_ns, due_accesses;
	uint64_t longest_handover_ns, most_handover_accesses;
};

struct control {
	const struct control_options *options;
	const struct recording *recording;
	struct player *player;
	struct gr_platform untraced; /* The tracing callbacks pass each access on to these. */
	struct public_key key;
	struct preemption preemption;
	bool *delivered; /* After a restore, each flag says that its port has been copied out. */
	uint64_t uncounted_jobs;
	char progress[sizeof("round 4294967295 of 4294967295, job")];
	bool preparing, stopped;
	text_array failures; /* The entry under way has been retried after each of these. */
};

/*
 * Opens the player, and parses the container into `recording`. Takes over `container`. The struct
 * must not move, and must be closed even if this fails.
 */
bool control_open(struct control *control, const struct control_options *options, const char *name,
		  struct player *player, byte_array container, struct recording *recording,
		  struct diag *diag);
void control_close(struct control *control);

/* Names the round in the reports of progress. `round` counts from 0. */
void control_name_round(struct control *control, uint64_t round, uint64_t rounds);

/* Runs init for a checkpoint to be restored over. Its jobs do not count towards a stop. */
bool control_prepare(struct control *control, struct diag *diag);
/* Each is true if the entry ended or `stopped` was set. */
bool control_replay(struct control *control, uint32_t entry, struct diag *diag);
bool control_resume(struct control *control, uint32_t entry, struct diag *diag);

/* Says which of the injections, requests and stops that were asked for never came about. */
void control_warn_of_unused(const struct control *control);
void control_write_statistics(const struct control *control, struct json *json);

#endif
