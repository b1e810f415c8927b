/* Finds the bytes that jobs are sure to write, by which libgr can tell that a job has run. */
#ifndef ANALYSIS_RESULTS_H
#define ANALYSIS_RESULTS_H

#include "analysis/footprint.h"

/* Sets `overwrites` and `writes_first` for every job. */
void recording_find_results(struct recording *recording, footprint_array *footprints);
/* Sets `is_overwritten` for every output. */
void recording_find_overwritten(struct recording *recording, footprint_array *footprints);

#endif
