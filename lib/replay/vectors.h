/* A recording's test vectors, on the model. Each runs every entry once, in order. */
#ifndef REPLAY_VECTORS_H
#define REPLAY_VECTORS_H

#include "replay/player.h"

/* Fails if one of the recording's vectors has a value that its run would ignore. */
bool vectors_check_values(const struct recording *recording, struct diag *diag);

/* Runs a vector's inputs, and adds the outputs that it does not already expect. */
bool vector_complete(struct player *player, const struct recording *recording,
		     struct vector *vector, struct diag *diag);

/* As elements_find_difference() does. With a tolerance, plain bytes are taken for floats. */
bool port_compare(const struct port *port, const uint8_t *expected, const uint8_t *actual,
		  double tolerance, struct diag *diag);

/* Runs a vector, and compares its outputs so. */
bool vector_check(struct player *player, const struct recording *recording,
		  const struct vector *vector, double tolerance, struct diag *diag);

#endif
