/* A compute shader made from a seed, whose results any two correct drivers agree on. */
#ifndef TESTS_MODEL_CONFORMANCE_SHADER_H
#define TESTS_MODEL_CONFORMANCE_SHADER_H

#include "tests/model/conformance/formats.h"
#include "tests/model/conformance/interface.h"

enum {
	BINDING_INPUTS,
	BINDING_OUTPUTS
};

enum {
	UNIT_SOURCE,
	UNIT_TARGET
};

struct shader {
	char *source;
	unsigned groups[3], invocations;
	const struct image_format *source_format, *target_format; /* NULL without images */
	struct tolerance tolerances[APPROXIMATIONS];
};

/* The caller frees `source`. */
struct shader shader_generate(uint64_t seed);
/* A shader that copies the source image into the records, with a workgroup for each. */
char *shader_for_readback(const struct image_format *format);

#endif
