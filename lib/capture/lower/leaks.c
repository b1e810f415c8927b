/* Keeps the sample out of a recording where the program used it before marking it. */
#include <string.h>

#include "analysis/byteset.h"
#include "base/bytes.h"
#include "capture/lower/plan.h"
#include "recording/operands.h"

enum {
	/* A tensor with fewer different bytes could match a constant by chance. */
	FEWEST_TELLING_BYTES = 16
};

void find_unused_jobs(const struct plan *plan, struct ranges *inherited, bool *dropped)
{
	const struct entry *init = plan->recording->entries.items;
	struct byteset live = { 0 };

	byteset_add_all(&live, inherited);
	for (size_t i = init->actions.count; i--;) {
		const struct action *action = &init->actions.items[i];
		bool is_job = action_is_job(action);
		struct footprint *job =
			is_job ? &plan->lowered->footprints.items[action->origin] : NULL;
		struct effects effects = effects_of(plan->recording, action, job);

		if (job && !byteset_first_among(&live, touched_at_most(&job->writes)).end)
			dropped[action->origin] = true;
		if (!is_job || !dropped[action->origin]) {
			byteset_remove_all(&live, &effects.replaces);
			byteset_add_all(&live, &effects.reads);
		}
		effects_free(&effects);
	}
	byteset_free(&live);
}

static bool is_telling(const struct plan *plan, const struct form *form)
{
	bool seen[UINT8_MAX + 1] = { false };
	size_t kinds = 0;

	for (size_t i = 0; i < form->size && kinds < FEWEST_TELLING_BYTES; i++) {
		kinds += !seen[form->bytes[0][i]];
		seen[form->bytes[0][i]] = true;
	}
	return kinds == FEWEST_TELLING_BYTES && plan->real_runs > 1 &&
	       memcmp(form->bytes[0], form->bytes[1], form->size) != 0;
}

/* Test data and weights often come from one seed, so the start of a longer array does not count. */
static bool holds_alone(const struct extent *extent, const struct form *form)
{
	const uint8_t *found = memmem(extent->bytes, extent->size, form->bytes[0], form->size);
	size_t rest = found ? extent->size - (size_t)(found - extent->bytes) - form->size : 0;

	return found && all_zero(found + form->size, MIN(rest, sizeof(uint64_t)));
}

static bool is_uploaded(const struct plan *plan, const struct forms *forms)
{
	for (const struct form *form = forms->items; form < forms->items + forms->count; form++) {
		if (!is_telling(plan, form))
			continue;
		ARRAY_FOR_EACH(entry, plan->recording->entries)
			ARRAY_FOR_EACH(action, entry->actions)
				ARRAY_FOR_EACH(extent, action->extents)
					if (holds_alone(extent, form))
						return true;
	}
	return false;
}

/* An input file is replaced from the start of each rerun, so nothing constant can come from it. */
bool check_sample_is_absent(struct plan *plan)
{
	ARRAY_FOR_EACH(placement, plan->placements)
		if (placement->port->role == GR_ROLE_INPUT && !placement->tensor->in_path &&
		    placement->port->binding == GR_BY_ADDRESS && is_uploaded(plan, &placement->in))
			return diag_fail(
				plan->diag,
				"port '%s': the GPU also gets the sample's values as constants, so "
				"the recording would hold them. Call grrec_input() before their "
				"first "
				"use, or record on another sample",
				placement->port->name);
	return true;
}
