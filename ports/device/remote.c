/* A network that a service replays. The service has copies of the bound buffers. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "gr-service.h"
#include "gr/base.h"
#include "ports/device/device.h"
#include "recording/file.h"

static enum gr_status fail(struct gr_network *network, const struct gr_service_fault *from)
{
	struct gr_request asked = { .operation = GR_SERVICE_GET_REASON };
	const struct gr_fault fault = { sizeof(fault),
					from->status,
					from->entry,
					from->action,
					from->port,
					from->reg,
					from->mask,
					from->offset,
					from->address,
					from->size,
					from->expected,
					from->actual,
					gr_service_call(network->service, &asked) ? GR_REASON_NONE
										  : asked.index };

	if (fault.status != GR_E_MEMORY_CAP)
		return network_fail(network, &fault, 0, NULL);
	return device_fail(
		fault.status, 0, network->name,
		"it needs %" PRIu64 " bytes, and the service has %" PRIu64
		" for it; only the service can allow more, as grserve does with --max-mem [%s]",
		fault.actual, fault.expected, gr_status_name(fault.status));
}

static enum gr_status fail_to_reach(const struct gr_network *network)
{
	int error = errno;

	return device_fail(GR_E_SYSTEM, error, remote_path(network->device), "no answer: %s",
			   strerror(error));
}

static enum gr_status call(struct gr_network *network, enum gr_operation operation, uint32_t index,
			   const void *data, uint64_t size)
{
	struct gr_request request = {
		.operation = operation, .index = index, .size = size, .data = (uintptr_t)data
	};
	int status = gr_service_call(network->service, &request);

	if (status < 0)
		return fail_to_reach(network);
	return status ? fail(network, &request.fault) : GR_OK;
}

static void decode_outline(void *context)
{
	struct gr_network *network = context;
	struct diag unused;

	if (elf_outline(network->name, &network->image.bytes, &network->outline, &unused))
		network->ports = xcalloc(network->outline.ports.count, sizeof(*network->ports));
}

static enum gr_status load(struct gr_network *network)
{
	const struct gr_network_options *options = &network->options;

	if (options->memory_cap || options->time_cap_ns || options->job_timeout_us ||
	    options->separate_jobs || options->retries || options->note_action)
		return device_fail(GR_E_ARGUMENT, 0, remote_path(network->device),
				   "a service sets its own limits and retries");
	network->service = gr_service_open(remote_path(network->device));
	enum gr_status status =
		network->service < 0 ? fail_to_reach(network)
				     : call(network, GR_SERVICE_LOAD, 0, network->image.bytes.items,
					    network->image.bytes.count);

	if (status)
		return status;
	if (!catch_out_of_memory(decode_outline, network) || !network->ports)
		return network_fail(network,
				    &(struct gr_fault){ .status = GR_E_NO_MEMORY,
							.entry = GR_NONE,
							.port = GR_NONE },
				    0, NULL);
	network->port_count = (uint32_t)network->outline.ports.count;
	network->entry_count = (uint32_t)network->outline.entries.count;
	return GR_OK;
}

static void unload(struct gr_network *network)
{
	if (network->service >= 0)
		close(network->service);
	recording_free(&network->outline);
	free(network->ports);
}

static uint32_t find_port(const struct gr_network *network, const char *name)
{
	const struct port *port = recording_find_port(&network->outline, name);

	return port ? (uint32_t)(port - network->outline.ports.items) : GR_NONE;
}

static const char *entry_name(const struct gr_network *network, uint32_t entry)
{
	return entry < network->entry_count ? network->outline.entries.items[entry].name : NULL;
}

static enum gr_status get_port(struct gr_network *network, uint32_t index,
			       struct gr_port_info *callers)
{
	const struct port *port = &network->outline.ports.items[index];
	struct gr_port_info info = { .name = port->name,
				     .role = port->role,
				     .binding = port->binding,
				     .type = port->type,
				     .rank = (uint32_t)port->rank,
				     .size = port_size(port),
				     .low = port->domain.low,
				     .high = port->domain.high,
				     .has_result = network->ports[index].has_result };

	memcpy(info.shape, port->shape, sizeof(info.shape));
	if (port->domain.is_limited)
		info.domain = GR_DOMAIN_LIMITED | (port->domain.allows_nan ? GR_DOMAIN_NAN : 0U);
	return gr_give_struct(callers, &info, sizeof(info)) ? GR_OK : GR_E_ARGUMENT;
}

static enum gr_status bind(struct gr_network *network, uint32_t index, void *data, size_t size,
			   bool in)
{
	const struct port *port = &network->outline.ports.items[index];
	struct remote_port *bound = &network->ports[index];

	if (!(in ? gr_takes_input(port->role, port->binding) : gr_gives_output(port->role)))
		return network_refuse(network, GR_REASON_PORT_ROLE, index);
	if (data && size != port_size(port))
		return network_fail(network,
				    &(struct gr_fault){ .status = GR_E_ARGUMENT,
							.reason = GR_REASON_BUFFER_SIZE,
							.entry = GR_NONE,
							.port = index,
							.expected = port_size(port),
							.actual = size },
				    0, NULL);
	if (!in) {
		bound->output = data;
		bound->has_result = false;
		return GR_OK;
	}
	bool was_bound = bound->input;

	bound->input = data;
	bound->is_sent = false;
	return was_bound && !data ? call(network, GR_SERVICE_DROP_INPUT, index, NULL, 0) : GR_OK;
}

static enum gr_status get_statistics(struct gr_network *network, struct gr_statistics *callers)
{
	struct gr_service_statistics counts = { 0 };
	enum gr_status status =
		call(network, GR_SERVICE_GET_STATISTICS, 0, &counts, sizeof(counts));

	if (status)
		return status;
	const struct gr_statistics statistics = { .jobs = counts.jobs,
						  .register_accesses = counts.register_accesses,
						  .delay_ns = counts.delay_ns,
						  .retries = counts.retries,
						  .preemptions = counts.preemptions };

	return gr_give_struct(callers, &statistics, sizeof(statistics)) ? GR_OK : GR_E_ARGUMENT;
}

/* Only the ports that the entry copies go back and forth, and any weights that are new. */
static enum gr_status send_ports(struct gr_network *network, const struct entry *entry)
{
	enum gr_status status = GR_OK;

	ARRAY_FOR_EACH(action, entry->actions) {
		if (action->opcode == GR_OP_COPY_IN)
			network->ports[action->port].is_due = true;
		if (action->opcode == GR_OP_COPY_OUT && !status &&
		    network->ports[action->port].output && !network->ports[action->port].is_kept) {
			status = call(network, GR_SERVICE_KEEP_OUTPUT, (uint32_t)action->port, NULL,
				      0);
			network->ports[action->port].is_kept = !status;
		}
	}
	for (uint32_t i = 0; i < network->port_count; i++) {
		struct remote_port *bound = &network->ports[i];

		if (!status && bound->input && (bound->is_due || !bound->is_sent)) {
			status = call(network, GR_SERVICE_SET_INPUT, i, bound->input,
				      port_size(&network->outline.ports.items[i]));
			bound->is_sent = !status;
		}
		bound->is_due = false;
	}
	return status;
}

static enum gr_status replay(struct gr_network *network, uint32_t index)
{
	const struct entry *entry = &network->outline.entries.items[index];
	enum gr_status status = send_ports(network, entry);

	if (!status)
		status = call(network, GR_SERVICE_REPLAY, index, NULL, 0);
	ARRAY_FOR_EACH(action, entry->actions) {
		if (status || action->opcode != GR_OP_COPY_OUT ||
		    !network->ports[action->port].output)
			continue;
		status = call(network, GR_SERVICE_GET_OUTPUT, (uint32_t)action->port,
			      network->ports[action->port].output,
			      port_size(&network->outline.ports.items[action->port]));
		network->ports[action->port].has_result = !status;
	}
	return status;
}

const struct network_calls remote_calls = { load,     unload, find_port,      entry_name,
					    get_port, bind,   get_statistics, replay };
