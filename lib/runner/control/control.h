/* Runs entries under libgr's supervisor, playing the other user of the GPU and the debugger. */
#ifndef RUNNER_CONTROL_H
#define RUNNER_CONTROL_H

#include "base/json.h"
#include "base/text.h"
#include "recording/sign/signature.h"
#include "runner/options.h"

struct control {
	const struct control_options *options;
	const struct recording *recording;
	struct player *player;
	struct gr_platform model; /* the callbacks that those here pass on to */
	struct public_key key;
	bool *delivered;                   /* one for each port, with --restore */
	bool *requested;                   /* one for each of the options' requests */
	uint64_t wanted_at, wanted_access; /* model time and accesses at the open request */
	uint64_t uncounted_jobs;
	char progress[sizeof("round 4294967295 of 4294967295, job")];
	bool preparing, wanted, stopped;
	uint64_t longest_handover_ns, most_handover_accesses;
	text_array failures; /* of the entry under way, that were retried */
};

/*
 * Opens the player, and parses the container into `recording`. Takes over `container`. The struct
 * must not move, and is closed even if this fails.
 */
bool control_open(struct control *control, const struct options *options, struct player *player,
		  byte_array container, struct recording *recording, struct diag *diag);
void control_close(struct control *control);

/* For the line of progress. `round` counts from 0. */
void control_name_round(struct control *control, uint64_t round, uint64_t rounds);

/* Runs init for a checkpoint to be restored over. Its jobs do not count towards a stop. */
bool control_prepare(struct control *control, struct diag *diag);
/* Each is true if the entry ended or `stopped` was set. */
bool control_replay(struct control *control, uint32_t entry, struct diag *diag);
bool control_resume(struct control *control, uint32_t entry, struct diag *diag);

/* Says which of the injections, requests and stops that were asked for never came about. */
void control_warn_of_unused(const struct control *control);
void control_print_statistics(const struct control *control, struct json *json);

#endif
