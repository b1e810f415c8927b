/* Stands in for Linux's panfrost driver. */
#include <errno.h>
#include <inttypes.h>

#include "drm/emulator/panfrost/panfrost.h"
#include "drm/emulator/model_gpu.h"
#include "gpu/memory.h"

#define FIRST_ADDRESS (UINT64_C(32) << 20)
#define END_ADDRESS (UINT64_C(4) << 30)
#define HUGE_PAGE_SIZE (UINT64_C(2) << 20)

enum {
	SPACE = 0,
	HIGH_WORD = sizeof(uint32_t) /* from a _LO register to its _HI */
};

struct panfrost {
	struct drm_standin standin;
	struct panfrost_tables tables;
};

static struct panfrost_tables *tables_of(struct drm_standin *standin)
{
	return &((struct panfrost *)standin)->tables;
}

static uint64_t get_pair(struct drm_standin *standin, uint32_t low)
{
	return drm_standin_get(standin, low) | (uint64_t)drm_standin_get(standin, low + HIGH_WORD)
						       << 32;
}

static void put_pair(struct drm_standin *standin, uint32_t low, uint64_t value)
{
	drm_standin_put(standin, low, (uint32_t)value);
	drm_standin_put(standin, low + HIGH_WORD, (uint32_t)(value >> 32));
}

static bool command_mmu(struct drm_standin *standin, uint32_t command)
{
	drm_standin_put(standin, MALI_AS_COMMAND(SPACE), command);
	return drm_standin_poll(standin, MALI_AS_STATUS(SPACE), MALI_AS_STATUS_ACTIVE, 0);
}

static bool flush_mmu(struct drm_standin *standin, uint32_t command)
{
	put_pair(standin, MALI_AS_LOCKADDR_LO(SPACE), MALI_LOCK_EVERYTHING);
	return command_mmu(standin, MALI_AS_COMMAND_LOCK) && command_mmu(standin, command);
}

static bool reset(struct drm_standin *standin)
{
	drm_standin_put(standin, MALI_GPU_IRQ_MASK, 0);
	drm_standin_put(standin, MALI_GPU_IRQ_CLEAR, MALI_GPU_IRQ_RESET_COMPLETED);
	drm_standin_put(standin, MALI_GPU_COMMAND, MALI_GPU_COMMAND_SOFT_RESET);
	if (!drm_standin_poll(standin, MALI_GPU_IRQ_RAWSTAT, MALI_GPU_IRQ_RESET_COMPLETED,
			      MALI_GPU_IRQ_RESET_COMPLETED))
		return false;
	drm_standin_put(standin, MALI_GPU_IRQ_CLEAR, MALI_GPU_IRQ_ALL_FIELDS);
	drm_standin_put(standin, MALI_MMU_IRQ_CLEAR, MALI_MMU_IRQ_ALL_FIELDS);
	drm_standin_put(standin, MALI_MMU_IRQ_MASK, MALI_MMU_IRQ_ALL_FIELDS);
	drm_standin_put(standin, MALI_JOB_IRQ_CLEAR, MALI_JOB_IRQ_ALL_FIELDS);
	drm_standin_put(standin, MALI_JOB_IRQ_MASK, MALI_JOB_IRQ_ALL_FIELDS);
	return true;
}

static bool power_on(struct drm_standin *standin, uint32_t present, uint32_t command,
		     uint32_t ready)
{
	uint32_t units = drm_standin_get(standin, present);

	drm_standin_put(standin, command, units);
	return drm_standin_poll(standin, ready, UINT32_MAX, units);
}

static bool start(struct drm_standin *standin)
{
	if (!reset(standin) ||
	    !power_on(standin, MALI_L2_PRESENT_LO, MALI_L2_PWRON_LO, MALI_L2_READY_LO) ||
	    !power_on(standin, MALI_SHADER_PRESENT_LO, MALI_SHADER_PWRON_LO,
		      MALI_SHADER_READY_LO) ||
	    !power_on(standin, MALI_TILER_PRESENT_LO, MALI_TILER_PWRON_LO, MALI_TILER_READY_LO) ||
	    !flush_mmu(standin, MALI_AS_COMMAND_FLUSH_MEM))
		return false;
	put_pair(standin, MALI_AS_TRANSTAB_LO(SPACE), panfrost_tables_base(tables_of(standin)));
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
	struct drm_standin *standin = (struct drm_standin *)backend;

	if (parameter >= PANFROST_PARAMETER_COUNT)
		return EINVAL;
	if (parameter == PANFROST_PRODUCT)
		*value = backend->gpu->driver_product;
	else if (parameter == PANFROST_REVISION)
		*value = drm_standin_get(standin, MALI_GPU_ID) & ~MALI_GPU_ID_PRODUCT;
	else if (parameter == PANFROST_CORE_GROUPS)
		*value = (uint64_t)__builtin_popcountll(get_pair(standin, MALI_L2_PRESENT_LO));
	else
		*value = drm_standin_get(standin, parameter_register(parameter));
	return 0;
}

/* Aligned to its size, a shader's buffer stays within the reach of the program counter. */
static uint64_t alignment_of(const struct drm_buffer *buffer)
{
	if (buffer->flags & DRM_BUFFER_EXECUTABLE)
		return buffer->size;
	return buffer->size >= HUGE_PAGE_SIZE ? HUGE_PAGE_SIZE : GPU_PAGE_SIZE;
}

static void map_page(struct drm_standin *standin, uint64_t address, uint64_t physical,
		     uint32_t flags)
{
	panfrost_tables_map(tables_of(standin), address, physical, flags & DRM_BUFFER_EXECUTABLE);
}

static void unmap_page(struct drm_standin *standin, uint64_t address)
{
	panfrost_tables_unmap(tables_of(standin), address);
}

static bool flush_translations(struct drm_standin *standin)
{
	return flush_mmu(standin, MALI_AS_COMMAND_FLUSH_PT);
}

static void free_tables(struct drm_standin *standin)
{
	panfrost_tables_free(tables_of(standin));
}

static void start_job(struct drm_standin *standin, unsigned slot, uint64_t head)
{
	put_pair(standin, MALI_JS_HEAD_NEXT_LO(slot), head);
	put_pair(standin, MALI_JS_AFFINITY_NEXT_LO(slot), standin->backend.cores);
	drm_standin_put(standin, MALI_JS_CONFIG_NEXT(slot), mali_family.job_flags | SPACE);
	drm_standin_put(standin, MALI_JS_FLUSH_ID_NEXT(slot),
			drm_standin_get(standin, MALI_LATEST_FLUSH));
	drm_standin_put(standin, MALI_JS_COMMAND_NEXT(slot), MALI_JS_COMMAND_START);
}

static bool finish_job(struct drm_standin *standin, unsigned slot, struct diag *diag)
{
	unsigned lines = drm_standin_wait(standin, 1U << MALI_LINE_JOB | 1U << MALI_LINE_MMU, diag);

	if (!lines)
		return false;
	if (lines & 1U << MALI_LINE_MMU)
		return diag_fail(
			diag, "%s at 0x%" PRIx64,
			mali_exception_name(drm_standin_get(standin, MALI_AS_FAULTSTATUS(SPACE))),
			get_pair(standin, MALI_AS_FAULTADDRESS_LO(SPACE)));
	uint32_t status = drm_standin_get(standin, MALI_JOB_IRQ_STATUS);

	drm_standin_put(standin, MALI_JOB_IRQ_CLEAR, status);
	return !(status & MALI_JOB_IRQ_FAILED) ||
	       diag_fail(diag, "%s",
			 mali_exception_name(drm_standin_get(standin, MALI_JS_STATUS(slot))));
}

static bool run(struct drm_standin *standin, const struct drm_job *job, struct diag *diag)
{
	unsigned slot =
		job->words[PANFROST_JOB_REQUIREMENTS] ? PANFROST_FRAGMENT_SLOT : MALI_COMPUTE_SLOT;

	start_job(standin, slot, job->words[PANFROST_JOB_HEAD]);
	return finish_job(standin, slot, diag);
}

static const struct drm_standin_steps steps = {
	.first_address = FIRST_ADDRESS,
	.end_address = END_ADDRESS,
	.get_parameter = get_parameter,
	.alignment = alignment_of,
	.map_page = map_page,
	.unmap_page = unmap_page,
	.flush_translations = flush_translations,
	.start = start,
	.reset = reset,
	.run = run,
	.free_tables = free_tables,
};

struct drm_backend *panfrost_open_model(const struct gpu_sku *gpu)
{
	struct panfrost *panfrost = xcalloc(1, sizeof(*panfrost));
	struct drm_standin *standin = &panfrost->standin;

	panfrost_tables_start(&panfrost->tables, &standin->frames);
	drm_standin_open(standin, &steps, gpu);
	standin->backend.product =
		GPU_BITS(drm_standin_get(standin, MALI_GPU_ID), MALI_GPU_ID_PRODUCT);
	standin->backend.cores = drm_standin_get(standin, MALI_SHADER_PRESENT_LO);
	return &standin->backend;
}
