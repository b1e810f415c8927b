#include "model/shader/mali/texel.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "model/shader/mali/alu.h"

enum {
	SWIZZLE_BITS = 3
};

_Static_assert(MALI_CHANNEL_ZERO == TEXEL_ZERO && MALI_CHANNEL_ONE == TEXEL_ONE,
	       "a descriptor's swizzle is used as it is");

static bool decode_packed(uint64_t code, struct texel_format *format)
{
	static const struct {
		uint8_t code, kind, bits[TEXEL_CHANNELS];
	} packed[] = {
		{ MALI_PACKED_FORMAT_RGB565, TEXEL_UNORM, { 5, 6, 5 } },
		{ MALI_PACKED_FORMAT_RGB5_A1, TEXEL_UNORM, { 5, 5, 5, 1 } },
		{ MALI_PACKED_FORMAT_RGB10_A2_UNORM, TEXEL_UNORM, { 10, 10, 10, 2 } },
		{ MALI_PACKED_FORMAT_RGB10_A2_UINT, TEXEL_UINT, { 10, 10, 10, 2 } },
		{ MALI_PACKED_FORMAT_R11_G11_B10_FLOAT, TEXEL_FLOAT, { 11, 11, 10 } },
	};

	for (size_t i = 0; i < COUNT_OF(packed); i++) {
		if (packed[i].code == code) {
			format->kind = packed[i].kind;
			memcpy(format->bits, packed[i].bits, sizeof(format->bits));
			return true;
		}
	}
	return false;
}

/* Floats borrow two of the classes, with a width code of their own. */
static bool decode_channels(const uint8_t *word, struct texel_format *format)
{
	static const uint8_t kinds[] = { [MALI_FORMAT_CLASS_SNORM] = TEXEL_SNORM,
					 [MALI_FORMAT_CLASS_UINT] = TEXEL_UINT,
					 [MALI_FORMAT_CLASS_UNORM] = TEXEL_UNORM,
					 [MALI_FORMAT_CLASS_SINT] = TEXEL_SINT };
	uint64_t class = gpu_field_get(word, MALI_PIXEL_FORMAT_CLASS);
	uint64_t width = gpu_field_get(word, MALI_PIXEL_FORMAT_WIDTH_LOG2);
	int bits = 1 << width;

	if (class < MALI_FORMAT_CLASS_SNORM || class >= COUNT_OF(kinds))
		return decode_packed(gpu_field_get(word, MALI_PIXEL_FORMAT_CODE), format);
	format->kind = kinds[class];
	if (width == MALI_FORMAT_WIDTH_FLOAT && class >= MALI_FORMAT_CLASS_UNORM) {
		format->kind = TEXEL_FLOAT;
		bits = class == MALI_FORMAT_CLASS_UNORM ? 32 : 16;
	}
	memset(format->bits, bits, gpu_field_get(word, MALI_PIXEL_FORMAT_LAST_CHANNEL) + 1);
	return bits > 1 && bits <= 32;
}

uint8_t texel_selector(uint64_t swizzle, unsigned channel)
{
	return (uint8_t)(swizzle >> channel * SWIZZLE_BITS & alu_mask(SWIZZLE_BITS));
}

/* v6 has a selector for each channel, and v7 a list of orders. */
static bool decode_swizzle(uint64_t code, unsigned architecture, uint8_t *swizzle)
{
	uint64_t order = code & ~(uint64_t)MALI_CHANNEL_ORDER_ALPHA_ONE;
	bool known = true;

	for (unsigned i = 0; i < TEXEL_CHANNELS; i++) {
		swizzle[i] = architecture < 7 ? texel_selector(code, i) : (uint8_t)i;
		known &= swizzle[i] <= MALI_CHANNEL_ONE;
	}
	if (architecture < 7)
		return known;
	if (code & MALI_CHANNEL_ORDER_ALPHA_ONE)
		swizzle[MALI_CHANNEL_A] = MALI_CHANNEL_ONE;
	if (order == MALI_CHANNEL_ORDER_BGRA) {
		swizzle[MALI_CHANNEL_R] = MALI_CHANNEL_B;
		swizzle[MALI_CHANNEL_B] = MALI_CHANNEL_R;
	}
	return order == MALI_CHANNEL_ORDER_RGBA || order == MALI_CHANNEL_ORDER_BGRA;
}

bool texel_format_decode(uint32_t word, unsigned architecture, struct texel_format *format)
{
	uint8_t bytes[MALI_PIXEL_FORMAT_SIZE];
	unsigned bits = 0;

	*format = (struct texel_format){ 0 };
	store_le(bytes, sizeof(bytes), word);
	if (gpu_field_get(bytes, MALI_PIXEL_FORMAT_SRGB) ||
	    gpu_field_get(bytes, MALI_PIXEL_FORMAT_BIG_ENDIAN) || !decode_channels(bytes, format) ||
	    !decode_swizzle(gpu_field_get(bytes, MALI_PIXEL_FORMAT_SWIZZLE), architecture,
			    format->swizzle))
		return false;
	for (unsigned i = 0; i < TEXEL_CHANNELS; i++)
		bits += format->bits[i];
	format->size = bits / 8;
	return bits % 8 == 0;
}

static bool find_format(struct batch *batch, uint32_t pixel_format, struct texel_format *format)
{
	return texel_format_decode(pixel_format, batch->bindings->sku->architecture, format) ||
	       guest_fault(&batch->memory, FAULT_BAD_DATA,
			   "the software GPU lacks pixel format 0x%" PRIx32, pixel_format);
}

bool texel_load(struct batch *batch, uint64_t address, uint32_t pixel_format, uint32_t *channels)
{
	uint8_t bytes[TEXEL_MAX_SIZE];
	struct texel_format format;

	memset(channels, 0, TEXEL_CHANNELS * sizeof(*channels));
	if (address == ADDRESS_NOWHERE)
		return true;
	if (!find_format(batch, pixel_format, &format) ||
	    !batch_load(&batch->memory, address, bytes, format.size))
		return false;
	texel_unpack(&format, bytes, channels);
	return true;
}

bool texel_store(struct batch *batch, uint64_t address, uint32_t pixel_format,
		 const uint32_t *channels, unsigned count)
{
	uint32_t all[TEXEL_CHANNELS] = { 0 };
	uint8_t bytes[TEXEL_MAX_SIZE];
	struct texel_format format;

	if (address == ADDRESS_NOWHERE)
		return true;
	if (!find_format(batch, pixel_format, &format))
		return false;
	memcpy(all, channels, count * sizeof(*all));
	texel_pack(&format, all, bytes);
	return batch_store(&batch->memory, address, bytes, format.size);
}

/* From the top, the bits are y3, x3^y3, y2, x2^y2 and so on (Mesa's docs/drivers/panfrost.rst). */
static uint64_t index_in_tile(uint64_t x, uint64_t y)
{
	uint64_t index = 0;

	for (unsigned bit = 0; 1U << bit < MALI_TILE_SIDE; bit++)
		index |= ((x ^ y) >> bit & 1) << 2 * bit | (y >> bit & 1) << (2 * bit + 1);
	return index;
}

uint64_t texel_offset(bool tiled, uint64_t x, uint64_t y, uint64_t texel_size, uint64_t row_stride)
{
	if (tiled) {
		x = x / MALI_TILE_SIDE * MALI_TILE_SIDE * MALI_TILE_SIDE + index_in_tile(x, y);
		y /= MALI_TILE_SIDE;
	}
	return x * texel_size + y * row_stride;
}

void texel_to_registers(const uint32_t *channels, enum mali_type type, uint32_t *registers)
{
	unsigned bits = alu_type_of(type).bits;

	for (unsigned i = 0; i < TEXEL_CHANNELS; i++) {
		uint32_t value = channels[i];

		if (type == MALI_TYPE_F16)
			value = fp_half(fp_unpack(value, FP_SINGLE));
		if (bits == 16 && i % 2)
			registers[i / 2] |= value << 16;
		else
			registers[i * bits / 32] = value & alu_mask(bits);
	}
}
