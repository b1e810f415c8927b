/* The registers that a Mali with command streams has in place of job slots. */
#include "model/interface/mali-csf/gpu.h"

#include "gr/format.h"

/* No source gives these times. They are well within Linux's limits of 1 s and 100 ms. */
enum {
	FASTEST_BOOT_NS = 20000,
	SLOWEST_BOOT_NS = 90000,
	FASTEST_ANSWER_NS = 2000,
	SLOWEST_ANSWER_NS = 10000
};

static struct csf_gpu *csf_of(struct mali_gpu *mali)
{
	return (struct csf_gpu *)mali;
}

static void reset(struct mali_gpu *mali)
{
	struct csf_gpu *gpu = csf_of(mali);

	gpu->mcu_status = CSF_MCU_STATUS_DISABLED;
	gpu->boot_at = gpu->doorbell_at = MODEL_NEVER;
	gpu->current = NULL;
	gpu->executor.is_dispatching = false;
	gpu->executor.now_ns = mali->model->now_ns;
	for (unsigned i = 0; i < CSF_GROUPS; i++)
		gpu->groups[i] = (struct csf_group){ .number = i };
}

static bool read_register(struct mali_gpu *mali, uint32_t id, uint32_t *value)
{
	if (id == CSF_MCU_STATUS)
		*value = csf_of(mali)->mcu_status;
	else if (id == CSF_LATEST_FLUSH)
		*value = mali->control.flush_id;
	else if (id == CSF_TIMESTAMP_LO || id == CSF_CYCLE_COUNT_LO)
		*value = (uint32_t)mali->model->now_ns;
	else if (id == CSF_TIMESTAMP_HI || id == CSF_CYCLE_COUNT_HI)
		*value = (uint32_t)(mali->model->now_ns >> 32);
	else
		return false;
	return true;
}

/* The control block has the same commands under other numbers. */
static void run_command(struct mali_gpu *mali, uint32_t command)
{
	uint32_t l2_mode = GPU_BITS(command, CSF_COMMAND_PAYLOAD) & CSF_CS_FLUSH_L2;

	if (command == CSF_GPU_COMMAND_SOFT_RESET || command == CSF_GPU_COMMAND_HARD_RESET)
		mali_control_write(mali, MALI_GPU_COMMAND, MALI_GPU_COMMAND_SOFT_RESET);
	else if (GPU_BITS(command, CSF_COMMAND_TYPE) == CSF_COMMAND_TYPE_FLUSH_CACHES)
		mali_control_write(mali, MALI_GPU_COMMAND,
				   l2_mode == CSF_FLUSH_MODE_CLEAN_INVALIDATE
					   ? MALI_GPU_COMMAND_CLEAN_INVALIDATE_CACHES
					   : MALI_GPU_COMMAND_CLEAN_CACHES);
	else if (command != CSF_GPU_COMMAND_NOP)
		mali_misuse(mali,
			    "GPU_COMMAND was given a command that the software GPU does not have");
}

static void control_firmware(struct csf_gpu *gpu, uint32_t command)
{
	if (command == CSF_MCU_CONTROL_DISABLE)
		reset(&gpu->mali);
	else if (gpu->mcu_status == CSF_MCU_STATUS_DISABLED)
		gpu->boot_at = model_later(gpu->mali.model, FASTEST_BOOT_NS, SLOWEST_BOOT_NS);
}

static bool write_register(struct mali_gpu *mali, uint32_t id, uint32_t value)
{
	struct csf_gpu *gpu = csf_of(mali);

	if (id == CSF_GPU_COMMAND)
		run_command(mali, value);
	else if (id == CSF_MCU_CONTROL)
		control_firmware(gpu, value);
	else if (id >= CSF_DOORBELL_BASE)
		gpu->doorbell_at = MIN(gpu->doorbell_at, model_later(mali->model, FASTEST_ANSWER_NS,
								     SLOWEST_ANSWER_NS));
	else
		return false;
	return true;
}

static uint64_t next_event(struct mali_gpu *mali, uint64_t limit_ns)
{
	struct csf_gpu *gpu = csf_of(mali);
	uint64_t next = MIN(gpu->boot_at, gpu->doorbell_at);
	uint64_t news = gpu->mcu_status == CSF_MCU_STATUS_ENABLED
				? csf_run_streams(gpu, MIN(next, limit_ns))
				: MODEL_NEVER;

	return MIN(next, news);
}

static void handle_events(struct mali_gpu *mali)
{
	struct csf_gpu *gpu = csf_of(mali);

	if (gpu->boot_at <= mali->model->now_ns) {
		gpu->boot_at = MODEL_NEVER;
		csf_firmware_boot(gpu);
	}
	if (gpu->doorbell_at <= mali->model->now_ns) {
		gpu->doorbell_at = MODEL_NEVER;
		if (gpu->mcu_status == CSF_MCU_STATUS_ENABLED)
			csf_firmware_answer(gpu);
	}
}

static uint8_t *translate(void *context, uint64_t address, enum guest_access access)
{
	struct csf_gpu *gpu = context;

	return mali_translate(&gpu->mali, gpu->current->group->space, address, access,
			      &(uint32_t){ 0 });
}

static void *create(struct model *model)
{
	static const struct mali_scheduler front_end = { .reset = reset,
							 .read = read_register,
							 .write = write_register,
							 .next_event = next_event,
							 .handle_events = handle_events };
	struct csf_gpu *gpu = xcalloc(1, sizeof(*gpu));

	gpu->mali.model = model;
	gpu->mali.scheduler = &front_end;
	gpu->translator = (struct guest_translator){ .page = translate, .context = gpu };
	csf_executor_open(&gpu->executor, model->engine, model->sku, &model->options,
			  &model->counters);
	mali_control_reset(&gpu->mali);
	return gpu;
}

static void destroy(void *device)
{
	csf_executor_close(&((struct csf_gpu *)device)->executor);
	free(device);
}

const struct interface_model mali_csf_model = {
	.create = create,
	.destroy = destroy,
	.read = mali_read_register,
	.write = mali_write_register,
	.raised_lines = mali_raised_lines,
	.step = mali_step,
	.observe = csf_observe,
};
