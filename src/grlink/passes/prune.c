/* The two passes that go by the jobs' footprints, which are found once for both. */
#include "analysis/prune.h"
#include "src/grlink/passes/pass.h"

/* NULL if some job does not decode, so that it might touch anything. */
static footprint_array *footprints_of(const struct pass_context *context)
{
	struct pass_footprints *kept = context->footprints;
	struct diag unused;

	if (!kept->were_sought)
		kept->are_known = footprints_bound(context->recording, &kept->all, &unused);
	kept->were_sought = true;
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
