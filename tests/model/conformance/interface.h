/* The memory that every generated shader works on. shader.c declares the same in GLSL. */
#ifndef TESTS_MODEL_CONFORMANCE_INTERFACE_H
#define TESTS_MODEL_CONFORMANCE_INTERFACE_H

#include <stdint.h>

enum {
	/* Larger images would be compressed by Mali's driver, which takes graphics jobs. */
	IMAGE_SIDE = 16,
	MAX_INVOCATIONS = IMAGE_SIDE * IMAGE_SIDE,
	INPUT_WORDS = 64 * (1 + 2 + 4 + 4),
	BLOCK_WORDS = 16 * 4,
	UNIFORM_VECTORS = 2,
	COUNTER_WORDS = 24,
	APPROXIMATIONS = 4,
	MAX_VARIABLES = 12
};

/* One invocation's own part of the output. It starts out seeded, so a lost store shows. */
struct record {
	uint32_t quads[2][4], triple[3], single, pairs[2][2], words[4];
	uint32_t texel[4]; /* read back from the target image by a second dispatch */
	uint32_t approximations[APPROXIMATIONS]; /* floats, and the only inexact words */
	uint32_t variables[MAX_VARIABLES];
};

struct outputs {
	uint32_t counters[COUNTER_WORDS]; /* changed by every invocation's atomics */
	struct record records[MAX_INVOCATIONS];
};

/* Two values agree if they are no further apart than the sum of these. */
struct tolerance {
	float ulps, absolute;
};

#endif
