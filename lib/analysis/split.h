/* Cuts and renames a recording's entries as a manifest asks. */
#ifndef ANALYSIS_SPLIT_H
#define ANALYSIS_SPLIT_H

#include "recording/manifest.h"

/* The first that is not `init`, or NULL. */
const struct manifest_entry *manifest_first_repeated_entry(const struct manifest *manifest);

bool recording_split(struct recording *recording, const struct manifest *manifest,
		     struct diag *diag);

#endif
