/* The commands of the L2T cache, of the TMUs' write combiners and of the slices' caches. */
#include "model/interface/v3d/gpu.h"

/* On silicon the combiners are empty 3 us after the command, and a clean takes 2 to 35 us. */
enum {
	FASTEST_COMBINER_NS = 100,
	SLOWEST_COMBINER_NS = 2000,
	FASTEST_FLUSH_NS = 4000,
	SLOWEST_FLUSH_NS = 30000
};

void v3d_caches_reset(struct v3d_gpu *gpu)
{
	gpu->caches = (struct v3d_caches){ .combiner_at = MODEL_NEVER, .flush_at = MODEL_NEVER };
	model_invalidate_caches(gpu->model);
}

bool v3d_caches_read(struct v3d_gpu *gpu, uint32_t id, uint32_t *value)
{
	const struct v3d_caches *caches = &gpu->caches;

	if (id == V3D_CTL_L2TCACTL)
		*value = caches->mode |
			 (caches->flush_at == MODEL_NEVER ? 0 : V3D_L2TCACTL_L2TFLS) |
			 (caches->combiner_at == MODEL_NEVER ? 0 : V3D_L2TCACTL_TMUWCF);
	else if (id == V3D_CTL_L2TFLSTA)
		*value = caches->first;
	else if (id == V3D_CTL_L2TFLEND)
		*value = caches->last;
	else
		return false;
	return true;
}

static void start_command(struct v3d_gpu *gpu, uint32_t command)
{
	struct v3d_caches *caches = &gpu->caches;

	if (caches->flush_at != MODEL_NEVER && caches->mode == V3D_L2TCACTL_FLM_CLEAN &&
	    command & V3D_L2TCACTL_L2TFLS)
		v3d_misuse(gpu, "a cache flush was started before a clean had finished");
	if (caches->flush_at == MODEL_NEVER || command & V3D_L2TCACTL_L2TFLS)
		caches->mode = command & (V3D_L2TCACTL_FLM_CLEAR | V3D_L2TCACTL_FLM_CLEAN);
	if (command & V3D_L2TCACTL_TMUWCF)
		caches->combiner_at =
			model_later(gpu->model, FASTEST_COMBINER_NS, SLOWEST_COMBINER_NS);
	if (!(command & V3D_L2TCACTL_L2TFLS))
		return;
	if (caches->first || caches->last != UINT32_MAX)
		v3d_misuse(gpu, "a cache flush was started with a range that is not all of memory");
	caches->flush_at = model_later(gpu->model, FASTEST_FLUSH_NS, SLOWEST_FLUSH_NS);
	caches->overtaken = caches->combining;
}

bool v3d_caches_write(struct v3d_gpu *gpu, uint32_t id, uint32_t value)
{
	if (id == V3D_CTL_L2TCACTL)
		start_command(gpu, value);
	else if (id == V3D_CTL_L2TFLSTA)
		gpu->caches.first = value;
	else if (id == V3D_CTL_L2TFLEND)
		gpu->caches.last = value;
	else if (id != V3D_CTL_SLCACTL)
		return false;
	else if ((value & V3D_SLCACTL_ALL_FIELDS) == V3D_SLCACTL_ALL_FIELDS)
		model_invalidate_cache(gpu->model, MODEL_CACHE_FRONT);
	return true;
}

uint64_t v3d_caches_next_event(const struct v3d_gpu *gpu)
{
	return MIN(gpu->caches.combiner_at, gpu->caches.flush_at);
}

void v3d_caches_handle_events(struct v3d_gpu *gpu)
{
	struct v3d_caches *caches = &gpu->caches;

	if (caches->combiner_at <= gpu->model->now_ns) {
		caches->combiner_at = MODEL_NEVER;
		caches->combining = false;
	}
	if (caches->flush_at > gpu->model->now_ns)
		return;
	caches->flush_at = MODEL_NEVER;
	if (caches->mode != V3D_L2TCACTL_FLM_CLEAR && !caches->overtaken)
		model_clean_cache(gpu->model);
	if (caches->mode != V3D_L2TCACTL_FLM_CLEAN && !caches->overtaken)
		model_invalidate_cache(gpu->model, MODEL_CACHE_DATA);
}

uint8_t *v3d_cached_page(struct v3d_gpu *gpu, uint32_t address, enum guest_access access)
{
	uint64_t physical;

	if (!v3d_translate(gpu, address, access == GUEST_WRITE, &physical))
		return NULL;
	if (access != GUEST_WRITE)
		return model_page_to_read(
			gpu->model, access == GUEST_READ ? MODEL_CACHE_DATA : MODEL_CACHE_FRONT,
			physical);
	gpu->caches.combining = true;
	return model_page_to_write(gpu->model, physical);
}
