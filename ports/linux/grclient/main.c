/* grclient: has a service replay a container. The service alone judges it. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/file.h"
#include "cli/json.h"
#include "cli/tool.h"
#include "ports/linux/gr-service.h"
#include "ports/linux/grclient/options.h"
#include "recording/file.h"
#include "recording/tensor.h"
#include "recording/verify.h"

struct client {
	struct options options;
	const char *name;
	int service;
	byte_array container;
	struct recording recording;
	ARRAY(const struct entry *) order;
	struct output *outputs;
	struct diag diag;
};

static bool explain(struct client *client, const struct gr_service_fault *from)
{
	const struct gr_fault fault = { sizeof(fault), from->status, from->entry,    from->action,
					from->port,    from->reg,    from->mask,     from->offset,
					from->address, from->size,   from->expected, from->actual };

	if (!client->recording.sku &&
	    !recording_parse(client->name, &client->container, &client->recording, &client->diag))
		return diag_wrap(&client->diag, "%s: refused [%s]: ", client->options.service,
				 gr_status_name(fault.status));
	fault_explain(client->name, &client->recording, &fault, NULL, &client->diag);
	return diag_wrap(&client->diag, "%s: ", client->options.service);
}

static bool call(struct client *client, enum gr_operation operation, ptrdiff_t index, void *data,
		 uint64_t size)
{
	struct gr_request request = { .operation = operation,
				      .index = (uint32_t)index,
				      .size = size,
				      .data = (uintptr_t)data };
	int status = gr_service_call(client->service, &request);

	if (status < 0)
		return diag_fail(&client->diag, "%s: no answer: %s", client->options.service,
				 strerror(errno));
	return !status || explain(client, &request.fault);
}

static bool load(struct client *client)
{
	if (!file_read(client->options.container, RECORDING_MAX_FILE_SIZE, &client->container,
		       &client->diag))
		return false;
	client->service = gr_service_open(client->options.service);
	if (client->service < 0)
		return diag_fail(&client->diag, "%s: cannot open: %s%s", client->options.service,
				 strerror(errno),
				 errno == EACCES ? "" : "; load gpureplay.ko, or start grserve");
	return call(client, GR_SERVICE_LOAD, 0, client->container.items, client->container.count) &&
	       recording_parse(client->name, &client->container, &client->recording, &client->diag);
}

static bool choose_entries(struct client *client)
{
	ARRAY_FOR_EACH(entry, client->recording.entries)
		if (entry_is_init(entry) || !client->options.entries.count)
			ARRAY_PUSH(client->order, entry);
	ARRAY_FOR_EACH(name, client->options.entries) {
		const struct entry *entry = recording_find_entry(&client->recording, *name);

		if (!entry)
			return diag_fail(&client->diag, "%s: there is no entry '%s'", client->name,
					 *name);
		if (!entry_is_init(entry) || name != client->options.entries.items)
			ARRAY_PUSH(client->order, entry);
	}
	return true;
}

static const struct port *find_port(struct client *client, const char *name)
{
	const struct port *port = recording_find_port(&client->recording, name);

	if (!port)
		diag_set(&client->diag, "%s: there is no port '%s'", client->name, name);
	return port;
}

static bool takes_input(const struct port *port)
{
	return port->role != GR_ROLE_OUTPUT && port->binding != GR_BY_VALUE;
}

static bool supply(struct client *client, const struct port *port)
{
	const char *folder = client->options.input_folder, *path = NULL;
	byte_array data = { 0 };

	ARRAY_FOR_EACH(input, client->options.inputs)
		if (!strcmp(input->port, port->name))
			path = input->path;
	if (!takes_input(port))
		return !path || diag_fail(&client->diag, "%s: port '%s' takes no input",
					  client->name, port->name);
	bool ok = path ? tensor_read(path, port, &data, &client->diag)
		       : !folder || tensor_read_from_folder(folder, port, &data, &client->diag);

	ok = ok &&
	     (!data.items || call(client, GR_SERVICE_SET_INPUT,
				  port - client->recording.ports.items, data.items, data.count));
	ARRAY_FREE(data);
	return ok;
}

static bool supply_inputs(struct client *client)
{
	const char *folder = client->options.input_folder;

	if (folder && access(folder, X_OK))
		return diag_fail(&client->diag, "%s: cannot open: %s", folder, strerror(errno));
	ARRAY_FOR_EACH(input, client->options.inputs)
		if (!find_port(client, input->port))
			return false;
	ARRAY_FOR_EACH(port, client->recording.ports)
		if (!supply(client, port))
			return false;
	return true;
}

static bool is_produced(struct client *client, const struct port *port)
{
	ARRAY_FOR_EACH(entry, client->order)
		ARRAY_FOR_EACH(action, (*entry)->actions)
			if (action->opcode == GR_OP_COPY_OUT &&
			    &client->recording.ports.items[action->port] == port)
				return true;
	return diag_fail(&client->diag, "%s: port '%s': no entry of this run gives it out",
			 client->name, port->name);
}

static bool open_outputs(struct client *client)
{
	for (size_t i = 0; i < client->options.outputs.count; i++) {
		const struct named_file *file = &client->options.outputs.items[i];
		const struct port *port = find_port(client, file->port);

		if (!port || !is_produced(client, port) ||
		    !call(client, GR_SERVICE_KEEP_OUTPUT, port - client->recording.ports.items,
			  NULL, 0) ||
		    !output_open(&client->outputs[i], file->path, &client->diag))
			return false;
	}
	return true;
}

static bool replay(struct client *client)
{
	for (uint64_t round = 0; round < client->options.repeat; round++)
		ARRAY_FOR_EACH(entry, client->order)
			if ((!round || !entry_is_init(*entry)) &&
			    !call(client, GR_SERVICE_REPLAY,
				  *entry - client->recording.entries.items, NULL, 0))
				return false;
	return true;
}

static bool save_outputs(struct client *client)
{
	bool ok = true;

	for (size_t i = 0; ok && i < client->options.outputs.count; i++) {
		const struct named_file *file = &client->options.outputs.items[i];
		const struct port *port = find_port(client, file->port);
		uint8_t *data = xcalloc(port_size(port), 1);

		ok = call(client, GR_SERVICE_GET_OUTPUT, port - client->recording.ports.items, data,
			  port_size(port));
		if (ok)
			tensor_write(client->outputs[i].stream, file->path, port, data);
		ok = ok && output_flush(&client->outputs[i], &client->diag);
		free(data);
	}
	for (size_t i = 0; ok && i < client->options.outputs.count; i++)
		ok = output_commit(&client->outputs[i], &client->diag);
	return ok;
}

static bool print_statistics(struct client *client)
{
	struct gr_service_statistics counts;
	struct json json = { .stream = stdout };

	if (!call(client, GR_SERVICE_GET_STATISTICS, 0, &counts, sizeof(counts)))
		return false;
	json_begin_object(&json, NULL);
	json_number(&json, "jobs", counts.jobs);
	json_number(&json, "register_accesses", counts.register_accesses);
	json_number(&json, "delay_ns", counts.delay_ns);
	json_number(&json, "gpu_bytes", counts.gpu_bytes);
	json_number(&json, "retries", counts.retries);
	json_number(&json, "preemptions", counts.preemptions);
	json_end_object(&json);
	return true;
}

int main(int argc, char **argv)
{
	struct client client = { .service = -1 };

	options_parse(&client.options, argc, argv);
	client.name = file_display_name(client.options.container);
	client.outputs = xcalloc(client.options.outputs.count, sizeof(*client.outputs));
	bool ok = load(&client) && choose_entries(&client) && supply_inputs(&client) &&
		  open_outputs(&client) && replay(&client) && save_outputs(&client) &&
		  (!client.options.stats || print_statistics(&client));

	for (size_t i = 0; i < client.options.outputs.count; i++)
		output_discard(&client.outputs[i]);
	free(client.outputs);
	if (client.service >= 0)
		close(client.service);
	ARRAY_FREE(client.order);
	ARRAY_FREE(client.container);
	recording_free(&client.recording);
	options_free(&client.options);
	return tool_finish(ok, &client.diag);
}
