/* grclient: has a service replay a container. The service alone judges it. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/json.h"
#include "cli/tool.h"
#include "ports/linux/gr-service.h"
#include "recording/file.h"
#include "recording/verify.h"
#include "src/grrun/files.h"
#include "src/grrun/order.h"

struct client {
	struct options options;
	const char *name, *path;
	int service;
	byte_array container;
	struct recording recording;
	struct entry_order order;
	struct port_files files;
	struct diag diag;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct client *client = state->input;
	const struct gr_options *limits = &client->options.player.runtime;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &client->options;
	else if (key == ARGP_KEY_END && (limits->memory_cap || limits->job_timeout_us))
		tool_usage_error(
			state, "the service sets the limits; drop --max-gpu-mem and --job-timeout");
	else if (key == ARGP_KEY_END)
		options_check_paths(&client->options, state, NULL);
	else if (key == 's')
		client->path = text;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static bool explain(struct client *client, const struct gr_service_fault *from)
{
	const struct gr_fault fault = { sizeof(fault), from->status, from->entry,    from->action,
					from->port,    from->reg,    from->mask,     from->offset,
					from->address, from->size,   from->expected, from->actual };

	if (!client->recording.sku &&
	    !recording_parse(client->name, &client->container, &client->recording, &client->diag))
		return diag_wrap(&client->diag, "%s: refused [%s]: ", client->path,
				 gr_status_name(fault.status));
	fault_explain(client->name, &client->recording, &fault, NULL, &client->diag);
	return diag_wrap(&client->diag, "%s: ", client->path);
}

static bool call(struct client *client, enum gr_operation operation, uint32_t index, void *data,
		 uint64_t size)
{
	struct gr_request request = {
		.operation = operation, .index = index, .size = size, .data = (uintptr_t)data
	};
	int status = gr_service_call(client->service, &request);

	if (status < 0)
		return diag_fail(&client->diag, "%s: no answer: %s", client->path, strerror(errno));
	return !status || explain(client, &request.fault);
}

static bool load(struct client *client)
{
	if (!file_read(client->options.container, RECORDING_MAX_FILE_SIZE, &client->container,
		       &client->diag))
		return false;
	client->service = gr_service_open(client->path);
	if (client->service < 0)
		return diag_fail(&client->diag, "%s: cannot open: %s%s", client->path,
				 strerror(errno),
				 errno == EACCES ? "" : "; load gpureplay.ko, or start grserve");
	return call(client, GR_SERVICE_LOAD, 0, client->container.items, client->container.count) &&
	       recording_parse(client->name, &client->container, &client->recording, &client->diag);
}

static bool bind_ports(struct client *client)
{
	const struct port_files *files = &client->files;

	for (uint32_t i = 0; i < client->recording.ports.count; i++)
		if ((files->inputs[i].items &&
		     !call(client, GR_SERVICE_SET_INPUT, i, files->inputs[i].items,
			   files->inputs[i].count)) ||
		    (files->results[i] && !call(client, GR_SERVICE_KEEP_OUTPUT, i, NULL, 0)))
			return false;
	return true;
}

static bool replay(void *client, uint32_t entry)
{
	return call(client, GR_SERVICE_REPLAY, entry, NULL, 0);
}

static bool fetch_outputs(struct client *client)
{
	for (uint32_t i = 0; i < client->recording.ports.count; i++)
		if (client->files.results[i] &&
		    !call(client, GR_SERVICE_GET_OUTPUT, i, client->files.results[i],
			  port_size(&client->recording.ports.items[i])))
			return false;
	return true;
}

static bool replay_with_files(struct client *client)
{
	const struct options *options = &client->options;

	return entry_order_choose(&client->order, client->name, &client->recording,
				  options->entries.items, options->entries.count, &client->diag) &&
	       port_files_open(&client->files, options, &client->recording, NULL,
			       client->order.chosen, &client->diag) &&
	       bind_ports(client) &&
	       entry_order_run(&client->order, &client->recording, options->repeat, replay,
			       client) &&
	       fetch_outputs(client) && port_files_save(&client->files, &client->diag);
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
	static const struct argp_option option_table[] = {
		{ "service", 's', "PATH", 0,
		  "The device or socket (default: " GR_SERVICE_DEVICE
		  " if it exists, or " GR_SERVICE_SOCKET ")",
		  0 },
		{ 0 },
	};
	static const struct argp_child children[] = { { .argp = &replay_argp }, { 0 } };
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.children = children,
		.args_doc = "CONTAINER",
		.doc = "Have the gpureplay kernel module, or grserve, replay a container."
	};
	struct client client = { .service = -1,
				 .path = access(GR_SERVICE_DEVICE, F_OK) ? GR_SERVICE_SOCKET
									 : GR_SERVICE_DEVICE };

	tool_start("grclient", &argp, argc, argv, &client);
	client.name = file_display_name(client.options.container);
	bool ok = load(&client) && replay_with_files(&client) &&
		  (!client.options.stats || print_statistics(&client));

	port_files_free(&client.files);
	if (client.service >= 0)
		close(client.service);
	entry_order_free(&client.order);
	ARRAY_FREE(client.container);
	recording_free(&client.recording);
	options_free(&client.options);
	return tool_finish(ok, &client.diag);
}
