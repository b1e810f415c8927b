#include "capture/lower/leaks.h"

#include <string.h>

#include "base/bytes.h"

enum {
	/* A tensor with fewer different bytes could match a constant by chance. */
	FEWEST_DISTINCT_BYTES = 16
};

static bool is_distinctive(const struct runs *runs, const struct form *form)
{
	bool seen[UINT8_MAX + 1] = { false };
	size_t kinds = 0;

	for (size_t i = 0; i < form->size && kinds < FEWEST_DISTINCT_BYTES; i++) {
		kinds += !seen[form->bytes[0][i]];
		seen[form->bytes[0][i]] = true;
	}
	return kinds == FEWEST_DISTINCT_BYTES && runs->real_count > 1 &&
	       memcmp(form->bytes[0], form->bytes[1], form->size) != 0;
}

/* Test data and weights often come from one seed, so the start of a longer array does not count. */
static bool holds_alone(const struct extent *extent, const struct form *form)
{
	const uint8_t *found = memmem(extent->bytes, extent->size, form->bytes[0], form->size);
	size_t rest = found ? extent->size - (size_t)(found - extent->bytes) - form->size : 0;

	return found && all_zero(found + form->size, MIN(rest, sizeof(uint64_t)));
}

static bool is_uploaded(const struct runs *runs, const struct recording *recording,
			const struct forms *forms)
{
	for (const struct form *form = forms->items; form < forms->items + forms->count; form++) {
		if (!is_distinctive(runs, form))
			continue;
		ARRAY_FOR_EACH(entry, recording->entries)
			ARRAY_FOR_EACH(action, entry->actions)
				ARRAY_FOR_EACH(extent, action->extents)
					if (holds_alone(extent, form))
						return true;
	}
	return false;
}

/* An input file is replaced from the start of each rerun, so nothing constant can come from it. */
bool check_sample_is_absent(const struct runs *runs, const sighting_array *sightings,
			    const struct recording *recording, struct refusal *refusal)
{
	ARRAY_FOR_EACH(sighting, *sightings)
		if (sighting->tensor->port.role == GR_ROLE_INPUT && !sighting->tensor->in_path &&
		    sighting->tensor->port.binding == GR_BY_ADDRESS &&
		    is_uploaded(runs, recording, &sighting->input.forms))
			return diag_fail(
				refusal->diag,
				"port '%s': the GPU also gets the sample's values as constants, so "
				"the recording would hold them. Call grrec_input() before their "
				"first use, or record on another sample",
				sighting->tensor->port.name);
	return true;
}
