/* Decodes JPEG, PNG, PPM and PGM files. */
#ifndef GRRUN_PIXELS_H
#define GRRUN_PIXELS_H

#include "cli/alloc.h"
#include "cli/diag.h"

#define PIXELS_TRUNCATED "the file ends before its pixels do; it is truncated"

/* Rows from the top, with a pixel's samples together: grey, or red, green and blue. */
struct pixels {
	size_t width, height, channels;
	unsigned white;
	uint8_t *samples; /* two bytes each, the high one first, if white is above 255 */
};

bool pixels_recognise(const byte_array *file);
/* The file must end in an uncounted NUL. The caller frees the samples, even if this fails. */
bool pixels_decode(const byte_array *file, struct pixels *pixels, struct diag *diag);

/* For decoders, once the other members are set. */
bool pixels_allocate(struct pixels *pixels, struct diag *diag);

static inline size_t pixels_sample_size(const struct pixels *pixels)
{
	return pixels->white > UINT8_MAX ? 2 : 1;
}

static inline unsigned pixels_sample(const struct pixels *pixels, size_t index)
{
	const uint8_t *sample = pixels->samples + index * pixels_sample_size(pixels);

	return pixels_sample_size(pixels) == 1 ? sample[0] : (unsigned)sample[0] << 8 | sample[1];
}

#endif
