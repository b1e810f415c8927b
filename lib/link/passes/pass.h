/* grlink's passes. Each takes a verified container and leaves one that gives the same outputs. */
#ifndef LINK_PASSES_PASS_H
#define LINK_PASSES_PASS_H

#include "analysis/footprint.h"
#include "recording/edit.h"
#include "recording/manifest.h"

/* They hold until a pass changes the jobs, which none does after fuse-jobs. */
struct pass_footprints {
	footprint_array all;
	bool were_sought, are_known;
};

struct pass_context {
	struct recording *recording;
	const struct manifest *manifest; /* or NULL */
	bool fuse_everything;
	struct pass_footprints *footprints;
};

void pass_drop_accesses(const struct pass_context *context);
void pass_skip_idle(const struct pass_context *context);
void pass_fold_jobs(const struct pass_context *context);
void pass_fuse_jobs(const struct pass_context *context);
void pass_drop_bytes(const struct pass_context *context);
void pass_hoist_uploads(const struct pass_context *context);
void pass_stage_uploads(const struct pass_context *context);
void pass_merge_uploads(const struct pass_context *context);
void pass_share_pages(const struct pass_context *context);
void pass_best_zlib(const struct pass_context *context);

bool entry_is_to_be_fused(const struct pass_context *context, const struct entry *entry);

#endif
