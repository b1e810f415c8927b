/* A recording's test vectors, on the model. Each runs every entry once, in order. */
#ifndef PORTS_MODEL_VECTORS_H
#define PORTS_MODEL_VECTORS_H

#include "ports/model/player.h"

/* Runs a vector's inputs, and adds the outputs that it does not already expect. */
bool vector_complete(struct player *player, const struct recording *recording,
		     struct vector *vector, struct diag *diag);

/*
 * Runs a vector and compares. Floating-point outputs may differ by `tolerance` times the largest
 * expected magnitude; with 0, every byte must be the same.
 */
bool vector_check(struct player *player, const struct recording *recording,
		  const struct vector *vector, double tolerance, struct diag *diag);

#endif
