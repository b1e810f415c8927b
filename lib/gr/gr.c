/* The life of a struct gr. */
#include "gr/internal.h"

bool gr_prepare(struct gr *gr, const struct gr_options *options)
{
	gr_zero(gr, sizeof(*gr));
	gr_clear_fault(gr);
	return !options || gr_take_struct(&gr->options, sizeof(*options), options);
}

gr_result gr_create(struct gr **gr, size_t size, const struct gr_backend *backend,
		    const struct gr_platform *platform, const struct gr_options *options)
{
	struct gr first;

	if (!gr_prepare(&first, options) || !platform->allocate || !platform->now_ns ||
	    (!platform->release && !platform->release_allocation))
		return GR_E_ARGUMENT;
	gr_copy(&first.backend, backend, sizeof(*backend));
	gr_copy(&first.platform, platform, sizeof(*platform));
	GR_TRY(gr_allocate(&first, &first.self, size, GR_ALLOCATE_CPU_ONLY, GR_ACCESS_READ));
	*gr = (struct gr *)first.self.cpu;
	gr_copy(*gr, &first, sizeof(first));
	return GR_OK;
}

enum gr_status gr_init(struct gr **gr, gr_backend_function *backend,
		       const struct gr_platform *platform, const struct gr_options *options)
{
	struct gr_platform callbacks;
	struct gr_backend chosen;

	*gr = NULL;
	if (!backend || !gr_take_struct(&callbacks, sizeof(callbacks), platform) ||
	    !callbacks.read || !callbacks.write)
		return GR_E_ARGUMENT;
	gr_zero(&chosen, sizeof(chosen));
	backend(&chosen);
	return gr_status_of(gr_create(gr, sizeof(**gr), &chosen, &callbacks, options));
}

/* Pages that a GPU may still be using are better lost than given to someone else. */
static gr_result reset_and_release(struct gr *gr)
{
	if (!gr->loaded)
		return GR_REASON_NOT_LOADED;
	GR_TRY(gr_reset(gr));
	gr_release_all(gr);
	return GR_OK;
}

enum gr_status gr_unload(struct gr *gr)
{
	const size_t kept = offsetof(struct gr, summary);

	gr_clear_fault(gr);
	gr_result result = reset_and_release(gr);

	if (!result)
		gr_zero((uint8_t *)gr + kept, sizeof(*gr) - kept);
	return gr_report(gr, result);
}

void gr_cleanup(struct gr *gr)
{
	if (!gr)
		return;
	reset_and_release(gr);
	gr_release(gr, &gr->self);
}

enum gr_status gr_read_memory(struct gr *gr, uint64_t address, void *data, size_t size)
{
	gr_result result = gr_begin_call(gr);

	if (!result)
		result = gr_check_mapped(gr, address, size, GR_E_DATA_UNMAPPED);
	if (!result) {
		gr_settle_ports(gr, false);
		gr_move(gr, GR_FROM_GPU, address, data, size);
	}
	return gr_report(gr, result);
}
