/* How a chip would share a grid among its cores, which the estimate needs to know. */
#ifndef MODEL_ENGINE_SIMT_SPREAD_H
#define MODEL_ENGINE_SIMT_SPREAD_H

#include "model/engine/simt/grid.h"

/* Also chooses the tasks whose accesses are traced. */
struct job_spread spread_plan(struct grid *grid, const struct gpu_sku *sku);
/* Returns NULL unless the batch is among those. */
struct access_trace *spread_trace(const struct grid *grid, const struct task_place *place,
				  unsigned index);

#endif
