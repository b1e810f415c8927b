/*
 * What the GPU can read, by the decoders alone. The one assumption is that a shader stays inside
 * the buffers whose addresses it is given, as the APIs that make them require.
 */
#ifndef GRLINK_REACH_H
#define GRLINK_REACH_H

#include "recording/ranges.h"

struct reach {
	/* Whole buffers that shaders or the caller may use in any way, at any time. */
	struct ranges exposed;
	/* For each job, in order: the exact bytes of its descriptors, uniforms and shaders. */
	ARRAY(struct ranges) jobs;
	/* For each job: the exposed buffers that it is given, unless jobs pass addresses on. */
	ARRAY(struct ranges) job_buffers;
};

/* False if a job does not decode, or starts outside any bracket. Free it either way. */
bool reach_find(struct reach *reach, const struct recording *recording);
void reach_free(struct reach *reach);

#endif
