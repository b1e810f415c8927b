/* A scratch buffer holds nothing from one entry to the next, so it can share its pages. */
#ifndef ANALYSIS_SCRATCH_H
#define ANALYSIS_SCRATCH_H

#include "analysis/footprint.h"

/* Adds to the recording's list the scratch buffers that the footprints prove. */
void recording_find_scratch(struct recording *recording, footprint_array *footprints);
/*
 * Moves the listed buffers, and their footprints, into one in which those whose lives do not
 * overlap lie together. Bounds are enough for this. It empties the list.
 */
void recording_share_scratch(struct recording *recording, footprint_array *footprints);

#endif
