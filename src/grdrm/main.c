/* grdrm: replays a container through Linux's own GPU driver. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "cli/tool.h"
#include "commands/command.h"
#include "gr-drm.h"
#include "ports/service/session.h"
#include "recording/rules.h"
#include "recording/verify.h"

enum {
	OPTION_RETRIES = 256
};

struct run {
	struct command command;
	const char *node;
	uint32_t retries;
	struct gr_drm *drm;
	struct gr *gr;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct run *run = state->input;

	if (key == OPTION_RETRIES)
		run->retries = (uint32_t)tool_number(state, "--retries", text, 0, MOST_RETRIES);
	else if (key == 'd')
		options_set_once(state, "--node", &run->node, text);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static bool open_node(struct run *run)
{
	int error = gr_drm_open(&run->drm, run->node);

	if (error == ENODEV)
		return diag_fail_in(&run->command.diag, run->node ? run->node : "/dev/dri", 0,
				    "no render node of the panfrost or v3d driver; load the "
				    "driver, or use grrun to replay on a model");
	return !error ||
	       diag_fail_in(&run->command.diag, run->node ? run->node : "/dev/dri/renderD*", 0,
			    "cannot open: %s%s", strerror(error),
			    error == EACCES ? "; join the group that owns it" : "");
}

static void explain(struct run *run, const struct gr_fault *fault)
{
	struct command *command = &run->command;
	int error = gr_drm_error(run->drm);
	char *detail = error ? xasprintf("the kernel's driver says: %s", strerror(error)) : NULL;

	if (fault->status == GR_E_GPU_UNKNOWN || fault->status == GR_E_GPU_MISMATCH) {
		diag_set_rule(&command->diag, status_rule(GR_E_GPU_MISMATCH),
			      "made for %s with cores 0x%" PRIx32
			      ", which this GPU is not; record it on this GPU",
			      command->recording.sku->name, command->recording.cores);
		diag_set_place(&command->diag, "header");
		diag_set_file(&command->diag, command->name, 0);
	} else {
		fault_explain(command->name, &command->recording, fault, detail, &command->diag);
	}
	free(detail);
}

static bool check(struct run *run, enum gr_status status)
{
	struct gr_fault fault = { .struct_size = sizeof(fault) };

	if (!status)
		return true;
	gr_get_fault(run->gr, &fault);
	explain(run, &fault);
	return false;
}

static void warn_of_retry(void *context, const struct gr_fault *event)
{
	struct run *run = context;

	if (!event->status)
		return;
	explain(run, event);
	diag_print("warning: trying again after %s", diag_message(&run->command.diag).text);
}

static bool load(struct run *run)
{
	const struct gr_supervision supervision = { .struct_size = sizeof(supervision),
						    .retries = run->retries,
						    .observe = warn_of_retry,
						    .observer = run };
	const byte_array *container = &run->command.container;

	if (gr_drm_init(&run->gr, run->drm, &run->command.options.limits))
		out_of_memory();
	return check(run, gr_load(run->gr, container->items, container->count)) &&
	       (!supervision.retries || check(run, gr_supervise(run->gr, &supervision)));
}

static bool replay(void *context, uint32_t entry)
{
	struct run *run = context;

	return check(run, gr_replay(run->gr, entry));
}

int main(int argc, char **argv)
{
	static const struct argp_option option_table[] = {
		{ "node", 'd', "PATH", 0, "The render node (default: the first that will do)", 0 },
		{ "retries", OPTION_RETRIES, "N", 0,
		  "Try a failed entry again up to N times (default 2)", 0 },
		{ 0 },
	};
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.doc = "Replay a container through Linux's panfrost or v3d driver."
	};
	struct run run = { .retries = DEFAULT_RETRIES };
	struct command *command = &run.command;

	command_start(command, "grdrm", &argp, &run, &local_replay_argp, argc, argv);
	bool ok = command_read(command) && open_node(&run) && command_decode(command) &&
		  load(&run) && command_open_files(command, run.gr) &&
		  command_replay(command, replay, &run) &&
		  port_files_save(&command->files, &command->diag);

	if (ok && command->options.stats) {
		struct gr_service_statistics counts = service_statistics_of(run.gr);

		command_print_statistics(&counts);
	}
	gr_cleanup(run.gr);
	gr_drm_close(run.drm);
	return command_finish(command, ok);
}
