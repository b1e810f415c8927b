/* What the placing of inputs and of outputs share. */
#ifndef CAPTURE_LOWER_PORTS_H
#define CAPTURE_LOWER_PORTS_H

#include "capture/lower/plan.h"

enum {
	/* Chance can match a tensor up to this size in a few runs. */
	SMALL_TENSOR_SIZE = 64
};

/* These three say why a tensor has no place, and return false. */
bool not_found(struct plan *plan, const struct placement *placement, bool in);
bool found_twice(struct plan *plan, const struct placement *placement, const struct match *one,
		 const struct match *other);
bool found_everywhere(struct plan *plan, const struct placement *placement);

/* A file may hold a tensor for each inference. Then the port is the one after the warm-up. */
bool take_last_part(const struct plan *plan, struct placement *placement);
bool set_shape(struct plan *plan, const struct placement *placement);
void set_place(struct placement *placement, const struct match *match);
uint64_t port_index(const struct plan *plan, const struct placement *placement);

#endif
