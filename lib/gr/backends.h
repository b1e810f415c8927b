/* For programs that learn their GPU as they run. Using this links every backend. */
#ifndef GR_BACKENDS_H
#define GR_BACKENDS_H

#include "gr.h"
#include "gr/registry.h"

#define GR_BACKEND_CASE(name, number, backend)                                                     \
	case number:                                                                               \
		return backend;

/* Takes an interface's number in files, and gives NULL for an unknown one. */
static inline gr_backend_function *gr_backend_by_number(uint32_t number)
{
	switch (number) {
		GPU_INTERFACES(GR_BACKEND_CASE)
	default:
		return NULL;
	}
}

#endif
