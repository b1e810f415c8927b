#include "commands/command.h"

#include "base/json.h"
#include "cli/tool.h"
#include "recording/file.h"

struct parser_inputs {
	void *own;
	struct replay_options *options;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	const struct parser_inputs *inputs = state->input;

	(void)text;
	if (key == ARGP_KEY_INIT) {
		state->child_inputs[0] = inputs->own;
		state->child_inputs[1] = inputs->options;
	} else if (key == ARGP_KEY_END) {
		options_check_paths(inputs->options, state, NULL);
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

void command_start(struct command *command, const char *tool, const struct argp *own,
		   void *own_input, const struct argp *replay, int argc, char **argv)
{
	const struct argp_child children[] = { { .argp = own }, { .argp = replay }, { 0 } };
	const struct argp argp = { .parser = parse_option,
				   .children = children,
				   .args_doc = "CONTAINER" };

	tool_start(tool, &argp, argc, argv,
		   &(struct parser_inputs){ own_input, &command->options });
	command->name = file_display_name(command->options.request.container);
}

static bool check(struct command *command, enum gr_status status)
{
	if (!status)
		return true;
	diag_set(&command->diag, "%s", gr_last_error()->message);
	return command->service && status != GR_E_SYSTEM &&
	       diag_in_file(&command->diag, command->service);
}

static void warn_of_retry(void *context, const struct gr_error *error)
{
	(void)context;
	diag_print("warning: trying again after %s", error->message);
}

/* The file is decoded only once the device has taken it, so that the device alone judges it. */
static bool load(struct command *command, const char *device)
{
	const struct gr_options *limits = &command->options.limits;
	const struct gr_network_options options = { sizeof(options),       limits->memory_cap,
						    limits->time_cap_ns,   limits->job_timeout_us,
						    limits->separate_jobs, command->retries,
						    warn_of_retry,         NULL };
	byte_array *bytes = &command->container;

	return recording_read_bytes(command->options.request.container, bytes, &command->diag) &&
	       check(command, gr_device_open(&command->device, device)) &&
	       check(command,
		     gr_network_open_bytes(&command->network, command->device, command->name,
					   bytes->items, bytes->count, &options)) &&
	       elf_outline(command->name, bytes, &command->recording, &command->diag);
}

static bool open_files(struct command *command)
{
	const struct run_request *request = &command->options.request;
	const struct port_files *files = &command->files;
	bool ok = entry_order_choose(&command->order, command->name, &command->recording,
				     request->entries.items, request->entries.count,
				     &command->diag) &&
		  port_files_open(&command->files, request, &command->recording, NULL,
				  command->order.chosen, &command->diag);

	for (uint32_t i = 0; ok && i < command->recording.ports.count; i++) {
		size_t size = port_size(&command->recording.ports.items[i]);

		ok = (!files->inputs[i].items ||
		      check(command, gr_network_bind_input(command->network, i,
							   files->inputs[i].items, size))) &&
		     (!files->results[i] ||
		      check(command,
			    gr_network_bind_output(command->network, i, files->results[i], size)));
	}
	return ok;
}

static bool replay(void *context, uint32_t entry)
{
	struct command *command = context;

	return check(command, gr_network_run(command->network, entry));
}

static bool print_statistics(struct command *command)
{
	struct gr_statistics counts = { .struct_size = sizeof(counts) };
	struct json json = { .stream = stdout };
	uint64_t gpu_bytes = 0;

	if (!check(command, gr_network_get_statistics(command->network, &counts)))
		return false;
	ARRAY_FOR_EACH(mapping, command->recording.mappings)
		gpu_bytes += mapping->size;
	json_begin_object(&json, NULL);
	json_number(&json, "jobs", counts.jobs);
	json_number(&json, "register_accesses", counts.register_accesses);
	json_number(&json, "delay_ns", counts.delay_ns);
	json_number(&json, "gpu_bytes", gpu_bytes);
	json_number(&json, "retries", counts.retries);
	json_number(&json, "preemptions", counts.preemptions);
	if (!command->service) {
		json_number(&json, "moved_bytes", counts.moved_bytes);
		json_number(&json, "submissions", counts.submissions);
		json_number(&json, "waits", counts.waits);
	}
	json_end_object(&json);
	return true;
}

int command_run(struct command *command, const char *kind, const char *path)
{
	char *device = path ? xasprintf("%s:%s", kind, path) : xstrdup(kind);
	bool ok = load(command, device) && open_files(command) &&
		  entry_order_run(&command->order, &command->recording,
				  command->options.request.repeat, replay, command) &&
		  port_files_save(&command->files, &command->diag) &&
		  (!command->options.stats || print_statistics(command));

	gr_network_close(command->network);
	gr_device_close(command->device);
	port_files_free(&command->files);
	entry_order_free(&command->order);
	recording_free(&command->recording);
	ARRAY_FREE(command->container);
	request_free(&command->options.request);
	free(device);
	return tool_finish(ok, &command->diag);
}
