/*
 * Runs a grid for an observer. At a dependent branch a thread is copied, and goes both ways. The
 * copy at the lowest address runs next. Where two meet, the lanes in which they differ become
 * dependent.
 */
#ifndef MODEL_SHADER_QPU_PATHS_H
#define MODEL_SHADER_QPU_PATHS_H

#include "model/engine/observer.h"
#include "model/shader/qpu/grid.h"

/* False if the memory's observer learns too little. */
bool qpu_paths_run_grid(const struct qpu_grid *grid, struct qpu_memory *memory);

#endif
