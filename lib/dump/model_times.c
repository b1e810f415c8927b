/* Times a recording's actions by replaying it on the model. */
#include "dump/timeline.h"
#include "replay/dry_run.h"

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
	struct stopwatch watch = { .times = times };
	const struct gr_supervision supervision = { .struct_size = sizeof(supervision),
						    .observe = observe,
						    .observer = &watch };
	size_t count = number_actions(&watch, recording);
	struct player player;
	bool ok = dry_run_open(&player, recording, true) && !gr_supervise(player.gr, &supervision);

	watch.model = player.platform.model;
	ok = ok && dry_run(&player, recording);
	if (ok)
		stamp_up_to(&watch, count);
	player_close(&player);
	free(watch.original);
	return ok;
}
