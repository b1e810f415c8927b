#include "tests/model/conformance/formats.h"

#include "base/alloc.h"

#define UNSIGNED(mask) "uimage2D", "uvec4", "texel", "bits & " mask
#define SIGNED(shift) "iimage2D", "ivec4", "uvec4(texel)", "ivec4(bits << " shift ") >> " shift
#define FLOAT "image2D", "vec4", "floatBitsToUint(texel)", "vec4(ivec4(bits & 2047u) - 1024) / 8.0"
/* Not every driver clamps the most negative signed texel, as it should. */
#define NORMALISED(scale, value)                                                                   \
	"image2D", "vec4", "uvec4(ivec4(round(max(texel, -1.0) * " scale ")))",                    \
		"vec4(" value ") / " scale

const struct image_format image_formats[] = {
	{ "rgba32ui", UNSIGNED("~0u"), GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT },
	{ "rgba16ui", UNSIGNED("0xffffu"), GL_RGBA16UI, GL_RGBA_INTEGER, GL_UNSIGNED_SHORT },
	{ "rgba8ui", UNSIGNED("0xffu"), GL_RGBA8UI, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE },
	{ "r32ui", UNSIGNED("~0u"), GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT },
	{ "rgba32i", SIGNED("0"), GL_RGBA32I, GL_RGBA_INTEGER, GL_INT },
	{ "rgba16i", SIGNED("16"), GL_RGBA16I, GL_RGBA_INTEGER, GL_SHORT },
	{ "rgba8i", SIGNED("24"), GL_RGBA8I, GL_RGBA_INTEGER, GL_BYTE },
	{ "r32i", SIGNED("0"), GL_R32I, GL_RED_INTEGER, GL_INT },
	{ "rgba32f", FLOAT, GL_RGBA32F, GL_RGBA, GL_FLOAT },
	{ "rgba16f", FLOAT, GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT },
	{ "r32f", FLOAT, GL_R32F, GL_RED, GL_FLOAT },
	{ "rgba8", NORMALISED("255.0", "bits & 255u"), GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE },
	{ "rgba8_snorm", NORMALISED("127.0", "ivec4(bits % 255u) - 127"), GL_RGBA8_SNORM, GL_RGBA,
	  GL_BYTE },
};
const size_t image_format_count = COUNT_OF(image_formats);
