/* Reads the descriptors of a Bifrost compute job. */
#include "gpu/shader/bifrost/job.h"

#include "model/engine/simt/grid.h"
#include "model/shader/bifrost/bifrost.h"

static bool read_state(struct grid *grid, const uint8_t *job, struct guest_memory *memory)
{
	struct tables *tables = grid->bindings.tables;
	uint8_t state[MALI_STATE_SIZE];
	uint64_t allocation;

	if (!guest_read_descriptor(memory, gpu_field_get(job, MALI_COMPUTE_JOB_STATE), state,
				   sizeof(state)))
		return false;
	allocation = gpu_field_get(state, MALI_STATE_REGISTER_ALLOCATION);
	grid->shader = gpu_field_get(state, MALI_STATE_SHADER);
	grid->preloaded = gpu_field_get(state, MALI_STATE_PRELOAD) << MALI_PRELOADED_PC;
	grid->missing_registers =
		tables->architecture >= 7 && allocation == MALI_REGISTER_ALLOCATION_HALF
			? register_run(MALI_HALF_REGISTERS_GAP, MALI_REGISTERS / 2)
			: 0;
	grid->has_half_the_threads = tables->architecture >= 7 && !grid->missing_registers;
	tables->uniform_buffer_count = gpu_field_get(state, MALI_STATE_UNIFORM_BUFFER_COUNT);
	return grid_read_uniforms(grid, gpu_field_get(job, MALI_COMPUTE_JOB_PUSH_UNIFORMS),
				  gpu_field_get(state, MALI_STATE_UNIFORM_PAIRS) *
					  MALI_UNIFORM_PAIR_SIZE / sizeof(uint32_t),
				  memory);
}

static bool read_storage(struct grid *grid, const struct gpu_sku *sku, uint64_t address,
			 struct guest_memory *memory)
{
	uint8_t local[MALI_LOCAL_STORAGE_SIZE] = { 0 };
	uint64_t odd_factor;

	if (address && !guest_read_descriptor(memory, address, local, sizeof(local)))
		return false;
	odd_factor = 2 * gpu_field_get(local, MALI_LOCAL_STORAGE_WLS_SIZE_BASE) + 1;
	grid->tls = (struct storage){ gpu_field_get(local, MALI_LOCAL_STORAGE_TLS_BASE),
				      (uint64_t)MALI_TLS_UNIT
					      << gpu_field_get(local, MALI_LOCAL_STORAGE_TLS_SIZE),
				      sku->threads_per_core };
	grid->wls = (struct storage){
		gpu_field_get(local, MALI_LOCAL_STORAGE_WLS_BASE),
		(odd_factor << gpu_field_get(local, MALI_LOCAL_STORAGE_WLS_SIZE_SCALE)) / 2,
		UINT64_C(1) << gpu_field_get(local, MALI_LOCAL_STORAGE_WLS_INSTANCES)
	};
	return true;
}

static bool read_sizes(struct grid *grid, const struct gpu_sku *sku, const uint8_t *job,
		       struct guest_memory *memory)
{
	return mali_job_sizes(job, grid->group_size, grid->groups)
		       ? grid_count_threads(grid, sku, memory)
		       : guest_fault(memory, FAULT_BAD_JOB,
				     "the shifts of its sizes are out of order");
}

bool bifrost_read_job(struct grid *grid, const struct gpu_sku *sku, const uint8_t *job,
		      struct guest_memory *memory)
{
	struct tables *tables = grid->bindings.tables;

	tables->architecture = sku->architecture;
	tables->uniform_buffers = gpu_field_get(job, MALI_COMPUTE_JOB_UNIFORM_BUFFERS);
	tables->attributes = gpu_field_get(job, MALI_COMPUTE_JOB_ATTRIBUTES);
	tables->attribute_buffers = gpu_field_get(job, MALI_COMPUTE_JOB_ATTRIBUTE_BUFFERS);
	tables->textures = gpu_field_get(job, MALI_COMPUTE_JOB_TEXTURES);
	tables->samplers = gpu_field_get(job, MALI_COMPUTE_JOB_SAMPLERS);
	grid->split_bits = (unsigned)gpu_field_get(job, MALI_COMPUTE_JOB_TASK_SPLIT);
	return read_sizes(grid, sku, job, memory) && read_state(grid, job, memory) &&
	       read_storage(grid, sku, gpu_field_get(job, MALI_COMPUTE_JOB_LOCAL_STORAGE), memory);
}
