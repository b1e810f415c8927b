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

	*command = (struct command){ 0 };
	tool_start(tool, &argp, argc, argv,
		   &(struct parser_inputs){ own_input, &command->options });
	command->name = file_display_name(command->options.request.container);
}

bool command_read(struct command *command)
{
	return recording_read_bytes(command->options.request.container, &command->container,
				    &command->diag);
}

bool command_decode(struct command *command)
{
	return elf_outline(command->name, &command->container, &command->recording, &command->diag);
}

bool command_open_files(struct command *command, struct gr *gr)
{
	const struct run_request *request = &command->options.request;

	return entry_order_choose(&command->order, command->name, &command->recording,
				  request->entries.items, request->entries.count, &command->diag) &&
	       port_files_open(&command->files, request, &command->recording, gr,
			       command->order.chosen, &command->diag);
}

bool command_replay(struct command *command, bool (*replay)(void *context, uint32_t entry),
		    void *context)
{
	return entry_order_run(&command->order, &command->recording,
			       command->options.request.repeat, replay, context);
}

void command_print_statistics(const struct gr_service_statistics *counts)
{
	struct json json = { .stream = stdout };

	json_begin_object(&json, NULL);
	json_number(&json, "jobs", counts->jobs);
	json_number(&json, "register_accesses", counts->register_accesses);
	json_number(&json, "delay_ns", counts->delay_ns);
	json_number(&json, "gpu_bytes", counts->gpu_bytes);
	json_number(&json, "retries", counts->retries);
	json_number(&json, "preemptions", counts->preemptions);
	json_end_object(&json);
}

int command_finish(struct command *command, bool ok)
{
	port_files_free(&command->files);
	entry_order_free(&command->order);
	recording_free(&command->recording);
	ARRAY_FREE(command->container);
	request_free(&command->options.request);
	return tool_finish(ok, &command->diag);
}
