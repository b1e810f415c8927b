/* The image formats of OpenGL ES 3.1, and exact ways between their texels and a uvec4. */
#ifndef TESTS_MODEL_CONFORMANCE_FORMATS_H
#define TESTS_MODEL_CONFORMANCE_FORMATS_H

#include <GLES3/gl31.h>
#include <stddef.h>

struct image_format {
	const char *name, *image_type, *texel_type;
	const char *to_bits;   /* from `texel` */
	const char *from_bits; /* from `bits` */
	GLenum internal, layout, type;
};

extern const struct image_format image_formats[];
extern const size_t image_format_count;

#endif
