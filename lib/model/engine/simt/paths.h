/*
 * Runs a grid for an observer. At a dependent branch a thread goes both ways, so it may be on
 * several paths, each with registers of its own. The path at the lowest address runs next. Where
 * two of a thread's paths meet, the registers in which they differ become dependent.
 */
#ifndef MODEL_ENGINE_SIMT_PATHS_H
#define MODEL_ENGINE_SIMT_PATHS_H

#include "model/engine/simt/grid.h"

/* `batch` has joined the job, which is compiled. Returns false if the observer learns too little.
 */
bool paths_run_grid(const struct grid *grid, struct batch *batch);

#endif
