/* Gives each input its place among its arrivals, and chooses when it is copied in. */
#ifndef CAPTURE_LOWER_INPUTS_H
#define CAPTURE_LOWER_INPUTS_H

#include "capture/lower/partition.h"

struct placement {
	const struct sighting *sighting;
	/* The port borrows its tensor's name. Its address is 0 for an output or a staged input. */
	struct port port;
	uint32_t buffer;
	ARRAY(size_t) jobs; /* The port is copied in before each of these. */
	/* A staged input gets memory of its own, and is copied from there piece by piece. */
	bool is_staged;
};

typedef ARRAY(struct placement) placement_array;

/*
 * Gives a placement for each tensor, in order. An input is staged if no layout describes it, or if
 * its ROLE_BIT is in `staged_roles`. The caller frees the placements, even after a failure.
 */
bool inputs_place(const struct runs *runs, const sighting_array *sightings,
		  const struct partition *partition, unsigned staged_roles,
		  placement_array *placements, struct refusal *refusal);
void placements_free(placement_array *placements);

#endif
