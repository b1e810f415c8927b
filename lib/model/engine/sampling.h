/* The texels around a point, as OpenGL ES defines them. Chips keep fewer bits of each weight. */
#ifndef MODEL_ENGINE_SAMPLING_H
#define MODEL_ENGINE_SAMPLING_H

#include <math.h>

#include "base/bytes.h"
#include "model/engine/fp.h"

enum {
	LOD_UNIT = 256 /* levels of detail are in fixed point */
};

enum wrap {
	WRAP_REPEAT,
	WRAP_TO_EDGE,
	WRAP_TO_BORDER /* the result may be outside the texture */
};

static inline int64_t sampling_wrap(enum wrap wrap, bool mirrored, int64_t index, int64_t size)
{
	if (mirrored && index < 0)
		index = -1 - index;
	if (wrap == WRAP_TO_BORDER)
		return index;
	if (wrap == WRAP_TO_EDGE)
		return MAX(0, MIN(index, size - 1));
	if (mirrored && index / size % 2)
		return size - 1 - index % size;
	return (index % size + size) % size;
}

/*
 * Along one axis, for a coordinate in texels: the nearest texel, or with a linear filter the lower
 * or upper of two. That one's share is multiplied into `weight`.
 */
static inline int64_t sampling_texel(double coordinate, bool linear, bool upper, double *weight)
{
	const double farthest = 0x1p40;
	double place = fp_min(fp_max(linear ? coordinate - 0.5 : coordinate, -farthest), farthest);
	double whole = floor(place);

	if (linear)
		*weight *= upper ? place - whole : 1 - (place - whole);
	return (int64_t)whole + upper;
}

#endif
