/*
 * Runs a grid for an observer. At a dependent branch a thread is copied, and goes both ways. The
 * copy at the lowest address runs next. Where two meet, the lanes in which they differ become
 * dependent.
 */
#ifndef MODEL_V3D_CORE_PATHS_H
#define MODEL_V3D_CORE_PATHS_H

#include "model/observer.h"
#include "model/v3d/core/grid.h"

/* False if the memory's observer learns too little. */
bool qpu_paths_run_grid(const struct qpu_grid *grid, struct qpu_memory *memory);

#endif
