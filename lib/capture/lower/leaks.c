#include "capture/lower/leaks.h"

#include <string.h>

#include "base/bytes.h"

enum {
	/* A tensor with fewer different bytes could match a constant by chance. */
	FEWEST_DISTINCT_BYTES = 16,
	FOLLOWING_ZEROS = 8,
	SHORTEST_STEP = 1 << 18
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

/*
 * Test data and weights often come from one seed, so the start of a longer array does not count.
 * Unless the bytes are the last of their run, a match at their very end is left for later.
 */
static bool holds_alone(const byte_array *bytes, bool are_last, const struct form *form)
{
	const uint8_t *found = memmem(bytes->items, bytes->count, form->bytes[0], form->size);
	size_t rest = found ? bytes->count - (size_t)(found - bytes->items) - form->size : 0;

	return found && (are_last || rest >= FOLLOWING_ZEROS) &&
	       all_zero(found + form->size, MIN(rest, FOLLOWING_ZEROS));
}

/* The sample may lie across extents that are neighbours, so a window slides over them. */
static bool upload_holds(const struct action *upload, const struct form *form)
{
	const struct extent *end =
		upload->extents.items ? upload->extents.items + upload->extents.count : NULL;
	size_t overlap = form->size + FOLLOWING_ZEROS, step = MAX(overlap, SHORTEST_STEP);
	byte_array window = { 0 };
	bool holds = false;

	ARRAY_FOR_EACH(extent, upload->extents) {
		bool ends_run = extent + 1 == end || !extent_leads_to(extent, extent[1].address);

		for (uint64_t at = 0; !holds && at < extent->size; at += step) {
			bool are_last = ends_run && extent->size - at <= step;

			bytes_append(&window, extent->bytes + at, MIN(extent->size - at, step));
			if (!are_last && window.count < overlap + step)
				continue;
			size_t kept = are_last ? 0 : overlap;

			holds = holds_alone(&window, are_last, form);
			memmove(window.items, window.items + window.count - kept, kept);
			window.count = kept;
		}
	}
	ARRAY_FREE(window);
	return holds;
}

static bool is_uploaded(const struct runs *runs, const struct recording *recording,
			const struct forms *forms)
{
	for (const struct form *form = forms->items; form < forms->items + forms->count; form++) {
		if (!is_distinctive(runs, form))
			continue;
		ARRAY_FOR_EACH(entry, recording->entries)
			ARRAY_FOR_EACH(action, entry->actions)
				if (upload_holds(action, form))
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
