#include "model/engine/texel.h"

#include <math.h>
#include <string.h>

#include "gpu/field.h"
#include "model/engine/fp.h"

enum {
	ALPHA = TEXEL_CHANNELS - 1,
	SMALL_FLOAT_EXPONENT_BITS = 5
};

/* Those of 10 and 11 bits have no sign. */
static struct fp_format float_format(unsigned bits)
{
	if (bits < 16)
		return (struct fp_format){ SMALL_FLOAT_EXPONENT_BITS,
					   bits - SMALL_FLOAT_EXPONENT_BITS };
	return bits == 16 ? FP_HALF : FP_SINGLE;
}

static int64_t highest_of(enum texel_kind kind, unsigned bits)
{
	return UINT32_MAX >> (32 - bits) >> (kind == TEXEL_SNORM || kind == TEXEL_SINT);
}

static uint32_t unpack_channel(enum texel_kind kind, unsigned bits, uint32_t stored)
{
	int64_t highest = highest_of(kind, bits);
	int64_t value = stored > highest ? stored - (INT64_C(1) << bits) : stored;

	if (kind == TEXEL_UINT || kind == TEXEL_SINT || (kind == TEXEL_FLOAT && bits == 32))
		return (uint32_t)value;
	return fp_single(kind == TEXEL_FLOAT ? fp_unpack(stored, float_format(bits))
					     : fp_max((double)value / (double)highest, -1));
}

static uint32_t pack_channel(enum texel_kind kind, unsigned bits, uint32_t channel)
{
	int64_t highest = highest_of(kind, bits);
	double value = fp_unpack(channel, FP_SINGLE);

	switch (kind) {
	case TEXEL_UINT:
		return (uint32_t)MIN(channel, highest);
	case TEXEL_SINT:
		return (uint32_t)MAX(-highest - 1, MIN((int32_t)channel, highest));
	case TEXEL_FLOAT:
		if (bits == 32)
			return channel;
		return fp_pack(bits < 16 && value <= 0 ? 0 : value, float_format(bits),
			       FP_NEAREST_EVEN);
	default:
		value = isnan(value) ? 0 : fp_min(fp_max(value, kind == TEXEL_SNORM ? -1 : 0), 1);
		return (uint32_t)llrint(value * (double)highest);
	}
}

uint32_t texel_one(const struct texel_format *format)
{
	return texel_is_integer(format) ? 1 : FP_ONE32;
}

void texel_unpack(const struct texel_format *format, const uint8_t *bytes, uint32_t *channels)
{
	uint32_t one = texel_one(format);
	uint32_t stored[TEXEL_ONE + 1] = { [ALPHA] = one, [TEXEL_ONE] = one };
	struct gpu_field field = { 0, 0 };

	for (unsigned i = 0; i < TEXEL_CHANNELS && format->bits[i]; i++) {
		field = (struct gpu_field){ field.bit + field.width, format->bits[i] };
		stored[i] = unpack_channel(format->kind, field.width,
					   (uint32_t)gpu_field_get(bytes, field));
	}
	for (unsigned i = 0; i < TEXEL_CHANNELS; i++)
		channels[i] = stored[format->swizzle[i]];
}

void texel_pack(const struct texel_format *format, const uint32_t *channels, uint8_t *bytes)
{
	uint32_t stored[TEXEL_ONE + 1] = { 0 };
	struct gpu_field field = { 0, 0 };

	for (unsigned i = TEXEL_CHANNELS; i--;)
		stored[format->swizzle[i]] = channels[i];
	memset(bytes, 0, format->size);
	for (unsigned i = 0; i < TEXEL_CHANNELS && format->bits[i]; i++) {
		field = (struct gpu_field){ field.bit + field.width, format->bits[i] };
		gpu_field_set(bytes, field, pack_channel(format->kind, field.width, stored[i]));
	}
}
