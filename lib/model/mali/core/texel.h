/* Pixel formats: between the bytes of a texel and four channels of 32 bits. */
#ifndef MODEL_MALI_CORE_TEXEL_H
#define MODEL_MALI_CORE_TEXEL_H

#include "gpu/mali/isa.h"

enum {
	TEXEL_CHANNELS = 4,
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
	uint8_t swizzle[TEXEL_CHANNELS]; /* for red, green, blue and alpha: a MALI_CHANNEL */
};

/* From a descriptor's pixel format. False if the model lacks it. */
bool texel_format_decode(uint32_t word, unsigned architecture, struct texel_format *format);

/* Channels are integers if the format's are, else floats. */
void texel_unpack(const struct texel_format *format, const uint8_t *bytes, uint32_t *channels);
void texel_pack(const struct texel_format *format, const uint32_t *channels, uint8_t *bytes);

/* Packs the channels into two registers if the type has 16 bits, else into four. */
void texel_to_registers(const uint32_t *channels, enum mali_type type, uint32_t *registers);

/* In bytes, within one slice. A tiled image's rows are rows of tiles. */
uint64_t texel_offset(bool tiled, uint64_t x, uint64_t y, uint64_t texel_size, uint64_t row_stride);

/* From a swizzle with a MALI_CHANNEL for each channel. */
uint8_t texel_selector(uint64_t swizzle, unsigned channel);
uint32_t texel_one(const struct texel_format *format);

static inline bool texel_is_integer(const struct texel_format *format)
{
	return format->kind == TEXEL_UINT || format->kind == TEXEL_SINT;
}

#endif
