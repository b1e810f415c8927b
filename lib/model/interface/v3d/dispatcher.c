/* The compute shader dispatcher: its queue of one, the life of a job, and its interrupt. */
#include "base/alloc.h"
#include "base/random.h"
#include "model/interface/v3d/gpu.h"

/* The traced job takes 13 us in all. */
enum {
	FASTEST_EDGE_NS = 1000,
	SLOWEST_EDGE_NS = 6000
};

void v3d_dispatcher_reset(struct v3d_gpu *gpu)
{
	gpu->dispatcher = (struct v3d_dispatcher){ .phase = V3D_IDLE };
}

static void enter_phase(struct v3d_gpu *gpu, enum v3d_phase phase, uint64_t from_ns)
{
	gpu->dispatcher.phase = phase;
	gpu->dispatcher.phase_ends_at =
		from_ns + model_duration(gpu->model, FASTEST_EDGE_NS, SLOWEST_EDGE_NS);
}

static void schedule(struct v3d_gpu *gpu)
{
	struct v3d_dispatcher *dispatcher = &gpu->dispatcher;

	if (!dispatcher->have_queued || dispatcher->phase != V3D_IDLE)
		return;
	dispatcher->have_queued = false;
	dispatcher->batches_left = dispatcher->queued[V3D_WORD_CFG4];
	model_begin_job(gpu->model, 0, gpu->model->now_ns);
	v3d_mmu_check_ready(gpu);
	/* The words are in registers, so the engine reads no memory, and cannot fail yet. */
	gpu->model->engine->start(gpu->qpus,
				  &(struct shader_job){ .descriptor = dispatcher->queued });
	dispatcher->executed_ns = 0;
	enter_phase(gpu, V3D_STARTING, gpu->model->now_ns);
	if (model_strikes(gpu->model, MODEL_HANG))
		dispatcher->phase = V3D_HUNG;
	/* The whole GPU is in one power domain. */
	if (model_strikes(gpu->model, MODEL_CORES_OFFLINE)) {
		model_note_fault(gpu->model, "the GPU lost its power as the job started");
		v3d_reset(gpu);
	}
}

bool v3d_dispatcher_read(struct v3d_gpu *gpu, uint32_t id, uint32_t *value)
{
	const struct v3d_dispatcher *dispatcher = &gpu->dispatcher;

	if (id == V3D_CSD_STATUS)
		*value = (dispatcher->have_queued ? V3D_CSD_STATUS_HAVE_QUEUED : 0) |
			 (dispatcher->phase == V3D_IDLE
				  ? 0
				  : V3D_CSD_STATUS_HAVE_CURRENT |
					    1U << V3D_CSD_STATUS_NUM_ACTIVE_SHIFT) |
			 (dispatcher->completed << V3D_CSD_STATUS_NUM_COMPLETED_SHIFT &
			  V3D_CSD_STATUS_NUM_COMPLETED);
	else if (id == V3D_CSD_CURRENT_CFG4)
		*value = dispatcher->batches_left;
	else
		return false;
	return true;
}

/* The other engines' registers take any value, but their jobs never end. */
static bool write_other_engine(struct v3d_gpu *gpu, uint32_t id)
{
	ARRAY_FOR_EACH(operation, v3d_interface.operations)
		if (operation->opaque && operation->start == id)
			model_note_fault(
				gpu->model,
				"the software GPU runs compute jobs only, and this is a %s job",
				operation->opaque);
	return (id >= V3D_TFU_ICFG && id <= V3D_TFU_COEF3) || id == V3D7_TFU_IOC ||
	       (id >= V3D_CLE_CT0QTS && id <= V3D_PTB_BPOS);
}

bool v3d_dispatcher_write(struct v3d_gpu *gpu, uint32_t id, uint32_t value)
{
	struct v3d_dispatcher *dispatcher = &gpu->dispatcher;
	size_t index = (id - V3D_CSD_QUEUED_CFG0) / sizeof(uint32_t);

	/* No source says what the eighth word does, unless it is 0. */
	if (id == V3D7_CSD_QUEUED_CFG7)
		return !value;
	if (index >= V3D_WORD_COUNT)
		return write_other_engine(gpu, id);
	if (dispatcher->have_queued) {
		v3d_misuse(gpu, "a job was submitted to a dispatcher whose queue was full");
		return true;
	}
	dispatcher->queued[(V3D_WORD_CFG0 + index) % V3D_WORD_COUNT] = value;
	dispatcher->have_queued = id == V3D_CSD_QUEUED_CFG0;
	schedule(gpu);
	return true;
}

static uint8_t *translate_for_qpus(void *context, uint64_t address, enum guest_access access)
{
	return v3d_cached_page(context, (uint32_t)address, access);
}

/* Work may get ahead of the clock, but a job is seen to end only at its own time. */
static void execute(struct v3d_gpu *gpu, uint64_t limit_ns)
{
	const struct shader_engine *engine = gpu->model->engine;
	const struct guest_translator translator = { .page = translate_for_qpus, .context = gpu };
	struct v3d_dispatcher *dispatcher = &gpu->dispatcher;
	uint64_t before_ns = dispatcher->executed_ns;
	uint64_t until_ns = before_ns + MIN(limit_ns - dispatcher->phase_ends_at, UINT64_MAX / 4);
	const struct guest_memory *memory = engine->attach(gpu->qpus, &translator);
	struct shader_progress progress = engine->run(gpu->qpus, until_ns + 1);

	dispatcher->executed_ns = MAX(before_ns, MIN(progress.worked_ns, until_ns));
	dispatcher->phase_ends_at += MAX(dispatcher->executed_ns - before_ns, 1);
	dispatcher->batches_left =
		(uint32_t)(progress.batches_left - v3d_batch_bias(gpu->model->sku));
	if (progress.state == JOB_RUNNING)
		return;
	if (progress.state != JOB_DONE)
		model_note_fault(gpu->model, "%s", memory->fault.cause.text);
	if (progress.state == JOB_MMU_FAULT)
		v3d_mmu_raise_fault(gpu, (uint32_t)memory->fault.address,
				    memory->fault.access == GUEST_WRITE);
	/*
	 * The chip turns a refused access to the scratch page, and the job may then end or hang.
	 * A driver must cope with both, so the seed chooses.
	 */
	if (progress.state == JOB_DONE ||
	    (progress.state == JOB_MMU_FAULT && random_next(&gpu->model->random) % 2))
		enter_phase(gpu, V3D_ENDING, dispatcher->phase_ends_at);
	else
		dispatcher->phase = V3D_HUNG;
}

static bool memory_is_held_up(const struct v3d_gpu *gpu)
{
	return gpu->wedged || gpu->gmp_config & V3D_GMP_CFG_STOP_REQ ||
	       gpu->caches.flush_at != MODEL_NEVER || v3d_mmu_next_event(gpu) != MODEL_NEVER;
}

uint64_t v3d_dispatcher_next_event(struct v3d_gpu *gpu, uint64_t limit_ns)
{
	struct v3d_dispatcher *dispatcher = &gpu->dispatcher;

	if (dispatcher->phase == V3D_EXECUTING) {
		if (memory_is_held_up(gpu))
			dispatcher->phase_ends_at = MAX(dispatcher->phase_ends_at, limit_ns);
		while (dispatcher->phase == V3D_EXECUTING && dispatcher->phase_ends_at < limit_ns)
			execute(gpu, limit_ns);
		return dispatcher->phase == V3D_EXECUTING ? MODEL_NEVER : dispatcher->phase_ends_at;
	}
	return dispatcher->phase == V3D_STARTING || dispatcher->phase == V3D_ENDING
		       ? dispatcher->phase_ends_at
		       : MODEL_NEVER;
}

void v3d_dispatcher_handle_events(struct v3d_gpu *gpu)
{
	struct v3d_dispatcher *dispatcher = &gpu->dispatcher;

	if (dispatcher->phase_ends_at > gpu->model->now_ns)
		return;
	if (dispatcher->phase == V3D_STARTING) {
		dispatcher->phase = V3D_EXECUTING;
	} else if (dispatcher->phase == V3D_ENDING) {
		dispatcher->phase = V3D_IDLE;
		dispatcher->completed++;
		gpu->interrupts[V3D_SOURCE_CORE].status |=
			v3d_version_of(gpu->model->sku)->job_done;
		schedule(gpu);
	}
}
