/* Sync ranges to ports. They list the weights, then the input, then the output. */
#include <inttypes.h>

#include "src/grrec-capture/import/common.h"
#include "src/grrec-capture/import/kbase/files.h"

static struct port default_port(const struct kbase_trace *trace, size_t index)
{
	size_t from_end = trace->syncs.count - index;

	return (struct port){ .name = xasprintf("sync%02zu", index),
			      .role = from_end == 1   ? GR_ROLE_OUTPUT
				      : from_end == 2 ? GR_ROLE_INPUT
						      : GR_ROLE_WEIGHT,
			      .rank = 1,
			      .shape = { trace->syncs.items[index].size },
			      .address = trace->syncs.items[index].address };
}

static bool describe(struct port *port, const struct manifest_port *wanted, struct diag *diag)
{
	struct port described = wanted->port;
	uint64_t size = port_size(port);

	described.address = port->address;
	described.role = wanted->has_role ? described.role : port->role;
	if (!wanted->has_type && !wanted->has_shape)
		described.type = described.stored_type = GR_TYPE_BYTES;
	if (!wanted->has_shape) {
		described.rank = 1;
		described.shape[0] = size / type_size(described.stored_type);
	}
	if (!port_elements(&described) || port_span(&described) > size)
		return diag_fail(diag,
				 "port '%s' spans %" PRIu64 " bytes, but %s has %" PRIu64
				 "; correct its type, shape or strides",
				 described.name, port_span(&described), port->name, size);
	described.name = xstrdup(described.name);
	free(port->name);
	*port = described;
	return true;
}

static struct port *find_port(const struct recording *recording, const struct manifest_port *wanted)
{
	if (!wanted->has_sync)
		return recording_find_port(recording, wanted->port.name);
	return wanted->sync < recording->ports.count ? &recording->ports.items[wanted->sync] : NULL;
}

static bool apply(const struct kbase_trace *trace, const struct manifest_port *wanted,
		  struct recording *recording, struct diag *diag)
{
	struct port *port = find_port(recording, wanted);
	struct ranges dumped = trace->dumped;

	if (!port)
		return diag_fail(
			diag, "port '%s' needs 'sync:' with the number of its range, from 0 to %zu",
			wanted->port.name, recording->ports.count - 1);
	return import_check_value(&wanted->port,
				  ranges_cover(&dumped, port->address, port_size(port)), diag) &&
	       describe(port, wanted, diag);
}

bool kbase_add_ports(const struct kbase_trace *trace, const struct manifest *manifest,
		     struct recording *recording, struct diag *diag)
{
	if (trace->syncs.count < 2)
		return diag_fail(diag,
				 "%s: byte 0: %zu ranges, where an input and an output need two; "
				 "record a whole inference",
				 trace->paths[KBASE_FILE_SYNC], trace->syncs.count);
	for (size_t i = 0; i < trace->syncs.count; i++)
		ARRAY_PUSH(recording->ports, default_port(trace, i));
	if (!manifest)
		return true;
	ARRAY_FOR_EACH(wanted, manifest->ports)
		if (!apply(trace, wanted, recording, diag))
			return diag_wrap(diag, "%s:%u: ", manifest->name, wanted->line);
	return recording_check(recording, diag) || diag_wrap(diag, "%s: ", manifest->name);
}
