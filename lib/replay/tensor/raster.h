/* Image files, through spng, TurboJPEG and Netpbm. */
#ifndef REPLAY_TENSOR_RASTER_H
#define REPLAY_TENSOR_RASTER_H

#include "base/alloc.h"
#include "base/diag.h"

struct raster {
	size_t width, height; /* when it is upright */
	size_t channels;      /* grey, or red, green and blue; alpha may follow */
	unsigned white;
	void *samples; /* uint8_t, or uint16_t if white is above 255; a pixel's are together */
	/* In pixels: where the upright image starts, and the steps to the right and down. */
	ptrdiff_t origin, across, down;
};

/*
 * As frameworks do, this takes the samples as stored: no gamma, and no blending with alpha. The
 * caller frees them, even if this fails.
 */
bool raster_decode(const byte_array *file, size_t most_pixels, struct raster *raster,
		   struct diag *diag);
/* The samples are in rows from the top, without alpha, and white is 255 or 65535. */
void raster_encode_png(const struct raster *raster, byte_array *file);

static inline bool raster_is_deep(const struct raster *raster)
{
	return raster->white > UINT8_MAX;
}

static inline unsigned raster_sample(const struct raster *raster, size_t x, size_t y,
				     size_t channel)
{
	ptrdiff_t pixel =
		raster->origin + (ptrdiff_t)x * raster->across + (ptrdiff_t)y * raster->down;
	size_t index = (size_t)pixel * raster->channels + channel;

	return raster_is_deep(raster) ? ((const uint16_t *)raster->samples)[index]
				      : ((const uint8_t *)raster->samples)[index];
}

static inline void raster_set(struct raster *raster, size_t index, unsigned sample)
{
	if (raster_is_deep(raster))
		((uint16_t *)raster->samples)[index] = (uint16_t)sample;
	else
		((uint8_t *)raster->samples)[index] = (uint8_t)sample;
}

#endif
