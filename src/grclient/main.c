/* grclient: has a service replay a container. The service alone judges it. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/tool.h"
#include "commands/command.h"
#include "recording/rules.h"
#include "recording/verify.h"

struct client {
	struct command command;
	const char *path;
	int service;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct client *client = state->input;

	if (key != 's')
		return ARGP_ERR_UNKNOWN;
	options_set_once(state, "--service", &client->path, text);
	return 0;
}

static enum gr_reason last_reason(const struct client *client)
{
	struct gr_request request = { .operation = GR_SERVICE_GET_REASON };

	return gr_service_call(client->service, &request) ? GR_REASON_NONE : request.index;
}

static bool explain(struct client *client, const struct gr_service_fault *from)
{
	const struct gr_fault fault = { sizeof(fault),      from->status,   from->entry,
					from->action,       from->port,     from->reg,
					from->mask,         from->offset,   from->address,
					from->size,         from->expected, from->actual,
					last_reason(client) };
	struct command *command = &client->command;

	if (fault.status == GR_E_MEMORY_CAP)
		return diag_fail_rule(&command->diag, status_rule(fault.status),
				      "it needs %" PRIu64 " bytes, and the service has %" PRIu64
				      " for it; only the service can allow more, as grserve does "
				      "with --max-mem",
				      fault.actual, fault.expected) ||
		       diag_in_file(&command->diag, command->name) ||
		       diag_in_file(&command->diag, client->path);
	if (!command->recording.sku && !command_decode(command))
		return diag_wrap(&command->diag, "refused [%s]: ", gr_status_name(fault.status)) ||
		       diag_in_file(&command->diag, client->path);
	fault_explain(command->name, &command->recording, &fault, NULL, &command->diag);
	return diag_in_file(&command->diag, client->path);
}

static bool call(struct client *client, enum gr_operation operation, uint32_t index, void *data,
		 uint64_t size)
{
	struct gr_request request = {
		.operation = operation, .index = index, .size = size, .data = (uintptr_t)data
	};
	int status = gr_service_call(client->service, &request);

	if (status < 0)
		return diag_fail_in(&client->command.diag, client->path, 0, "no answer: %s",
				    strerror(errno));
	return !status || explain(client, &request.fault);
}

static bool load(struct client *client)
{
	const byte_array *container = &client->command.container;

	client->service = gr_service_open(client->path);
	if (client->service < 0)
		return diag_fail_in(&client->command.diag, client->path, 0, "cannot open: %s%s",
				    strerror(errno),
				    errno == EACCES ? "" : "; load gpureplay.ko, or start grserve");
	return call(client, GR_SERVICE_LOAD, 0, container->items, container->count);
}

static bool bind_ports(struct client *client)
{
	const struct port_files *files = &client->command.files;

	for (uint32_t i = 0; i < client->command.recording.ports.count; i++)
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

static bool save_outputs(struct client *client)
{
	struct command *command = &client->command;

	for (uint32_t i = 0; i < command->recording.ports.count; i++)
		if (command->files.results[i] &&
		    !call(client, GR_SERVICE_GET_OUTPUT, i, command->files.results[i],
			  port_size(&command->recording.ports.items[i])))
			return false;
	return port_files_save(&command->files, &command->diag);
}

static bool print_statistics(struct client *client)
{
	struct gr_service_statistics counts;

	if (!call(client, GR_SERVICE_GET_STATISTICS, 0, &counts, sizeof(counts)))
		return false;
	command_print_statistics(&counts);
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
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.doc = "Have the gpureplay kernel module, grserve or OP-TEE replay a container. "
		       "The service sets the limits on memory and time."
	};
	struct client client = { .service = -1 };
	struct command *command = &client.command;

	command_start(command, "grclient", &argp, &client, &replay_argp, argc, argv);
	if (!client.path)
		client.path =
			access(GR_SERVICE_DEVICE, F_OK) ? GR_SERVICE_SOCKET : GR_SERVICE_DEVICE;
	bool ok = command_read(command) && load(&client) && command_decode(command) &&
		  command_open_files(command, NULL) && bind_ports(&client) &&
		  command_replay(command, replay, &client) && save_outputs(&client) &&
		  (!command->options.stats || print_statistics(&client));

	if (client.service >= 0)
		close(client.service);
	return command_finish(command, ok);
}
