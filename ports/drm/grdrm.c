/* grdrm: replays a container through Linux's own GPU driver. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "cli/json.h"
#include "cli/progress.h"
#include "cli/tool.h"
#include "ports/drm/gr-drm.h"
#include "recording/file.h"
#include "recording/verify.h"
#include "src/grrun/files.h"
#include "src/grrun/order.h"

enum {
	OPTION_RETRIES = 256
};

struct run {
	struct options options;
	const char *name, *node;
	uint32_t retries;
	struct gr_drm *drm;
	struct gr *gr;
	byte_array container;
	struct recording recording;
	struct diag diag;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct run *run = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &run->options;
	else if (key == ARGP_KEY_END)
		options_check_paths(&run->options, state, NULL);
	else if (key == OPTION_RETRIES)
		run->retries = (uint32_t)tool_number(state, "--retries", text, 0, MOST_RETRIES);
	else if (key == 'd')
		run->node = text;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static bool open_node(struct run *run)
{
	int error = gr_drm_open(&run->drm, run->node);

	if (error == ENODEV)
		return diag_fail(
			&run->diag,
			"%s: no render node of the panfrost or v3d driver; load the driver, or "
			"use grrun to replay on a model",
			run->node ? run->node : "/dev/dri");
	return !error || diag_fail(&run->diag, "%s: cannot open: %s%s",
				   run->node ? run->node : "/dev/dri/renderD*", strerror(error),
				   error == EACCES ? "; join the group that owns it" : "");
}

static void explain(struct run *run, const struct gr_fault *fault)
{
	int error = gr_drm_error(run->drm);
	char *detail = error ? xasprintf("the kernel's driver says: %s", strerror(error)) : NULL;

	if (fault->status == GR_E_GPU_UNKNOWN || fault->status == GR_E_GPU_MISMATCH)
		diag_set(&run->diag,
			 "%s: header: made for %s with cores 0x%" PRIx32 ", which this GPU is not; "
			 "record it on this GPU [%s]",
			 run->name, run->recording.sku->name, run->recording.cores,
			 gr_status_name(GR_E_GPU_MISMATCH));
	else
		fault_explain(run->name, &run->recording, fault, detail, &run->diag);
	free(detail);
}

static bool check(struct run *run, enum gr_status status)
{
	struct gr_fault fault = { .struct_size = sizeof(fault) };

	if (!status)
		return true;
	gr_get_fault(run->gr, &fault);
	fault.status = status;
	explain(run, &fault);
	return false;
}

static void warn_of_retry(void *context, const struct gr_fault *event)
{
	struct run *run = context;

	if (!event->status)
		return;
	explain(run, event);
	progress_clear();
	diag_print("warning: trying again after %s", run->diag.text);
}

/* libgr goes first, so that its caps hold before the whole file is decoded for its names. */
static bool load(struct run *run)
{
	struct gr_supervision supervision = { .struct_size = sizeof(supervision),
					      .retries = run->retries,
					      .observe = warn_of_retry,
					      .observer = run };
	struct gr_options *limits = &run->options.player.runtime;

	limits->struct_size = sizeof(*limits);
	if (gr_drm_init(&run->gr, run->drm, limits))
		out_of_memory();
	enum gr_status status = gr_load(run->gr, run->container.items, run->container.count);

	return recording_parse(run->name, &run->container, &run->recording, &run->diag) &&
	       check(run, status) &&
	       (!supervision.retries || check(run, gr_supervise(run->gr, &supervision)));
}

static bool replay(void *context, uint32_t entry)
{
	struct run *run = context;

	return check(run, gr_replay(run->gr, entry));
}

static bool replay_with_files(struct run *run)
{
	const struct options *options = &run->options;
	struct port_files files = { 0 };
	struct entry_order order;
	bool ok = entry_order_choose(&order, run->name, &run->recording, options->entries.items,
				     options->entries.count, &run->diag) &&
		  port_files_open(&files, options, &run->recording, run->gr, order.chosen,
				  &run->diag) &&
		  entry_order_run(&order, &run->recording, options->repeat, replay, run) &&
		  port_files_save(&files, &run->diag);

	port_files_free(&files);
	entry_order_free(&order);
	return ok;
}

static void print_statistics(const struct run *run)
{
	struct gr_statistics statistics = { .struct_size = sizeof(statistics) };
	struct gr_summary summary = { .struct_size = sizeof(summary) };
	struct json json = { .stream = stdout };

	gr_get_statistics(run->gr, &statistics);
	gr_get_summary(run->gr, &summary);
	json_begin_object(&json, NULL);
	json_number(&json, "jobs", statistics.jobs);
	json_number(&json, "register_accesses", statistics.register_accesses);
	json_number(&json, "delay_ns", statistics.delay_ns);
	json_number(&json, "gpu_bytes", summary.gpu_bytes);
	json_number(&json, "retries", statistics.retries);
	json_end_object(&json);
}

int main(int argc, char **argv)
{
	static const struct argp_option option_table[] = {
		{ "node", 'd', "PATH", 0, "The render node (default: the first that will do)", 0 },
		{ "retries", OPTION_RETRIES, "N", 0,
		  "Try a failed entry again up to N times (default 2)", 0 },
		{ 0 },
	};
	static const struct argp_child children[] = { { .argp = &replay_argp }, { 0 } };
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.children = children,
		.args_doc = "CONTAINER",
		.doc = "Replay a container through Linux's panfrost or v3d driver."
	};
	struct run run = { .retries = DEFAULT_RETRIES };

	tool_start("grdrm", &argp, argc, argv, &run);
	run.name = file_display_name(run.options.container);
	bool ok = file_read(run.options.container, RECORDING_MAX_FILE_SIZE, &run.container,
			    &run.diag) &&
		  open_node(&run) && load(&run) && replay_with_files(&run);

	if (ok && run.options.stats)
		print_statistics(&run);
	gr_cleanup(run.gr);
	gr_drm_close(run.drm);
	recording_free(&run.recording);
	ARRAY_FREE(run.container);
	options_free(&run.options);
	return tool_finish(ok, &run.diag);
}
