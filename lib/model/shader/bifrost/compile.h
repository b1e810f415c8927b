/* Turns one instruction into steps. */
#ifndef MODEL_SHADER_BIFROST_COMPILE_H
#define MODEL_SHADER_BIFROST_COMPILE_H

#include "model/engine/simt/draft.h"
#include "model/shader/bifrost/operation.h"

/*
 * `values` holds the inputs, laid out as for operation_run, and gets the outputs. What has no
 * kernels of its own becomes a step that calls operation_run.
 */
void compile_operation(struct draft *draft, const struct site *site, struct operation_rows *values);

#endif
