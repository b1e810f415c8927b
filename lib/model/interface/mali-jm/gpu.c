/* Joins the units of a Mali model, and holds its interrupt registers. */
#include "model/interface/mali-jm/gpu.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "gr/format.h"

static const struct {
	uint32_t raw, clear, mask, status;
} interrupt_registers[MALI_LINE_COUNT] = {
	[MALI_LINE_JOB] = { MALI_JOB_IRQ_RAWSTAT, MALI_JOB_IRQ_CLEAR, MALI_JOB_IRQ_MASK,
			    MALI_JOB_IRQ_STATUS },
	[MALI_LINE_MMU] = { MALI_MMU_IRQ_RAWSTAT, MALI_MMU_IRQ_CLEAR, MALI_MMU_IRQ_MASK,
			    MALI_MMU_IRQ_STATUS },
	[MALI_LINE_GPU] = { MALI_GPU_IRQ_RAWSTAT, MALI_GPU_IRQ_CLEAR, MALI_GPU_IRQ_MASK,
			    MALI_GPU_IRQ_STATUS },
};

void mali_misuse(struct mali_gpu *gpu, const char *what)
{
	model_note_fault(gpu->model, "%s", what);
	gpu->control.fault_status = MALI_EXCEPTION_UNKNOWN;
	gpu->interrupts[MALI_LINE_GPU].raw |= MALI_GPU_IRQ_FAULT;
}

static void *create(struct model *model)
{
	struct mali_gpu *gpu = xcalloc(1, sizeof(*gpu));

	gpu->model = model;
	gpu->scheduler = &mali_job_slots;
	gpu->executor =
		mali_executor_new(model->engine, model->sku, &model->options, &model->counters);
	mali_control_reset(gpu);
	return gpu;
}

static void destroy(void *device)
{
	struct mali_gpu *gpu = device;

	mali_executor_free(gpu->executor);
	free(gpu);
}

static bool is_known(struct mali_gpu *gpu, unsigned group, uint32_t offset)
{
	if (offset == GR_REGISTER_OFFSET(offset) &&
	    gpu_register_by_id(gpu->model->sku->interface, GR_REGISTER_ID((uint64_t)group, offset)))
		return true;
	model_note_fault(gpu->model, "the software GPU has no register at 0x%" PRIx32, offset);
	return false;
}

uint32_t mali_read_register(void *device, unsigned group, uint32_t offset)
{
	struct mali_gpu *gpu = device;
	uint32_t value;

	if (!is_known(gpu, group, offset))
		return 0;
	offset = GR_REGISTER_ID(group, offset);
	for (unsigned line = 0; line < MALI_LINE_COUNT; line++) {
		const struct mali_interrupt *interrupt = &gpu->interrupts[line];

		if (offset == interrupt_registers[line].raw)
			return interrupt->raw;
		if (offset == interrupt_registers[line].mask)
			return interrupt->mask;
		if (offset == interrupt_registers[line].status)
			return interrupt->raw & interrupt->mask;
	}
	if (gpu->scheduler->read(gpu, offset, &value) || mali_control_read(gpu, offset, &value) ||
	    mali_mmu_read(gpu, offset, &value))
		return value;
	return gpu_sku_constant(gpu->model->sku, offset);
}

void mali_write_register(void *device, unsigned group, uint32_t offset, uint32_t value)
{
	struct mali_gpu *gpu = device;

	if (!is_known(gpu, group, offset))
		return;
	offset = GR_REGISTER_ID(group, offset);
	for (unsigned line = 0; line < MALI_LINE_COUNT; line++) {
		if (offset == interrupt_registers[line].clear) {
			gpu->interrupts[line].raw &= ~value;
			if (line == MALI_LINE_JOB)
				gpu->scheduler->write(gpu, offset, value);
			return;
		}
		if (offset == interrupt_registers[line].mask) {
			gpu->interrupts[line].mask = value;
			return;
		}
	}
	if (gpu->control.reset_at != MODEL_NEVER && offset != MALI_GPU_COMMAND)
		mali_misuse(gpu, "a register was written before the reset had finished");
	else if (!gpu->scheduler->write(gpu, offset, value) &&
		 !mali_control_write(gpu, offset, value))
		mali_mmu_write(gpu, offset, value);
}

unsigned mali_raised_lines(const void *device)
{
	const struct mali_gpu *gpu = device;
	unsigned lines = 0;

	for (unsigned line = 0; line < MALI_LINE_COUNT; line++)
		if (gpu->interrupts[line].raw & gpu->interrupts[line].mask)
			lines |= 1U << line;
	return lines;
}

void mali_step(void *device, uint64_t limit_ns)
{
	struct mali_gpu *gpu = device;
	uint64_t control_event = mali_control_next_event(gpu), mmu_event = mali_mmu_next_event(gpu);

	limit_ns = MIN(limit_ns, MIN(control_event, mmu_event));
	uint64_t job_event = gpu->scheduler->next_event(gpu, limit_ns);

	gpu->model->now_ns = MAX(gpu->model->now_ns, MIN(limit_ns, job_event));
	mali_control_handle_events(gpu);
	mali_mmu_handle_events(gpu);
	gpu->scheduler->handle_events(gpu);
}

const struct interface_model mali_jm_model = {
	.create = create,
	.destroy = destroy,
	.read = mali_read_register,
	.write = mali_write_register,
	.raised_lines = mali_raised_lines,
	.step = mali_step,
	.observe = mali_observe,
};
