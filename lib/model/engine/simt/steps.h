/* Compiles a program into steps on whole rows, and runs them. */
#ifndef MODEL_ENGINE_SIMT_STEPS_H
#define MODEL_ENGINE_SIMT_STEPS_H

#include "model/engine/simt/instruction_set.h"

void steps_compile(struct program *program, kernel_function *const *kernels);
/* Fills a batch's fixed rows, before a job first uses them. */
void steps_begin_job(struct batch *batch, const struct program *program);
block_runner steps_run;
/* Makes the register rows right for every live lane, and not only for the active ones. */
void steps_settle(struct batch *batch);
/* Readies a batch for steps, after its active lanes have changed. */
void steps_mark_active(struct batch *batch);

#endif
