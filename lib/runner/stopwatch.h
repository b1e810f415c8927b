/* Times each job of a network on a real device, for a profile. */
#ifndef RUNNER_STOPWATCH_H
#define RUNNER_STOPWATCH_H

#include "replay/player.h"

/* A zeroed one is ready. Each action keeps the time of its last run, or 0. */
struct stopwatch {
	ARRAY(uint64_t) action_ns;
	bool is_running;
	uint32_t action;
	uint64_t since_ns;
};

/* This is a network's `note_action`. Its jobs must be separate, or their times would merge. */
void stopwatch_note_action(void *stopwatch, uint32_t action);
/* Call this as each entry ends. */
void stopwatch_stop(struct stopwatch *watch);

/* Opens a player whose profile has the model's counts and these times. Close it in any case. */
bool stopwatch_profile(const struct stopwatch *watch, const char *name,
		       const struct recording *recording, struct player *player, struct diag *diag);

#endif
