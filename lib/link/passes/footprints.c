/* The footprints that the passes share, and the passes that need nothing else. */
#include "analysis/direct.h"
#include "analysis/prune.h"
#include "analysis/scratch.h"
#include "base/bytes.h"
#include "base/limits.h"
#include "link/passes/pass.h"
#include "recording/mappings.h"

enum {
	STEPS_PER_RESTORED_BYTE = 1024
};

/*
 * Bounds oblige an entry to restore whole buffers, of which exact footprints may spare much.
 * Capture has already used them, so the replay is allowed work in proportion to what is left to
 * gain.
 */
static void narrow(const struct recording *recording, footprint_array *footprints)
{
	struct ranges data = footprints_written_data(footprints), restored = { 0 };
	struct footprint_options options = { .progress = "replaying job" };
	uint64_t size = 0;

	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (!entry_is_init(entry) && action->opcode != GR_OP_COPY)
				ranges_add_written(&restored, action);
	ranges_merge(&restored);
	ARRAY_FOR_EACH(range, restored.list)
		RANGES_FOR_EACH(part, ranges_first_inside, &data, range->start, range->end)
			size += part.end - part.start;
	options.most_work = MIN(size, LIMIT_OBSERVED_STEPS_IN_LINKING / STEPS_PER_RESTORED_BYTE) *
			    STEPS_PER_RESTORED_BYTE;
	if (options.most_work)
		footprints_observe(recording, &options, footprints);
	ranges_free(&restored);
	ranges_free(&data);
}

footprint_array *footprints_of(const struct pass_context *context)
{
	struct pass_footprints *kept = context->footprints;
	struct diag unused;

	if (!kept->were_sought) {
		kept->were_sought = true;
		kept->are_known = footprints_bound(context->recording, &kept->all, &unused);
		if (kept->are_known)
			narrow(context->recording, &kept->all);
	}
	return kept->are_known ? &kept->all : NULL;
}

void pass_drop_bytes(const struct pass_context *context)
{
	footprint_array *footprints = footprints_of(context);

	if (footprints)
		recording_drop_unread(context->recording, footprints);
}

void pass_hoist_uploads(const struct pass_context *context)
{
	footprint_array *footprints = footprints_of(context);

	if (footprints)
		recording_hoist(context->recording, footprints);
}

void pass_share_scratch(const struct pass_context *context)
{
	footprint_array *footprints = footprints_of(context);

	if (!footprints)
		return;
	recording_find_scratch(context->recording, footprints);
	recording_share_scratch(context->recording, footprints);
}

void pass_direct_ports(const struct pass_context *context)
{
	footprint_array *footprints = footprints_of(context);

	if (!footprints)
		return;
	recording_find_direct_ports(context->recording, footprints);
	recording_find_swappable_ports(context->recording, footprints);
	recording_separate_ports(context->recording);
}
