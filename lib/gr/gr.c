/* The life of a struct gr, and questions about it. */
#include "internal.h"

/* Both structs start with a size, which is left alone. Only the part that both have is copied. */
static void copy_struct(void *target, const void *source, size_t callers_size, size_t our_size)
{
	size_t size = (size_t)gr_min(callers_size, our_size);

	if (size > sizeof(size_t))
		gr_copy((uint8_t *)target + sizeof(size_t),
			(const uint8_t *)source + sizeof(size_t), size - sizeof(size_t));
}

static void start(struct gr *gr, gr_backend_function *backend, const struct gr_options *options)
{
	gr_zero(gr, sizeof(*gr));
	gr_clear_fault(gr);
	backend(&gr->backend);
	if (options)
		copy_struct(&gr->options, options, options->struct_size, sizeof(*options));
}

enum gr_status gr_init(struct gr **gr, gr_backend_function *backend,
		       const struct gr_platform *platform, const struct gr_options *options)
{
	struct gr_platform copy;
	struct gr_allocation request;

	*gr = NULL;
	gr_zero(&copy, sizeof(copy));
	if (platform)
		copy_struct(&copy, platform, platform->struct_size, sizeof(copy));
	if (!backend || !copy.read || !copy.write || !copy.allocate || !copy.release ||
	    !copy.now_ns || (options && !options->struct_size))
		return GR_E_ARGUMENT;
	gr_zero(&request, sizeof(request));
	request.size = sizeof(**gr);
	request.alignment = sizeof(uint64_t);
	request.highest_bus_address = UINT64_MAX;
	request.flags = GR_ALLOCATE_CPU_ONLY;
	if (copy.allocate(copy.context, &request))
		return GR_E_NO_MEMORY;
	*gr = request.cpu;
	start(*gr, backend, options);
	gr_copy(&(*gr)->platform, &copy, sizeof(copy));
	return GR_OK;
}

enum gr_status gr_verify(gr_backend_function *backend, const void *container, size_t size,
			 const struct gr_options *options, struct gr_summary *summary,
			 struct gr_fault *fault)
{
	struct gr gr;

	if (!backend || (options && !options->struct_size))
		return GR_E_ARGUMENT;
	start(&gr, backend, options);
	gr.fault.status = gr_check_container(&gr, container, size);
	if (summary)
		gr_get_summary(&gr, summary);
	if (fault)
		gr_get_fault(&gr, fault);
	return gr.fault.status;
}

static enum gr_status load(struct gr *gr, const void *container, size_t size)
{
	GR_TRY(gr_check_container(gr, container, size));
	gr_zero(&gr->statistics, sizeof(gr->statistics));
	GR_TRY(gr->backend.identify(gr));
	gr->gpu_touched = true;
	GR_TRY(gr_reset(gr));
	return gr_allocate_memory(gr);
}

enum gr_status gr_load(struct gr *gr, const void *container, size_t size)
{
	if (gr->loaded)
		return gr->fault.status = GR_E_ARGUMENT;
	enum gr_status status = load(gr, container, size);

	gr->loaded = !status;
	if (status)
		gr_release_memory(gr);
	return gr->fault.status = status;
}

void gr_cleanup(struct gr *gr)
{
	if (!gr)
		return;
	/* Pages that a GPU may still be using are better lost than given to someone else. */
	if (gr->loaded && !gr_reset(gr))
		gr_release_memory(gr);
	gr->platform.release(gr->platform.context, gr, sizeof(*gr));
}

enum gr_status gr_get_port(struct gr *gr, uint32_t port, struct gr_port_info *info)
{
	struct gr_port found;

	if (!gr->loaded || gr_read_port(gr, port, &found))
		return GR_E_ARGUMENT;
	copy_struct(info, &found.info, info->struct_size, sizeof(*info));
	return GR_OK;
}

static enum gr_status bind(struct gr *gr, uint32_t index, const void *input, void *output,
			   size_t size, bool in)
{
	struct gr_port port;

	gr_clear_fault(gr);
	gr->fault.port = index;
	if (!gr->loaded || gr_read_port(gr, index, &port))
		return GR_E_ARGUMENT;
	struct gr_binding_slot *slot = &gr->bindings[index];
	bool allowed = in ? port.info.role != GR_ROLE_OUTPUT && port.info.binding != GR_BY_VALUE
			  : port.info.role == GR_ROLE_OUTPUT || port.info.role == GR_ROLE_STATE;

	if (!allowed)
		return GR_E_ARGUMENT;
	if (input || output) {
		/* Both of a port's buffers must have the size that is checked when data moves. */
		if (size != port.info.size || (slot->size && slot->size != size))
			return gr_fail_value(gr, GR_E_ARGUMENT, port.info.size, size);
		slot->size = size;
	}
	if (in)
		slot->input = input;
	else
		slot->output = output;
	return GR_OK;
}

enum gr_status gr_bind_input(struct gr *gr, uint32_t port, const void *data, size_t size)
{
	return gr->fault.status = bind(gr, port, data, NULL, size, true);
}

enum gr_status gr_bind_output(struct gr *gr, uint32_t port, void *data, size_t size)
{
	return gr->fault.status = bind(gr, port, NULL, data, size, false);
}

static bool same_name(const char *recorded, const char *wanted)
{
	for (unsigned i = 0; recorded && i <= GR_MAX_NAME && recorded[i] == wanted[i]; i++)
		if (!wanted[i])
			return true;
	return false;
}

uint32_t gr_find_port(struct gr *gr, const char *name)
{
	struct gr_port port;

	for (uint32_t i = 0; gr->loaded && i < gr->summary.ports; i++)
		if (!gr_read_port(gr, i, &port) && same_name(port.info.name, name))
			return i;
	return GR_NONE;
}

const char *gr_entry_name(struct gr *gr, uint32_t entry)
{
	struct gr_entry found;

	return gr->loaded && entry < gr->summary.entries && !gr_read_entry(gr, entry, &found)
		       ? found.name
		       : NULL;
}

uint32_t gr_find_entry(struct gr *gr, const char *name)
{
	for (uint32_t i = 0; i < gr->summary.entries; i++)
		if (same_name(gr_entry_name(gr, i), name))
			return i;
	return GR_NONE;
}

void gr_get_summary(const struct gr *gr, struct gr_summary *summary)
{
	copy_struct(summary, &gr->summary, summary->struct_size, sizeof(*summary));
}

void gr_get_statistics(const struct gr *gr, struct gr_statistics *statistics)
{
	copy_struct(statistics, &gr->statistics, statistics->struct_size, sizeof(*statistics));
}

void gr_get_fault(const struct gr *gr, struct gr_fault *fault)
{
	copy_struct(fault, &gr->fault, fault->struct_size, sizeof(*fault));
}
