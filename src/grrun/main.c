/* grrun: replays a container on a software GPU. */
#include "base/json.h"
#include "base/output.h"
#include "base/progress.h"
#include "cli/tool.h"
#include "recording/file.h"
#include "runner/dump.h"
#include "runner/schedule.h"
#include "runner/shapes.h"
#include "src/grrun/options.h"

struct run {
	struct options *options;
	const char *name;
	struct recording recording;
	struct player player;
	struct control control;
	struct results results;
	struct entry_order order;
	struct history history; /* for a checkpoint */
};

static bool check_delivered(const struct run *run, const struct port_files *files,
			    struct diag *diag)
{
	const char *path = run->options->control.restore;

	for (size_t i = 0; path && i < run->recording.ports.count; i++)
		if (files->results[i] && !run->control.delivered[i])
			return diag_fail_in(diag, file_display_name(path), 0,
					    "port '%s' was given out before this checkpoint, and "
					    "is not again; ask for it in a whole run",
					    run->recording.ports.items[i].name);
	return true;
}

static bool save_results(struct run *run, struct port_files *files, struct output *dump,
			 struct output *checkpoint, struct diag *diag)
{
	const struct control_options *options = &run->options->control;

	if (options->dump) {
		/* The job may have left its results in the GPU's caches. */
		gr_yield(run->player.gr);
		dump_memory(dump->stream, &run->recording, run->player.gr);
	}
	if ((options->dump && !output_flush(dump, diag)) ||
	    (options->save && !(checkpoint_write(checkpoint->stream, &run->player, &run->recording,
						 &run->history, diag) &&
				output_flush(checkpoint, diag))))
		return false;
	return port_files_save(files, diag) && (!options->dump || output_commit(dump, diag)) &&
	       (!options->save || output_commit(checkpoint, diag));
}

static bool replay_with_files(struct run *run, struct diag *diag)
{
	const struct control_options *options = &run->options->control;
	struct run_request *request = &run->options->replay.request;
	struct output dump = { 0 }, checkpoint = { 0 };
	struct port_files files = { 0 };
	bool ok = shapes_choose(request, &run->recording, diag) &&
		  entry_order_choose(&run->order, run->name, &run->recording,
				     request->entries.items, request->entries.count, diag) &&
		  port_files_open(&files, request, &run->recording, run->player.gr,
				  run->order.chosen, diag) &&
		  results_open(&run->results, &run->options->replay.results, &files, diag) &&
		  (!options->dump || output_open(&dump, options->dump, diag)) &&
		  (!options->save || output_open(&checkpoint, options->save, diag)) &&
		  schedule_run(&run->control, request, &run->order, &files, &run->history, diag) &&
		  check_delivered(run, &files, diag) && results_take(&run->results, &files, diag) &&
		  save_results(run, &files, &dump, &checkpoint, diag);

	output_discard(&checkpoint);
	output_discard(&dump);
	port_files_free(&files);
	return ok;
}

static bool self_test(struct run *run, struct diag *diag)
{
	const struct replay_options *options = &run->options->replay;

	for (uint64_t round = 0; round < options->request.repeat; round++) {
		control_name_round(&run->control, round, options->request.repeat);
		if (!vectors_check_all(&run->player.runner, &run->recording,
				       options->results.tolerance, diag))
			return false;
	}
	progress_clear();
	options_report_self_test(options, &run->recording);
	return true;
}

static void print_statistics(const struct run *run)
{
	const struct model *model = run->player.platform.model;
	struct gr_statistics statistics = { .struct_size = sizeof(statistics) };
	struct gr_summary summary = { .struct_size = sizeof(summary) };
	const struct gpu_sku *sku = run->player.sku;
	struct json json = { .stream = stdout };

	gr_get_statistics(run->player.gr, &statistics);
	gr_get_summary(run->player.gr, &summary);
	json_begin_object(&json, NULL);
	json_string(&json, "gpu", sku->name);
	json_number(&json, "jobs", statistics.jobs);
	json_number(&json, "register_accesses", statistics.register_accesses);
	json_number(&json, "interrupts", model_counters(model)->interrupts);
	json_number(&json, "delay_ns", statistics.delay_ns);
	json_number(&json, "model_ns", model_now_ns(model));
	json_string(&json, "estimate", sku->timing.basis);
	json_number(&json, "gpu_bytes", summary.gpu_bytes);
	json_number(&json, "uploaded_bytes", statistics.uploaded_bytes);
	json_number(&json, "moved_bytes", statistics.moved_bytes);
	json_number(&json, "submissions", statistics.submissions);
	json_number(&json, "working_bytes", run->player.platform.peak_cpu_only_bytes);
	control_write_statistics(&run->control, &json);
	results_write(&run->results, stdout, &json);
	json_begin_array(&json, "core_workgroups");
	for (unsigned core = 0; core < MODEL_MAX_CORES && sku->cores >> core; core++)
		json_number(&json, NULL, model_counters(model)->core_workgroups[core]);
	json_end_array(&json);
	if (run->options->control.profiles)
		profile_write(&run->player.profile, &json);
	json_end_object(&json);
}

static bool run_container(struct run *run, struct diag *diag)
{
	byte_array container;

	if (!recording_open_file(run->options->replay.request.container, &container, diag) ||
	    !control_open(&run->control, &run->options->control, run->name, &run->player, container,
			  &run->recording, diag) ||
	    !(run->options->replay.self_test ? self_test(run, diag) : replay_with_files(run, diag)))
		return false;
	if (run->options->replay.stats) {
		print_statistics(run);
		return true;
	}
	results_write(&run->results, stdout, NULL);
	if (run->options->control.profiles)
		profile_print(&run->player.profile, stdout);
	return true;
}

int main(int argc, char **argv)
{
	struct options options;
	struct diag diag;

	options_parse(&options, argc, argv);
	struct run run = { .options = &options,
			   .name = file_display_name(options.replay.request.container) };
	bool ok = run_container(&run, &diag);

	player_close(&run.player);
	history_free(&run.history);
	results_free(&run.results);
	control_close(&run.control);
	recording_free(&run.recording);
	entry_order_free(&run.order);
	options_free(&options);
	return tool_finish(ok, &diag);
}
