/* The control block: reset, power, cache flushes and configuration. */
#include <string.h>

#include "model/interface/mali-jm/gpu.h"

/* Each range spans what the real traces show. */
enum {
	FASTEST_RESET_NS = 2000,
	SLOWEST_RESET_NS = 90000,
	FASTEST_POWER_NS = 2000,
	SLOWEST_POWER_NS = 90000,
	FASTEST_CLEAN_NS = 1500,
	SLOWEST_CLEAN_NS = 12000,
};

static const struct {
	uint32_t present, ready, changing, on, off;
} domains[MALI_DOMAINS] = {
	[MALI_DOMAIN_SHADER] = { MALI_SHADER_PRESENT_LO, MALI_SHADER_READY_LO,
				 MALI_SHADER_PWRTRANS_LO, MALI_SHADER_PWRON_LO,
				 MALI_SHADER_PWROFF_LO },
	[MALI_DOMAIN_TILER] = { MALI_TILER_PRESENT_LO, MALI_TILER_READY_LO, MALI_TILER_PWRTRANS_LO,
				MALI_TILER_PWRON_LO, MALI_TILER_PWROFF_LO },
	[MALI_DOMAIN_L2] = { MALI_L2_PRESENT_LO, MALI_L2_READY_LO, MALI_L2_PWRTRANS_LO,
			     MALI_L2_PWRON_LO, MALI_L2_PWROFF_LO },
};

void mali_control_reset(struct mali_gpu *gpu)
{
	gpu->control = (struct mali_control){ .reset_at = MODEL_NEVER,
					      .power_at = MODEL_NEVER,
					      .clean_at = MODEL_NEVER,
					      .flush_id = MALI_FLUSH_ID_AFTER_RESET };
	memset(gpu->interrupts, 0, sizeof(gpu->interrupts));
	gpu->scheduler->reset(gpu);
	mali_mmu_reset(gpu);
	model_invalidate_caches(gpu->model);
}

void mali_count_flush(struct mali_gpu *gpu)
{
	gpu->control.flush_id = (gpu->control.flush_id + 1) & MALI_FLUSH_ID_COUNT;
}

static uint32_t *setting_at(struct mali_control *control, uint32_t offset)
{
	switch (offset) {
	case MALI_COHERENCY_ENABLE:
		return &control->coherency;
	case MALI_JM_CONFIG:
		return &control->jm_config;
	case MALI_SHADER_CONFIG:
		return &control->shader_config;
	case MALI_TILER_CONFIG:
		return &control->tiler_config;
	case MALI_L2_MMU_CONFIG:
		return &control->l2_mmu_config;
	default:
		return NULL;
	}
}

bool mali_control_read(struct mali_gpu *gpu, uint32_t offset, uint32_t *value)
{
	const uint32_t *setting = setting_at(&gpu->control, offset);

	for (unsigned domain = 0; domain < MALI_DOMAINS; domain++) {
		const struct mali_power *power = &gpu->control.power[domain];

		if (offset == domains[domain].ready || offset == domains[domain].changing) {
			*value = offset == domains[domain].ready ? power->ready
								 : power->ready ^ power->wanted;
			return true;
		}
	}
	if (offset == MALI_LATEST_FLUSH)
		setting = &gpu->control.flush_id;
	if (offset == MALI_GPU_FAULTSTATUS)
		setting = &gpu->control.fault_status;
	if (setting)
		*value = *setting;
	return setting;
}

static void change_power(struct mali_gpu *gpu, unsigned domain, bool on, uint32_t units)
{
	struct mali_power *power = gpu->control.power;

	units &= gpu_sku_constant(gpu->model->sku, domains[domain].present);
	if (!units)
		return;
	power[domain].wanted = on ? power[domain].wanted | units : power[domain].wanted & ~units;
	/* In the traces, turning the tiler on brings the L2 cache up with it. */
	if (on)
		power[MALI_DOMAIN_L2].wanted =
			gpu_sku_constant(gpu->model->sku, MALI_L2_PRESENT_LO);
	gpu->control.power_at = model_later(gpu->model, FASTEST_POWER_NS, SLOWEST_POWER_NS);
}

static void run_command(struct mali_gpu *gpu, uint32_t command)
{
	if (command == MALI_GPU_COMMAND_SOFT_RESET || command == MALI_GPU_COMMAND_HARD_RESET) {
		mali_control_reset(gpu);
		gpu->control.reset_at = model_later(gpu->model, FASTEST_RESET_NS, SLOWEST_RESET_NS);
	} else if (command == MALI_GPU_COMMAND_CLEAN_CACHES ||
		   command == MALI_GPU_COMMAND_CLEAN_INVALIDATE_CACHES) {
		gpu->control.flush_mode = command == MALI_GPU_COMMAND_CLEAN_CACHES
						  ? MALI_FLUSH_MODE_CLEAN
						  : MALI_FLUSH_MODE_CLEAN_INVALIDATE;
		gpu->control.clean_at = model_later(gpu->model, FASTEST_CLEAN_NS, SLOWEST_CLEAN_NS);
	} else if (command != MALI_GPU_COMMAND_NOP) {
		mali_misuse(gpu,
			    "GPU_COMMAND was given a command that the software GPU does not have");
	}
}

bool mali_control_write(struct mali_gpu *gpu, uint32_t offset, uint32_t value)
{
	uint32_t *setting = setting_at(&gpu->control, offset);

	for (unsigned domain = 0; domain < MALI_DOMAINS; domain++) {
		if (offset == domains[domain].on || offset == domains[domain].off) {
			change_power(gpu, domain, offset == domains[domain].on, value);
			return true;
		}
	}
	if (setting)
		*setting = value;
	else if (offset == MALI_GPU_COMMAND)
		run_command(gpu, value);
	return setting || offset == MALI_GPU_COMMAND;
}

uint64_t mali_control_next_event(const struct mali_gpu *gpu)
{
	return MIN(gpu->control.reset_at, MIN(gpu->control.power_at, gpu->control.clean_at));
}

static bool finish(struct mali_gpu *gpu, uint64_t *at, uint32_t interrupts)
{
	if (*at > gpu->model->now_ns)
		return false;
	*at = MODEL_NEVER;
	gpu->interrupts[MALI_LINE_GPU].raw |= interrupts;
	return true;
}

void mali_control_handle_events(struct mali_gpu *gpu)
{
	struct mali_control *control = &gpu->control;

	finish(gpu, &control->reset_at, MALI_GPU_IRQ_RESET_COMPLETED);
	if (finish(gpu, &control->clean_at, MALI_GPU_IRQ_CLEAN_CACHES_COMPLETED)) {
		mali_flush_caches(gpu, control->flush_mode);
		mali_count_flush(gpu);
	}
	if (finish(gpu, &control->power_at,
		   MALI_GPU_IRQ_POWER_CHANGED | MALI_GPU_IRQ_POWER_CHANGED_ALL))
		for (unsigned domain = 0; domain < MALI_DOMAINS; domain++)
			control->power[domain].ready = control->power[domain].wanted;
}
