/* Runs a generated shader on the current OpenGL ES context. */
#ifndef TESTS_MODEL_CONFORMANCE_EXECUTE_H
#define TESTS_MODEL_CONFORMANCE_EXECUTE_H

#include "base/diag.h"
#include "tests/model/conformance/shader.h"

/* Everything that the shader can read follows from `seed`, but for `inputs` if it is not NULL. */
bool shader_execute(const struct shader *shader, uint64_t seed, const void *inputs,
		    struct outputs *outputs, struct diag *diag);

#endif
