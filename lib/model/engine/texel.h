/* Pixel formats: between the bytes of a texel and four channels of 32 bits. */
#ifndef MODEL_ENGINE_TEXEL_H
#define MODEL_ENGINE_TEXEL_H

#include <stdbool.h>
#include <stdint.h>

enum {
	TEXEL_CHANNELS = 4,
	TEXEL_ZERO = TEXEL_CHANNELS,
	TEXEL_ONE,
	TEXEL_MAX_SIZE = 16
};

enum texel_kind {
	TEXEL_UNORM,
	TEXEL_SNORM,
	TEXEL_FLOAT,
	TEXEL_UINT,
	TEXEL_SINT
};

struct texel_format {
	enum texel_kind kind;
	unsigned size;
	uint8_t bits[TEXEL_CHANNELS];    /* of each stored channel, from the lowest bit; or 0 */
	uint8_t swizzle[TEXEL_CHANNELS]; /* for R, G, B and A: a channel, or a constant */
};

/* Channels are integers if the format's are, else floats. */
void texel_unpack(const struct texel_format *format, const uint8_t *bytes, uint32_t *channels);
void texel_pack(const struct texel_format *format, const uint32_t *channels, uint8_t *bytes);

uint32_t texel_one(const struct texel_format *format);

static inline bool texel_is_integer(const struct texel_format *format)
{
	return format->kind == TEXEL_UINT || format->kind == TEXEL_SINT;
}

#endif
