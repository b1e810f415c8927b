/* What each of a Mali's flushes promises, by the register maps of kbase and panfrost. */
#include "model/interface/mali-jm/gpu.h"

void mali_flush_caches(struct mali_gpu *gpu, uint32_t mode)
{
	if (mode == MALI_FLUSH_MODE_CLEAN || mode == MALI_FLUSH_MODE_CLEAN_INVALIDATE)
		model_clean_cache(gpu->model);
	if (mode == MALI_FLUSH_MODE_CLEAN_INVALIDATE)
		model_invalidate_caches(gpu->model);
}

/* FLUSH_PT leaves out the cores' own caches, so it promises nothing about data. */
void mali_flush_for_mmu(struct mali_gpu *gpu, uint32_t command)
{
	if (command == MALI_AS_COMMAND_FLUSH_MEM)
		mali_flush_caches(gpu, MALI_FLUSH_MODE_CLEAN_INVALIDATE);
	else if (command == MALI_AS_COMMAND_FLUSH_PT)
		model_invalidate_cache(gpu->model, MODEL_CACHE_TABLES);
}

/* With flush reduction, any flush since the driver read LATEST_FLUSH stands in for this one. */
void mali_flush_before_chain(struct mali_gpu *gpu, const struct mali_submission *job)
{
	if (!(job->config & MALI_JS_CONFIG_FLUSH_REDUCTION) ||
	    job->flush_id == gpu->control.flush_id)
		mali_flush_caches(gpu, GPU_BITS(job->config, MALI_JS_CONFIG_START_FLUSH));
}

void mali_flush_for_job(void *device, bool clean, bool invalidate)
{
	struct mali_gpu *gpu = device;

	if (clean)
		model_clean_cache(gpu->model);
	if (invalidate)
		model_invalidate_caches(gpu->model);
}
