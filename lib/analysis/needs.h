/* Which entries read the results of others, and which overwrite them. */
#ifndef ANALYSIS_NEEDS_H
#define ANALYSIS_NEEDS_H

#include "analysis/footprint.h"

/*
 * Adds to each entry's lists, so that they still allow the recording's own order. State has a value
 * from the start, so reading it needs no other entry; `more_state` is what no port holds yet.
 */
void recording_find_needs(struct recording *recording, footprint_array *footprints,
			  const struct ranges *more_state);

#endif
