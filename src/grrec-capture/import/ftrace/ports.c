/* A v3d trace does not say where inputs and outputs lie, so a manifest does. */
#include <inttypes.h>

#include "base/bytes.h"
#include "src/grrec-capture/import/ftrace/files.h"

/* The recorder keeps track of no more buffers. */
enum {
	MOST_DEFAULT_PORTS = 512
};

/* Whatever the results are, they are in the buffers that the last job could see. */
static void add_default_ports(const struct ftrace *trace, struct recording *recording,
			      ftrace_indices *buffers)
{
	for (size_t i = 0; i < trace->buffers.count && buffers->count < MOST_DEFAULT_PORTS; i++) {
		const struct ftrace_buffer *buffer = &trace->buffers.items[i];

		if (buffer->first_job == buffer->end_job || buffer->end_job < trace->job_count ||
		    buffer->size > GR_MAX_PORT_SIZE)
			continue;
		ARRAY_PUSH(recording->ports,
			   (struct port){ .name = xasprintf("buffer%02zu", buffers->count),
					  .role = GR_ROLE_OUTPUT,
					  .rank = 1,
					  .shape = { buffer->size },
					  .address = buffer->address });
		ARRAY_PUSH(*buffers, i);
	}
}

/* Of the buffers that had its address in turn: the last for an output, else the first. */
static size_t find_buffer(const struct ftrace *trace, const struct port *port)
{
	size_t found = SIZE_MAX;

	ARRAY_FOR_EACH(buffer, trace->buffers)
		if (buffer->first_job < buffer->end_job && port->address >= buffer->address &&
		    range_within(port->address - buffer->address, port_span(port), buffer->size) &&
		    (found == SIZE_MAX || port->role == GR_ROLE_OUTPUT))
			found = (size_t)(buffer - trace->buffers.items);
	return found;
}

static bool add_port(const struct ftrace *trace, const struct manifest_port *wanted,
		     struct recording *recording, ftrace_indices *buffers, struct diag *diag)
{
	struct port port = wanted->port;

	if (!wanted->has_address || !wanted->has_shape)
		return diag_fail(diag, "port '%s' needs its 'address' on the GPU and its 'shape'",
				 port.name);
	port.address = wanted->address;
	size_t buffer = find_buffer(trace, &port);

	if (buffer == SIZE_MAX)
		return diag_fail(diag,
				 "port '%s': no buffer of any job holds %" PRIu64
				 " bytes at 0x%" PRIx64 "; correct its address or shape",
				 port.name, port_span(&port), port.address);
	port.name = xstrdup(port.name);
	ARRAY_PUSH(recording->ports, port);
	ARRAY_PUSH(*buffers, buffer);
	return true;
}

bool ftrace_add_ports(const struct ftrace *trace, const struct manifest *manifest,
		      struct recording *recording, ftrace_indices *buffers, struct diag *diag)
{
	if (!manifest || !manifest->ports.count) {
		add_default_ports(trace, recording, buffers);
		return true;
	}
	ARRAY_FOR_EACH(wanted, manifest->ports)
		if (!add_port(trace, wanted, recording, buffers, diag))
			return diag_wrap(diag, "%s:%u: ", manifest->name, wanted->line);
	return true;
}
