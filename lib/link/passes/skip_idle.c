/* Removes the delays during which the GPU is provably idle, and those that a wait stands for. */
#include "analysis/activity.h"
#include "base/bytes.h"
#include "base/clock.h"
#include "link/passes/pass.h"
#include "recording/operands.h"

static void apply_entry(struct activity *activity, const struct entry *entry)
{
	ARRAY_FOR_EACH(action, entry->actions)
		activity_apply(activity, action);
}

void pass_skip_idle(const struct pass_context *context)
{
	struct activity left_running = { .interface = context->recording->sku->interface };

	/* Any entry may come before any other, so each inherits what any leaves unfinished. */
	ARRAY_FOR_EACH(entry, context->recording->entries) {
		struct activity activity = { .interface = left_running.interface };

		apply_entry(&activity, entry);
		for (size_t i = 0; i < COUNT_OF(activity.awaited); i++)
			left_running.awaited[i] |= activity.awaited[i];
	}
	ARRAY_FOR_EACH(entry, context->recording->entries) {
		struct activity activity =
			entry_is_init(entry)
				? (struct activity){ .interface = left_running.interface }
				: left_running;

		ARRAY_FOR_EACH(action, entry->actions) {
			bool waits = action_waits(action);
			bool busy = activity_is_busy(&activity, GPU_UNIT_ANY);

			if (waits && busy)
				action->timeout_us = MIN(
					MAX(action->timeout_us, 2 * action->delay_ns / NS_PER_US),
					GR_MAX_TIMEOUT_US);
			if (waits || !busy)
				action->delay_ns = 0;
			activity_apply(&activity, action);
		}
	}
}
