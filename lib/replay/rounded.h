/*
 * A large output whose floats are mostly tiny takes little room once they are rounded. A checksum
 * then stands in for the exact values, and the rounded ones serve a comparison with a tolerance.
 */
#ifndef REPLAY_ROUNDED_H
#define REPLAY_ROUNDED_H

#include "recording/recording.h"

/* Leaves the value exact, unless rounding saves most of its bytes. */
void round_if_smaller(const struct port *port, struct vector_value *value);

/* It fails whenever port_compare() would on the exact values, unless their checksums collide. */
bool rounded_compare(const struct port *port, const struct vector_value *expected,
		     const uint8_t *actual, double tolerance, struct diag *diag);

#endif
