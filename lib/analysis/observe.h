/* The half of footprints_find() that runs the recording. */
#ifndef ANALYSIS_OBSERVE_H
#define ANALYSIS_OBSERVE_H

#include "analysis/footprint.h"

/* Narrows the bounds that footprints_bound() gave. */
void footprints_observe(const struct recording *recording, const struct footprint_options *options,
			footprint_array *footprints);

#endif
