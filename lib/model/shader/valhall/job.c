/* Reads the descriptors of a Valhall dispatch. */
#include <inttypes.h>

#include "base/round.h"
#include "gpu/shader/valhall/dispatch.h"
#include "model/shader/mali/threads.h"
#include "model/shader/valhall/resources.h"
#include "model/shader/valhall/valhall.h"

enum {
	AXES = 3,
	PRELOADED_IDS = MALI_PRELOADED_GLOBAL_X + AXES - MALI_PRELOADED_LOCAL_XY
};

_Static_assert(VALHALL_MOST_UNIFORM_PAIRS * 2 <= MAX_UNIFORM_WORDS, "the uniforms do not fit");

struct alu_mode valhall_float_mode(uint32_t mode)
{
	uint8_t program[VALHALL_PROGRAM_SIZE] = { 0 };

	gpu_field_set(program, VALHALL_PROGRAM_FLOAT_MODE, mode);
	return (struct alu_mode){ (enum alu_flush)gpu_field_get(program,
								VALHALL_PROGRAM_FLUSH_TO_ZERO),
				  gpu_field_get(program, VALHALL_PROGRAM_SUPPRESS_INF),
				  gpu_field_get(program, VALHALL_PROGRAM_SUPPRESS_NAN) };
}

static bool read_program(struct grid *grid, uint64_t address, struct guest_memory *memory)
{
	uint8_t program[VALHALL_PROGRAM_SIZE];

	if (!guest_read_descriptor(memory, address, program, sizeof(program)))
		return false;
	if (gpu_field_get(program, VALHALL_DESCRIPTOR_TYPE) != VALHALL_TYPE_PROGRAM ||
	    gpu_field_get(program, VALHALL_PROGRAM_STAGE) != VALHALL_STAGE_COMPUTE)
		return guest_fault(memory, FAULT_BAD_DATA,
				   "the descriptor at 0x%" PRIx64
				   " is not a compute shader's program",
				   address);
	grid->shader = gpu_field_get(program, VALHALL_PROGRAM_SHADER);
	grid->shader_mode = (uint32_t)gpu_field_get(program, VALHALL_PROGRAM_FLOAT_MODE);
	grid->preloaded = gpu_field_get(program, VALHALL_PROGRAM_PRELOAD)
				  << VALHALL_FIRST_PRELOADED &
			  register_run(MALI_PRELOADED_LOCAL_XY, PRELOADED_IDS);
	threads_allocate_registers(grid,
				   gpu_field_get(program, VALHALL_PROGRAM_REGISTER_ALLOCATION));
	return true;
}

static bool read_sizes(struct grid *grid, const struct valhall_dispatch *dispatch,
		       struct guest_memory *memory)
{
	uint64_t groups = 1;

	if (dispatch->task_axis >= AXES || !dispatch->task_increment)
		return guest_fault(memory, FAULT_BAD_JOB,
				   "its tasks take %" PRIu32 " workgroups along axis %" PRIu32,
				   dispatch->task_increment, dispatch->task_axis);
	grid->shares = 1;
	for (unsigned axis = 0; axis < AXES; axis++) {
		grid->group_size[axis] = dispatch->group_size[axis];
		grid->groups[axis] = dispatch->groups[axis];
		grid->offsets[axis] = dispatch->offsets[axis];
		groups = MIN(groups * dispatch->groups[axis], UINT64_C(1) << 32);
		if (axis >= dispatch->task_axis)
			grid->shares *= divide_up(
				dispatch->groups[axis],
				axis == dispatch->task_axis ? dispatch->task_increment : 1);
	}
	return groups <= UINT32_MAX ||
	       guest_fault(memory, FAULT_BAD_JOB,
			   "it has more workgroups than the software GPU can count");
}

bool valhall_read_job(struct grid *grid, const struct gpu_sku *sku, const uint8_t *job,
		      struct guest_memory *memory)
{
	struct valhall_dispatch dispatch = valhall_job_dispatch(job, 0);
	struct resource_tables *tables = grid->bindings.tables;

	tables->count = dispatch.resources.value % VALHALL_RESOURCES_ALIGNMENT;
	tables->address = dispatch.resources.value - tables->count;
	grid->shader = 0;
	if (!read_sizes(grid, &dispatch, memory) || !grid_count_threads(grid, sku, memory))
		return false;
	/* Mesa gives an empty shader no program. */
	if (!grid->group_count || !dispatch.program.value)
		return true;
	if (dispatch.uniform_pairs > VALHALL_MOST_UNIFORM_PAIRS)
		return guest_fault(memory, FAULT_BAD_JOB, "it has more than %d pairs of uniforms",
				   VALHALL_MOST_UNIFORM_PAIRS);
	return read_program(grid, dispatch.program.value, memory) &&
	       grid_read_uniforms(grid, dispatch.uniforms.value,
				  2 * (uint64_t)dispatch.uniform_pairs, memory) &&
	       threads_read_storage(grid, dispatch.local_storage.value, memory);
}
