/* Verifying a container, and loading one in a single pass over its bytes. */
#include "gr/internal.h"

static gr_result verify(struct gr *gr, const struct gr_platform *platform,
			gr_backend_function *backend, const void *container, size_t size)
{
	if (!backend || (platform && !gr_take_struct(&gr->platform, sizeof(*platform), platform)))
		return GR_REASON_STRUCT;
	backend(&gr->backend);
	return gr_end_checksum(gr, gr_check_container(gr, container, size));
}

enum gr_status gr_verify_with(const struct gr_platform *platform, gr_backend_function *backend,
			      const void *container, size_t size, const struct gr_options *options,
			      struct gr_summary *summary, struct gr_fault *fault)
{
	struct gr gr;
	gr_result result = gr_prepare(&gr, options)
				   ? verify(&gr, platform, backend, container, size)
				   : GR_REASON_STRUCT;

	if (summary && gr_get_summary(&gr, summary))
		result = GR_REASON_STRUCT;
	gr_report(&gr, result);
	return fault && gr_get_fault(&gr, fault) ? GR_E_ARGUMENT : gr.fault.status;
}

enum gr_status gr_verify(gr_backend_function *backend, const void *container, size_t size,
			 const struct gr_options *options, struct gr_summary *summary,
			 struct gr_fault *fault)
{
	return gr_verify_with(NULL, backend, container, size, options, summary, fault);
}

static bool is_signed(const struct gr_platform *platform, const uint8_t *container, size_t size)
{
	size_t signed_size = size - GR_UNSIGNED_TAIL_SIZE;

	return size >= GR_UNSIGNED_TAIL_SIZE &&
	       !platform->check_signature(platform->context, container, signed_size,
					  container + signed_size);
}

/*
 * Carries out init's uploads, fills and copies, as far as its first job or port. Each stretch of an
 * upload goes into the checksum just before it is copied, so it comes from memory only once.
 */
static gr_result preload(struct gr *gr)
{
	struct gr_walk *walk = &gr->engine.walk;

	GR_TRY(gr_walk_begin(gr, walk, 0, false));
	while (gr_walk_has_next(walk)) {
		GR_TRY(gr_walk_next(gr, walk));
		if (walk->starts_job || gr_is_port_action(&walk->action))
			break;
		if (gr_is_memory_action(&walk->action))
			GR_TRY(gr_act_on_memory(gr, walk));
		gr->preloaded = walk->actions_read;
	}
	gr_clear_fault(gr);
	return GR_OK;
}

static gr_result take_container(struct gr *gr, const uint8_t *container, size_t size)
{
	GR_TRY(gr_check_container(gr, container, size));
	gr_zero(&gr->statistics, sizeof(gr->statistics));
	gr->preloaded = 0;
	if (!gr->platform.allocates_idle_memory || !gr_has_init(gr))
		return GR_OK;
	/* Identifying the GPU only reads it, but even that waits for the checksum where it can. */
	if (gr->backend.executor.learns_bus_width || gr->per_core.next < gr->per_core.end)
		GR_TRY(gr->backend.executor.identify(gr));
	GR_TRY(gr_allocate_all(gr));
	return preload(gr);
}

/* No byte of a stranger's file is parsed, and a damaged file changes nothing on the GPU. */
static gr_result load(struct gr *gr, const uint8_t *container, size_t size)
{
	if (gr->platform.check_signature && !is_signed(&gr->platform, container, size))
		return GR_E_SIGNATURE;
	GR_TRY(gr_end_checksum(gr, take_container(gr, container, size)));
	GR_TRY(gr->backend.executor.identify(gr));
	gr->gpu_touched = true;
	GR_TRY(gr_reset(gr));
	return gr->mappings ? GR_OK : gr_allocate_all(gr);
}

enum gr_status gr_load(struct gr *gr, const void *container, size_t size)
{
	gr_clear_fault(gr);
	if (gr->loaded)
		return gr_report(gr, GR_REASON_LOADED);
	gr_result result = load(gr, container, size);

	gr->loaded = !result;
	if (result)
		gr_release_all(gr);
	return gr_report(gr, result);
}
