/* Finds each moment at which the CPU put an input, a weight or a state in GPU memory. */
#ifndef CAPTURE_LOWER_SIGHTINGS_H
#define CAPTURE_LOWER_SIGHTINGS_H

#include "capture/lower/search.h"

/* A sighting is what the runs show of one tensor, before any choice has been made. */
struct sighting {
	const struct tensor *tensor;
	size_t index; /* The tensor and its port have the same index. */
	size_t size;  /* The port is this many bytes from the end of the tensor's values. */
	/* These come from grrec_input_at() and grrec_output_at(), or else are NULL. */
	const struct mark *declared_in, *declared_out;
	struct finding input; /* It is empty for an output. Its matches are called arrivals. */
	const struct trace *user;
};

typedef ARRAY(struct sighting) sighting_array;

/* Gives a sighting for each tensor, in order. The caller frees them, even after a failure. */
bool sightings_find(const struct runs *runs, sighting_array *sightings, struct refusal *refusal);
void sightings_free(sighting_array *sightings);

/* Tells whether every run bears out a declaration at this moment. */
bool declaration_holds(const struct runs *runs, const struct mark *mark, const struct form *form,
		       moment when);

#endif
