/* Times a recording's actions by replaying it on the model. */
#include "base/bytes.h"
#include "base/limits.h"
#include "dump/timeline.h"
#include "replay/player.h"

struct stopwatch {
	const struct model *model;
	uint64_t *times;
	size_t *original; /* each replayed action's number in the recording */
	size_t next;      /* the first that has no time yet */
};

static void stamp_up_to(struct stopwatch *watch, size_t last)
{
	while (watch->next <= last)
		watch->times[watch->next++] = model_now_ns(watch->model);
}

static void observe(void *context, const struct gr_fault *event)
{
	struct stopwatch *watch = context;

	stamp_up_to(watch, watch->original[event->action]);
}

/* An object's map and unmap actions are not replayed. Returns the count of all actions. */
static size_t number_actions(struct stopwatch *watch, const struct recording *recording)
{
	ARRAY(size_t) replayed = { 0 };
	size_t count = 0;

	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			if (action->opcode != GR_OP_MAP && action->opcode != GR_OP_UNMAP)
				ARRAY_PUSH(replayed, count);
			count++;
		}
	}
	watch->original = replayed.items;
	return count;
}

bool time_on_model(const struct recording *recording, uint64_t *times)
{
	static const struct player_options options = { .runtime.job_timeout_us = LIMIT_TIMED_JOB_US,
						       .runtime.separate_jobs = true,
						       .progress = "timing on the model, job" };
	struct stopwatch watch = { .times = times };
	const struct gr_supervision supervision = { .struct_size = sizeof(supervision),
						    .observe = observe,
						    .observer = &watch };
	size_t count = number_actions(&watch, recording), largest_port = 0;
	struct player player;
	struct diag ignored;

	ARRAY_FOR_EACH(port, recording->ports)
		largest_port = MAX(largest_port, port_size(port));
	bool ok = player_open_recording(&player, "", recording, &options, &ignored) &&
		  !gr_supervise(player.gr, &supervision);
	uint8_t *zeros = xcalloc(ok ? largest_port : 0, 1);

	watch.model = player.platform.model;
	for (uint32_t i = 0; ok && i < recording->ports.count; i++)
		if (recording->ports.items[i].binding == GR_BY_ADDRESS)
			gr_bind_input(player.gr, i, zeros, port_size(&recording->ports.items[i]));
	for (uint32_t i = 0; ok && i < recording->entries.count; i++)
		ok = player_replay(&player, i, &ignored);
	if (ok)
		stamp_up_to(&watch, count);
	player_close(&player);
	free(zeros);
	free(watch.original);
	return ok;
}
