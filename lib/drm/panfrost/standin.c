/*
 * Stands in for Linux's panfrost driver. Like it, this reaches the GPU only through registers,
 * page tables and interrupts, and chooses every address.
 */
#include <errno.h>
#include <inttypes.h>

#include "drm/panfrost/panfrost.h"
#include "gpu/memory.h"
#include "model/model.h"

#define FIRST_ADDRESS (UINT64_C(32) << 20)
#define END_ADDRESS (UINT64_C(4) << 30)
#define HUGE_PAGE_SIZE (UINT64_C(2) << 20)

/* In model time. A job gets longer than Linux's half second, to leave room for large layers. */
#define POLL_STEP_NS UINT64_C(1000)
#define POLL_TIMEOUT_NS UINT64_C(100000000)
#define JOB_TIMEOUT_NS UINT64_C(10000000000)

enum {
	SPACE = 0,
	FRAGMENT_SLOT = 0,
	HIGH_WORD = sizeof(uint32_t) /* from a _LO register to its _HI */
};

struct standin {
	struct drm_backend backend;
	struct model *model;
	struct panfrost_tables tables;
	drm_holes holes;
	bool running; /* powered, with the address space on */
};

static uint32_t get(struct standin *standin, uint32_t offset)
{
	return model_read(standin->model, 0, offset);
}

static void put(struct standin *standin, uint32_t offset, uint32_t value)
{
	model_write(standin->model, 0, offset, value);
}

static uint64_t get_pair(struct standin *standin, uint32_t low)
{
	return get(standin, low) | (uint64_t)get(standin, low + HIGH_WORD) << 32;
}

static void put_pair(struct standin *standin, uint32_t low, uint64_t value)
{
	put(standin, low, (uint32_t)value);
	put(standin, low + HIGH_WORD, (uint32_t)(value >> 32));
}

static bool poll_until(struct standin *standin, uint32_t offset, uint32_t mask, uint32_t value)
{
	uint64_t deadline = model_now_ns(standin->model) + POLL_TIMEOUT_NS;

	while ((get(standin, offset) & mask) != value) {
		if (model_now_ns(standin->model) > deadline)
			return false;
		model_wait(standin->model, 0, POLL_STEP_NS);
	}
	return true;
}

static bool command_mmu(struct standin *standin, uint32_t command)
{
	put(standin, MALI_AS_COMMAND(SPACE), command);
	return poll_until(standin, MALI_AS_STATUS(SPACE), MALI_AS_STATUS_ACTIVE, 0);
}

static bool flush_mmu(struct standin *standin, uint32_t command)
{
	put_pair(standin, MALI_AS_LOCKADDR_LO(SPACE), MALI_LOCK_EVERYTHING);
	return command_mmu(standin, MALI_AS_COMMAND_LOCK) && command_mmu(standin, command);
}

static bool reset(struct standin *standin)
{
	put(standin, MALI_GPU_IRQ_MASK, 0);
	put(standin, MALI_GPU_IRQ_CLEAR, MALI_GPU_IRQ_RESET_COMPLETED);
	put(standin, MALI_GPU_COMMAND, MALI_GPU_COMMAND_SOFT_RESET);
	if (!poll_until(standin, MALI_GPU_IRQ_RAWSTAT, MALI_GPU_IRQ_RESET_COMPLETED,
			MALI_GPU_IRQ_RESET_COMPLETED))
		return false;
	put(standin, MALI_GPU_IRQ_CLEAR, MALI_GPU_IRQ_ALL_FIELDS);
	put(standin, MALI_MMU_IRQ_CLEAR, MALI_MMU_IRQ_ALL_FIELDS);
	put(standin, MALI_MMU_IRQ_MASK, MALI_MMU_IRQ_ALL_FIELDS);
	put(standin, MALI_JOB_IRQ_CLEAR, MALI_JOB_IRQ_ALL_FIELDS);
	put(standin, MALI_JOB_IRQ_MASK, MALI_JOB_IRQ_ALL_FIELDS);
	return true;
}

static bool power_on(struct standin *standin, uint32_t present, uint32_t command, uint32_t ready)
{
	uint32_t units = get(standin, present);

	put(standin, command, units);
	return poll_until(standin, ready, UINT32_MAX, units);
}

static bool start(struct standin *standin)
{
	if (!reset(standin) ||
	    !power_on(standin, MALI_L2_PRESENT_LO, MALI_L2_PWRON_LO, MALI_L2_READY_LO) ||
	    !power_on(standin, MALI_SHADER_PRESENT_LO, MALI_SHADER_PWRON_LO,
		      MALI_SHADER_READY_LO) ||
	    !power_on(standin, MALI_TILER_PRESENT_LO, MALI_TILER_PWRON_LO, MALI_TILER_READY_LO) ||
	    !flush_mmu(standin, MALI_AS_COMMAND_FLUSH_MEM))
		return false;
	put_pair(standin, MALI_AS_TRANSTAB_LO(SPACE), panfrost_tables_base(&standin->tables));
	put_pair(standin, MALI_AS_MEMATTR_LO(SPACE), panfrost_tables_attributes());
	return command_mmu(standin, MALI_AS_COMMAND_UPDATE);
}

static uint32_t parameter_register(uint32_t parameter)
{
	static const uint32_t registers[PANFROST_PARAMETER_COUNT] = {
		[PANFROST_SHADER_PRESENT] = MALI_SHADER_PRESENT_LO,
		[PANFROST_TILER_PRESENT] = MALI_TILER_PRESENT_LO,
		[PANFROST_L2_PRESENT] = MALI_L2_PRESENT_LO,
		[PANFROST_STACK_PRESENT] = MALI_STACK_PRESENT_LO,
		[PANFROST_AS_PRESENT] = MALI_AS_PRESENT,
		[PANFROST_JS_PRESENT] = MALI_JS_PRESENT,
		[PANFROST_L2_FEATURES] = MALI_L2_FEATURES,
		[PANFROST_CORE_FEATURES] = MALI_CORE_FEATURES,
		[PANFROST_TILER_FEATURES] = MALI_TILER_FEATURES,
		[PANFROST_MEM_FEATURES] = MALI_MEM_FEATURES,
		[PANFROST_MMU_FEATURES] = MALI_MMU_FEATURES,
		[PANFROST_THREAD_FEATURES] = MALI_THREAD_FEATURES,
		[PANFROST_MAX_THREADS] = MALI_THREAD_MAX_THREADS,
		[PANFROST_MAX_WORKGROUP_SIZE] = MALI_THREAD_MAX_WORKGROUP_SIZE,
		[PANFROST_MAX_BARRIER_SIZE] = MALI_THREAD_MAX_BARRIER_SIZE,
		[PANFROST_COHERENCY_FEATURES] = MALI_COHERENCY_FEATURES,
		[PANFROST_THREAD_TLS_ALLOC] = MALI_THREAD_TLS_ALLOC,
		[PANFROST_AFBC_FEATURES] = MALI_AFBC_FEATURES,
	};

	if (parameter >= PANFROST_FIRST_TEXTURE_FEATURES &&
	    parameter < PANFROST_FIRST_SLOT_FEATURES)
		return MALI_TEXTURE_FEATURES(parameter - PANFROST_FIRST_TEXTURE_FEATURES);
	if (parameter >= PANFROST_FIRST_SLOT_FEATURES && parameter < PANFROST_CORE_GROUPS)
		return MALI_SLOT_FEATURES(parameter - PANFROST_FIRST_SLOT_FEATURES);
	return registers[parameter];
}

static int get_parameter(struct drm_backend *backend, uint32_t parameter, uint64_t *value)
{
	struct standin *standin = (struct standin *)backend;

	if (parameter >= PANFROST_PARAMETER_COUNT)
		return EINVAL;
	if (parameter == PANFROST_PRODUCT)
		*value = backend->gpu->driver_product;
	else if (parameter == PANFROST_REVISION)
		*value = get(standin, MALI_GPU_ID) & ~MALI_GPU_ID_PRODUCT;
	else if (parameter == PANFROST_CORE_GROUPS)
		*value = (uint64_t)__builtin_popcountll(get_pair(standin, MALI_L2_PRESENT_LO));
	else
		*value = get(standin, parameter_register(parameter));
	return 0;
}

/* Aligned to its size, a shader's buffer stays within the reach of the program counter. */
static uint64_t alignment_of(const struct drm_buffer *buffer)
{
	if (buffer->flags & DRM_BUFFER_EXECUTABLE)
		return buffer->size;
	return buffer->size >= HUGE_PAGE_SIZE ? HUGE_PAGE_SIZE : GPU_PAGE_SIZE;
}

static void tables_changed(struct standin *standin)
{
	standin->running = standin->running && flush_mmu(standin, MALI_AS_COMMAND_FLUSH_PT);
}

/* A heap gets only addresses: its pages would come with faults of the tiler, which is not modelled.
 */
static int create(struct drm_backend *backend, struct drm_object *object)
{
	struct standin *standin = (struct standin *)backend;
	struct drm_buffer *buffer = &object->buffer;

	if (!drm_holes_take(&standin->holes, buffer->size, alignment_of(buffer), &buffer->address))
		return ENOSPC;
	if (buffer->flags & DRM_BUFFER_HEAP)
		return 0;
	int error = drm_memory_create(object);

	if (error) {
		drm_holes_add(&standin->holes, buffer->address, buffer->size);
		return error;
	}
	panfrost_tables_map(&standin->tables, buffer);
	tables_changed(standin);
	return 0;
}

static void destroy(struct drm_backend *backend, struct drm_object *object)
{
	struct standin *standin = (struct standin *)backend;

	if (object->buffer.bytes) {
		panfrost_tables_unmap(&standin->tables, &object->buffer);
		tables_changed(standin);
	}
	drm_memory_destroy(object);
	drm_holes_add(&standin->holes, object->buffer.address, object->buffer.size);
}

static void start_job(struct standin *standin, unsigned slot, uint64_t head)
{
	put_pair(standin, MALI_JS_HEAD_NEXT_LO(slot), head);
	put_pair(standin, MALI_JS_AFFINITY_NEXT_LO(slot), standin->backend.cores);
	put(standin, MALI_JS_CONFIG_NEXT(slot), mali_family.job_flags | SPACE);
	put(standin, MALI_JS_FLUSH_ID_NEXT(slot), get(standin, MALI_LATEST_FLUSH));
	put(standin, MALI_JS_COMMAND_NEXT(slot), MALI_JS_COMMAND_START);
}

static bool finish_job(struct standin *standin, unsigned slot, struct diag *diag)
{
	unsigned lines = model_wait(standin->model, 1U << MALI_LINE_JOB | 1U << MALI_LINE_MMU,
				    JOB_TIMEOUT_NS);

	if (!lines)
		return diag_fail(diag, "it did not end; does a shader loop for ever?");
	if (lines & 1U << MALI_LINE_MMU)
		return diag_fail(diag, "%s at 0x%" PRIx64,
				 mali_exception_name(get(standin, MALI_AS_FAULTSTATUS(SPACE))),
				 get_pair(standin, MALI_AS_FAULTADDRESS_LO(SPACE)));
	uint32_t status = get(standin, MALI_JOB_IRQ_STATUS);

	put(standin, MALI_JOB_IRQ_CLEAR, status);
	return !(status & MALI_JOB_IRQ_FAILED) ||
	       diag_fail(diag, "%s", mali_exception_name(get(standin, MALI_JS_STATUS(slot))));
}

static bool run(struct drm_backend *backend, const struct drm_submission *submission,
		struct diag *diag)
{
	struct standin *standin = (struct standin *)backend;
	unsigned slot = submission->job.words[PANFROST_JOB_REQUIREMENTS] ? FRAGMENT_SLOT
									 : MALI_COMPUTE_SLOT;
	bool ok = standin->running || start(standin) || diag_fail(diag, "the GPU did not start");

	if (ok) {
		uint64_t started = model_now_ns(standin->model);

		start_job(standin, slot, submission->job.words[PANFROST_JOB_HEAD]);
		ok = finish_job(standin, slot, diag);
		backend->last_job_ns = model_now_ns(standin->model) - started;
	}
	const char *fault = model_take_fault(standin->model);

	if (fault && ok)
		ok = diag_fail(diag, "%s", fault);
	else if (fault)
		diag_set(diag, "%s: %s", diag->text, fault);
	/* A failed job must not go on while the program uses its buffers. */
	if (!ok)
		reset(standin);
	standin->running = ok;
	return ok;
}

static void close_standin(struct drm_backend *backend)
{
	struct standin *standin = (struct standin *)backend;

	model_free(standin->model);
	panfrost_tables_free(&standin->tables);
	ARRAY_FREE(standin->holes);
	free(standin);
}

struct drm_backend *panfrost_open_model(const struct gpu_sku *gpu, struct diag *diag)
{
	struct standin *standin = xcalloc(1, sizeof(*standin));
	struct drm_backend *backend = &standin->backend;

	(void)diag;
	*backend = (struct drm_backend){ .gpu = gpu,
					 .get_parameter = get_parameter,
					 .create = create,
					 .destroy = destroy,
					 .run = run,
					 .close = close_standin };
	panfrost_tables_start(&standin->tables);
	drm_holes_add(&standin->holes, FIRST_ADDRESS, END_ADDRESS - FIRST_ADDRESS);
	standin->model =
		model_new(gpu, &(struct model_bus){ drm_frames_page, &standin->tables.frames },
			  &(struct model_options){ 0 });
	backend->product = GPU_BITS(get(standin, MALI_GPU_ID), MALI_GPU_ID_PRODUCT);
	get_parameter(backend, PANFROST_SHADER_PRESENT, &backend->cores);
	return backend;
}
