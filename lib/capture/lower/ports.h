/* What the placing of inputs and of outputs share. */
#ifndef CAPTURE_LOWER_PORTS_H
#define CAPTURE_LOWER_PORTS_H

#include "capture/lower/search.h"

enum {
	/* Chance can match a tensor up to this size in a few runs. */
	SMALL_TENSOR_SIZE = 64
};

/* These two say why a tensor has no place, and return false. */
bool refuse_not_found(const struct runs *runs, const struct forms *forms, struct refusal *refusal);
bool refuse_found_twice(const struct runs *runs, const struct forms *forms, const struct match *one,
			const struct match *other, struct refusal *refusal);

/* Makes the port flat if its tensor has no shape. Fails if the shape does not fit the values. */
bool port_fit_shape(struct port *port, const struct forms *forms, struct refusal *refusal);
void port_take_place(struct port *port, const struct match *match);

#endif
