#ifndef PORTS_UIO_UIO_H
#define PORTS_UIO_UIO_H

#include <stdbool.h>

#include "gr-uio.h"
#include "ports/uio/interface.h"

struct gr_uio {
	struct gr_platform platform;
	int device;
	struct {
		uint8_t *start;
		size_t size;
	} maps[GR_UIO_MAP_FIRST_GROUP + GR_UIO_GROUPS];
	volatile struct gr_uio_status *status;
	bool *taken; /* for each page of the pool */
	size_t page_count, taken_count;
};

/* False if this processor's programs cannot flush its caches. */
bool gr_uio_fill_platform(struct gr_uio *uio);

#endif
