/* Drives a model's registers as Linux's panfrost driver does. */
#include <errno.h>
#include <inttypes.h>

#include "drm/emulator/model_gpu.h"
#include "drm/emulator/panfrost/panfrost.h"
#include "gpu/memory.h"
#include "model/interface/mali-jm/driver_memory.h"

#define FIRST_ADDRESS (UINT64_C(32) << 20)
#define END_ADDRESS (UINT64_C(4) << 30)
#define HUGE_PAGE_SIZE (UINT64_C(2) << 20)

enum {
	SPACE = 0,
	HIGH_WORD = sizeof(uint32_t) /* A _HI register lies this far after its _LO. */
};

/* This is the format of Linux's io-pgtable "ARM_MALI_LPAE". */
static const struct {
	uint64_t root, attributes, read_only, writable, no_execute;
} formats[] = { MALI_FORMATS }, *const lpae = &formats[MALI_FORMAT_LPAE];

struct panfrost {
	struct drm_model_gpu modelled;
	struct mali_driver_memory tables;
	uint64_t root;
};

static struct panfrost *panfrost_of(struct drm_model_gpu *modelled)
{
	return (struct panfrost *)modelled;
}

static uint64_t read_pair(struct drm_model_gpu *modelled, uint32_t low)
{
	return drm_model_read(modelled, low) | (uint64_t)drm_model_read(modelled, low + HIGH_WORD)
						       << 32;
}

static void write_pair(struct drm_model_gpu *modelled, uint32_t low, uint64_t value)
{
	drm_model_write(modelled, low, (uint32_t)value);
	drm_model_write(modelled, low + HIGH_WORD, (uint32_t)(value >> 32));
}

static bool command_mmu(struct drm_model_gpu *modelled, uint32_t command)
{
	drm_model_write(modelled, MALI_AS_COMMAND(SPACE), command);
	return drm_model_poll(modelled, MALI_AS_STATUS(SPACE), MALI_AS_STATUS_ACTIVE, 0);
}

static bool flush_mmu(struct drm_model_gpu *modelled, uint32_t command)
{
	write_pair(modelled, MALI_AS_LOCKADDR_LO(SPACE), MALI_LOCK_EVERYTHING);
	return command_mmu(modelled, MALI_AS_COMMAND_LOCK) && command_mmu(modelled, command);
}

static bool reset(struct drm_model_gpu *modelled)
{
	drm_model_write(modelled, MALI_GPU_IRQ_MASK, 0);
	drm_model_write(modelled, MALI_GPU_IRQ_CLEAR, MALI_GPU_IRQ_RESET_COMPLETED);
	drm_model_write(modelled, MALI_GPU_COMMAND, MALI_GPU_COMMAND_SOFT_RESET);
	if (!drm_model_poll(modelled, MALI_GPU_IRQ_RAWSTAT, MALI_GPU_IRQ_RESET_COMPLETED,
			    MALI_GPU_IRQ_RESET_COMPLETED))
		return false;
	drm_model_write(modelled, MALI_GPU_IRQ_CLEAR, MALI_GPU_IRQ_ALL_FIELDS);
	drm_model_write(modelled, MALI_MMU_IRQ_CLEAR, MALI_MMU_IRQ_ALL_FIELDS);
	drm_model_write(modelled, MALI_MMU_IRQ_MASK, MALI_MMU_IRQ_ALL_FIELDS);
	drm_model_write(modelled, MALI_JOB_IRQ_CLEAR, MALI_JOB_IRQ_ALL_FIELDS);
	drm_model_write(modelled, MALI_JOB_IRQ_MASK, MALI_JOB_IRQ_ALL_FIELDS);
	return true;
}

static bool power_on(struct drm_model_gpu *modelled, uint32_t present, uint32_t command,
		     uint32_t ready)
{
	uint32_t units = drm_model_read(modelled, present);

	drm_model_write(modelled, command, units);
	return drm_model_poll(modelled, ready, UINT32_MAX, units);
}

static bool start(struct drm_model_gpu *modelled)
{
	if (!reset(modelled) ||
	    !power_on(modelled, MALI_L2_PRESENT_LO, MALI_L2_PWRON_LO, MALI_L2_READY_LO) ||
	    !power_on(modelled, MALI_SHADER_PRESENT_LO, MALI_SHADER_PWRON_LO,
		      MALI_SHADER_READY_LO) ||
	    !power_on(modelled, MALI_TILER_PRESENT_LO, MALI_TILER_PWRON_LO, MALI_TILER_READY_LO) ||
	    !flush_mmu(modelled, MALI_AS_COMMAND_FLUSH_MEM))
		return false;
	write_pair(modelled, MALI_AS_TRANSTAB_LO(SPACE), panfrost_of(modelled)->root | lpae->root);
	write_pair(modelled, MALI_AS_MEMATTR_LO(SPACE), lpae->attributes);
	return command_mmu(modelled, MALI_AS_COMMAND_UPDATE);
}

static uint32_t parameter_register(uint32_t parameter)
{
	static const uint32_t registers[PANFROST_LAST_PARAMETER + 1] = {
		[DRM_PANFROST_PARAM_SHADER_PRESENT] = MALI_SHADER_PRESENT_LO,
		[DRM_PANFROST_PARAM_TILER_PRESENT] = MALI_TILER_PRESENT_LO,
		[DRM_PANFROST_PARAM_L2_PRESENT] = MALI_L2_PRESENT_LO,
		[DRM_PANFROST_PARAM_STACK_PRESENT] = MALI_STACK_PRESENT_LO,
		[DRM_PANFROST_PARAM_AS_PRESENT] = MALI_AS_PRESENT,
		[DRM_PANFROST_PARAM_JS_PRESENT] = MALI_JS_PRESENT,
		[DRM_PANFROST_PARAM_L2_FEATURES] = MALI_L2_FEATURES,
		[DRM_PANFROST_PARAM_CORE_FEATURES] = MALI_CORE_FEATURES,
		[DRM_PANFROST_PARAM_TILER_FEATURES] = MALI_TILER_FEATURES,
		[DRM_PANFROST_PARAM_MEM_FEATURES] = MALI_MEM_FEATURES,
		[DRM_PANFROST_PARAM_MMU_FEATURES] = MALI_MMU_FEATURES,
		[DRM_PANFROST_PARAM_THREAD_FEATURES] = MALI_THREAD_FEATURES,
		[DRM_PANFROST_PARAM_MAX_THREADS] = MALI_THREAD_MAX_THREADS,
		[DRM_PANFROST_PARAM_THREAD_MAX_WORKGROUP_SZ] = MALI_THREAD_MAX_WORKGROUP_SIZE,
		[DRM_PANFROST_PARAM_THREAD_MAX_BARRIER_SZ] = MALI_THREAD_MAX_BARRIER_SIZE,
		[DRM_PANFROST_PARAM_COHERENCY_FEATURES] = MALI_COHERENCY_FEATURES,
		[DRM_PANFROST_PARAM_THREAD_TLS_ALLOC] = MALI_THREAD_TLS_ALLOC,
		[DRM_PANFROST_PARAM_AFBC_FEATURES] = MALI_AFBC_FEATURES,
	};

	if (parameter >= DRM_PANFROST_PARAM_TEXTURE_FEATURES0 &&
	    parameter < DRM_PANFROST_PARAM_JS_FEATURES0)
		return MALI_TEXTURE_FEATURES(parameter - DRM_PANFROST_PARAM_TEXTURE_FEATURES0);
	if (parameter >= DRM_PANFROST_PARAM_JS_FEATURES0 &&
	    parameter < DRM_PANFROST_PARAM_NR_CORE_GROUPS)
		return MALI_SLOT_FEATURES(parameter - DRM_PANFROST_PARAM_JS_FEATURES0);
	return registers[parameter];
}

static int get_parameter(struct drm_gpu *gpu, uint32_t parameter, uint64_t *value)
{
	struct drm_model_gpu *modelled = (struct drm_model_gpu *)gpu;

	if (parameter == DRM_PANFROST_PARAM_GPU_PROD_ID)
		*value = gpu->sku->driver_product;
	else if (parameter == DRM_PANFROST_PARAM_GPU_REVISION)
		*value = drm_model_read(modelled, MALI_GPU_ID) & ~MALI_GPU_ID_PRODUCT;
	else if (parameter == DRM_PANFROST_PARAM_NR_CORE_GROUPS)
		*value = (uint64_t)__builtin_popcountll(read_pair(modelled, MALI_L2_PRESENT_LO));
	else
		*value = drm_model_read(modelled, parameter_register(parameter));
	return 0;
}

/* Aligned to its size, a shader's buffer stays within the reach of the program counter. */
static uint64_t alignment_of(const struct drm_buffer *buffer)
{
	if (buffer->flags & DRM_BUFFER_EXECUTABLE)
		return buffer->size;
	return buffer->size >= HUGE_PAGE_SIZE ? HUGE_PAGE_SIZE : GPU_PAGE_SIZE;
}

static void set_entry(struct drm_model_gpu *modelled, uint64_t address, uint64_t entry)
{
	struct panfrost *panfrost = panfrost_of(modelled);

	mali_memory_set_entry(&panfrost->tables, panfrost->root, address, entry);
}

/* Linux lets the GPU write every buffer, even one that it may execute. */
static void map_page(struct drm_model_gpu *modelled, uint64_t address, uint64_t physical,
		     uint32_t flags)
{
	set_entry(modelled, address,
		  physical | lpae->writable |
			  (flags & DRM_BUFFER_EXECUTABLE ? 0 : lpae->no_execute));
}

static void unmap_page(struct drm_model_gpu *modelled, uint64_t address)
{
	set_entry(modelled, address, 0);
}

static bool flush_translations(struct drm_model_gpu *modelled)
{
	mali_memory_publish(&panfrost_of(modelled)->tables);
	return flush_mmu(modelled, MALI_AS_COMMAND_FLUSH_PT);
}

static void free_tables(struct drm_model_gpu *modelled)
{
	mali_memory_close(&panfrost_of(modelled)->tables);
}

static void start_job(struct drm_model_gpu *modelled, unsigned slot, uint64_t head)
{
	write_pair(modelled, MALI_JS_HEAD_NEXT_LO(slot), head);
	write_pair(modelled, MALI_JS_AFFINITY_NEXT_LO(slot), modelled->gpu.cores);
	drm_model_write(modelled, MALI_JS_CONFIG_NEXT(slot), MALI_USUAL_JOB_FLAGS | SPACE);
	drm_model_write(modelled, MALI_JS_FLUSH_ID_NEXT(slot),
			drm_model_read(modelled, MALI_LATEST_FLUSH));
	drm_model_write(modelled, MALI_JS_COMMAND_NEXT(slot), MALI_JS_COMMAND_START);
}

static bool finish_job(struct drm_model_gpu *modelled, unsigned slot, struct diag *diag)
{
	unsigned lines = drm_model_wait(modelled, 1U << MALI_LINE_JOB | 1U << MALI_LINE_MMU, diag);

	if (!lines)
		return false;
	if (lines & 1U << MALI_LINE_MMU)
		return diag_fail(
			diag, "%s at 0x%" PRIx64,
			mali_exception_name(drm_model_read(modelled, MALI_AS_FAULTSTATUS(SPACE))),
			read_pair(modelled, MALI_AS_FAULTADDRESS_LO(SPACE)));
	uint32_t status = drm_model_read(modelled, MALI_JOB_IRQ_STATUS);

	drm_model_write(modelled, MALI_JOB_IRQ_CLEAR, status);
	return !(status & MALI_JOB_IRQ_FAILED) ||
	       diag_fail(diag, "%s",
			 mali_exception_name(drm_model_read(modelled, MALI_JS_STATUS(slot))));
}

static bool run(struct drm_model_gpu *modelled, const struct drm_job *job, struct diag *diag)
{
	unsigned slot = (unsigned)job->words[MALI_WORD_SLOT];

	start_job(modelled, slot, job->words[MALI_WORD_HEAD]);
	return finish_job(modelled, slot, diag);
}

static const struct drm_model_steps steps = {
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

struct drm_gpu *panfrost_open_model(const struct gpu_sku *sku)
{
	struct panfrost *panfrost = xcalloc(1, sizeof(*panfrost));
	struct drm_model_gpu *modelled = &panfrost->modelled;

	if (!drm_model_open(modelled, &steps, sku))
		return NULL;
	mali_memory_open(&panfrost->tables, modelled->model);
	panfrost->root = mali_memory_add_page(&panfrost->tables);
	modelled->gpu.product =
		GPU_BITS(drm_model_read(modelled, MALI_GPU_ID), MALI_GPU_ID_PRODUCT);
	modelled->gpu.cores = drm_model_read(modelled, MALI_SHADER_PRESENT_LO);
	return &modelled->gpu;
}
