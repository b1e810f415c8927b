#include "runner/stopwatch.h"

#include "base/bytes.h"
#include "base/clock.h"
#include "replay/dry_run.h"

void stopwatch_stop(struct stopwatch *watch)
{
	if (watch->is_running)
		watch->action_ns.items[watch->action] =
			MAX(clock_now_ns(NULL) - watch->since_ns, 1);
	watch->is_running = false;
}

void stopwatch_note_action(void *stopwatch, uint32_t action)
{
	struct stopwatch *watch = stopwatch;

	stopwatch_stop(watch);
	while (watch->action_ns.count <= action)
		ARRAY_PUSH(watch->action_ns, 0);
	watch->is_running = true;
	watch->action = action;
	watch->since_ns = clock_now_ns(NULL);
}

bool stopwatch_profile(const struct stopwatch *watch, const char *name,
		       const struct recording *recording, struct player *player, struct diag *diag)
{
	struct profile *profile = &player->profile;

	if (!dry_run_profile(player, recording))
		return diag_fail_in(
			diag, name, 0,
			"a profile needs the software GPU's counts, and it does not replay "
			"there on inputs of zero");
	profile->is_measured = true;
	ARRAY_FOR_EACH(layer, profile->layers)
		layer->ns = 0;
	ARRAY_FOR_EACH(job, profile->jobs)
		if (job->action < watch->action_ns.count)
			profile->layers.items[job->layer].ns += watch->action_ns.items[job->action];
	ARRAY_FOR_EACH(layer, profile->layers)
		layer->has_run = layer->ns;
	return true;
}
