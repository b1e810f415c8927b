/* Tries values of ports, by running again only what they can affect. For index_domain.c. */
#ifndef ANALYSIS_INDEX_PROBE_H
#define ANALYSIS_INDEX_PROBE_H

#include "analysis/footprint.h"

/* In place of a step's number. */
#define NO_STEP SIZE_MAX

struct index_probe;

/* The arguments are index_domains_find()'s, and must last. */
struct index_probe *index_probe_new(const struct recording *recording,
				    const footprint_array *footprints, const byte_array *samples);
void index_probe_free(struct index_probe *probe);

bool index_probe_steers(const struct index_probe *probe, size_t port);
/* Comes once, before any trial. */
bool index_probe_run_sample(struct index_probe *probe, struct diag *diag);
/*
 * Runs no further than step `last`, with values by port; an empty one stands for the sample.
 * Returns the step at which an access left its buffer, or a job could not finish; or NO_STEP.
 */
size_t index_probe_try(struct index_probe *probe, const byte_array *values, size_t last);
/* How much the sample took, as the observer counts. */
uint64_t index_probe_work(const struct index_probe *probe);

#endif
