/*
 * A results file is RESULTS_MAGIC and then, for each seed, a struct result cut off after the last
 * invocation's record. Words are in the host's byte order.
 */
#ifndef TESTS_MODEL_CONFORMANCE_RESULTS_H
#define TESTS_MODEL_CONFORMANCE_RESULTS_H

#include <stddef.h>

#include "tests/model/conformance/interface.h"

#define RESULTS_MAGIC "shaderrun 1\n"

struct result {
	uint32_t seed, invocations;
	struct tolerance tolerances[APPROXIMATIONS];
	struct outputs outputs;
};

static inline size_t outputs_size(uint32_t invocations)
{
	return offsetof(struct outputs, records) + invocations * sizeof(struct record);
}

#endif
