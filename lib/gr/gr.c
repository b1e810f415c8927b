/* The life of a struct gr, and questions about it. */
#include "gr/internal.h"

static bool start(struct gr *gr, gr_backend_function *backend, const struct gr_options *options)
{
	if (!backend || (options && !options->struct_size))
		return false;
	gr_zero(gr, sizeof(*gr));
	gr_clear_fault(gr);
	backend(&gr->backend);
	if (options)
		gr_copy_struct(&gr->options, options, options->struct_size, sizeof(*options));
	return true;
}

enum gr_status gr_init(struct gr **gr, gr_backend_function *backend,
		       const struct gr_platform *platform, const struct gr_options *options)
{
	struct gr_mapping home;
	struct gr first;
	const struct gr_platform *copy = &first.platform;

	*gr = NULL;
	if (!platform || !start(&first, backend, options))
		return GR_E_ARGUMENT;
	gr_copy_struct(&first.platform, platform, platform->struct_size, sizeof(*platform));
	if (!copy->read || !copy->write || !copy->allocate || !copy->release || !copy->now_ns)
		return GR_E_ARGUMENT;
	home.size = sizeof(first);
	home.access = 0;
	GR_TRY(gr_allocate(&first, &home, GR_ALLOCATE_CPU_ONLY));
	*gr = (struct gr *)home.cpu;
	gr_copy(*gr, &first, sizeof(first));
	return GR_OK;
}

enum gr_status gr_verify(gr_backend_function *backend, const void *container, size_t size,
			 const struct gr_options *options, struct gr_summary *summary,
			 struct gr_fault *fault)
{
	struct gr gr;

	if (!start(&gr, backend, options))
		return GR_E_ARGUMENT;
	gr.fault.status = gr_check_container(&gr, container, size);
	if (summary)
		gr_get_summary(&gr, summary);
	if (fault)
		gr_get_fault(&gr, fault);
	return gr.fault.status;
}

static enum gr_status load(struct gr *gr, const uint8_t *container, size_t size)
{
	size_t signed_size = size - GR_UNSIGNED_TAIL_SIZE;

	/* First, so that no byte of a stranger's file is parsed. */
	gr_clear_fault(gr);
	if (gr->platform.check_signature &&
	    (signed_size > size ||
	     gr->platform.check_signature(gr->platform.context, container, signed_size,
					  container + signed_size)))
		return GR_E_SIGNATURE;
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
	gr_widen(&found, found.low, &found.info.low);
	gr_widen(&found, found.high, &found.info.high);
	found.info.has_result = gr->bindings[port].has_result;
	gr_copy_struct(info, &found.info, info->struct_size, sizeof(*info));
	return GR_OK;
}

static enum gr_status try_to_bind(struct gr *gr, uint32_t index, void *data, size_t size, bool in)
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
	if (data) {
		/* Both of a port's buffers must have the size that is checked when data moves. */
		if (size != port.info.size || (slot->size && slot->size != size))
			return gr_fail_value(gr, GR_E_ARGUMENT, port.info.size, size);
		slot->size = (uint32_t)size;
	}
	if (!in) {
		slot->output = data;
		slot->has_result = false;
		return GR_OK;
	}
	if (data != slot->input)
		slot->pending = data && port.info.role == GR_ROLE_WEIGHT && gr->init_only_copies;
	gr->has_pending |= slot->pending;
	slot->input = data;
	return GR_OK;
}

static enum gr_status bind(struct gr *gr, uint32_t index, void *data, size_t size, bool in)
{
	return gr->fault.status = try_to_bind(gr, index, data, size, in);
}

enum gr_status gr_bind_input(struct gr *gr, uint32_t port, const void *data, size_t size)
{
	return bind(gr, port, (void *)data, size, true);
}

enum gr_status gr_bind_output(struct gr *gr, uint32_t port, void *data, size_t size)
{
	return bind(gr, port, data, size, false);
}

static bool same_name(const char *recorded, const char *wanted)
{
	for (unsigned i = 0; recorded && i <= GR_MAX_NAME && recorded[i] == wanted[i]; i++)
		if (!wanted[i])
			return true;
	return false;
}

static uint32_t find(struct gr *gr, const char *name, enum gr_section section, uint32_t count)
{
	struct gr_reader reader;

	for (uint32_t i = 0; gr->loaded && i < count; i++)
		if (same_name(gr_open_record(gr, section, i, &reader), name))
			return i;
	return GR_NONE;
}

uint32_t gr_find_port(struct gr *gr, const char *name)
{
	return find(gr, name, GR_SECTION_PORTS, gr->summary.ports);
}

uint32_t gr_find_entry(struct gr *gr, const char *name)
{
	return find(gr, name, GR_SECTION_ENTRIES, gr->summary.entries);
}

const char *gr_entry_name(struct gr *gr, uint32_t entry)
{
	struct gr_reader reader;

	return gr->loaded && entry < gr->summary.entries
		       ? gr_open_record(gr, GR_SECTION_ENTRIES, entry, &reader)
		       : NULL;
}

void gr_get_summary(const struct gr *gr, struct gr_summary *summary)
{
	gr_copy_struct(summary, &gr->summary, summary->struct_size, sizeof(*summary));
}

void gr_get_statistics(const struct gr *gr, struct gr_statistics *statistics)
{
	gr_copy_struct(statistics, &gr->statistics, statistics->struct_size, sizeof(*statistics));
}

void gr_get_fault(const struct gr *gr, struct gr_fault *fault)
{
	gr_copy_struct(fault, &gr->fault, fault->struct_size, sizeof(*fault));
}
