/* Bilinear resizing through zimg, with Pillow's results: every pixel counts when it shrinks. */
#ifndef REPLAY_TENSOR_RESIZE_H
#define REPLAY_TENSOR_RESIZE_H

#include "base/alloc.h"
#include "base/diag.h"

/* One channel of an image. */
struct plane {
	size_t width, height;
	size_t stride; /* in samples */
	float *samples;
};

struct resizer {
	struct plane source, result; /* the caller fills one, and reads the other */
	struct plane padded, weights;
	struct zimg_filter_graph *graph;
	void *scratch;
};

/* Close it even if this fails. */
bool resizer_open(struct resizer *resizer, size_t width, size_t height, size_t new_width,
		  size_t new_height, struct diag *diag);
bool resizer_run(struct resizer *resizer, struct diag *diag);
void resizer_close(struct resizer *resizer);

static inline float *plane_at(const struct plane *plane, size_t x, size_t y)
{
	return plane->samples + y * plane->stride + x;
}

#endif
