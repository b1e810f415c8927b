/* Keeps the sample out of a recording where the program used it before marking it. */
#ifndef CAPTURE_LOWER_LEAKS_H
#define CAPTURE_LOWER_LEAKS_H

#include "capture/lower/sightings.h"

bool check_sample_is_absent(const struct runs *runs, const sighting_array *sightings,
			    const struct recording *recording, struct refusal *refusal);

#endif
