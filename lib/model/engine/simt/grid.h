/*
 * A compute job's descriptors, and how its threads are shared out. A task is one workgroup, or as
 * many small ones as fit a batch. A stream is a run of tasks that use one core and, in turn, one
 * place in its local storage. None of this depends on the host.
 */
#ifndef MODEL_SHADER_BIFROST_GRID_H
#define MODEL_SHADER_BIFROST_GRID_H

#include "gpu/interface/mali-jm/mali.h"
#include "model/shader/bifrost/bifrost.h"

enum {
	MAX_TASK_BATCHES = 16
};

struct storage {
	uint64_t base, size;
	uint64_t per_core; /* threads, or workgroups */
};

struct grid {
	const struct engine *engine;
	const struct program *program;
	struct bindings bindings;
	uint64_t shader;
	uint64_t preloaded; /* a bit for each register */
	bool half_registers;
	uint64_t group_size[3], groups[3];
	uint64_t group_threads, group_count;
	struct storage tls, wls;

	unsigned core_count;
	uint8_t cores[MODEL_MAX_CORES];
	uint64_t task_groups, task_count, stream_count;
	unsigned task_batches;
	struct row local_ids[MAX_TASK_BATCHES][3];
};

/* Where one task stands in the grid and on the GPU. */
struct task_place {
	uint64_t first_group, group_count;
	uint64_t core, seat;
};

/* Both are false on a fault. Planning needs the program that `shader` points at. */
bool grid_read(struct grid *grid, const struct gpu_sku *sku, const uint8_t *job,
	       struct pages *pages);
bool grid_plan(struct grid *grid, uint32_t cores, struct pages *pages);

/* The first task of a stream; of the one past the last, the number of tasks. */
uint64_t grid_stream_start(const struct grid *grid, uint64_t stream);
struct task_place grid_place(const struct grid *grid, uint64_t stream, uint64_t task);

/* Gives new threads their registers, and returns their lanes. */
lane_mask grid_start_batch(const struct grid *grid, const struct task_place *place, unsigned index,
			   struct row *rows);
/* Fills the rows that say where they run. */
void grid_locate_batch(const struct grid *grid, const struct task_place *place, unsigned index,
		       struct row *rows);

#endif
