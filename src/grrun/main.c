/* grrun: replays a container on a software GPU. */
#include "cli/json.h"
#include "cli/progress.h"
#include "cli/tool.h"
#include "ports/model/vectors.h"
#include "recording/file.h"
#include "src/grrun/files.h"

struct run {
	const struct options *options;
	const char *name;
	struct recording recording;
	struct player player;
	ARRAY(uint32_t) order;
	bool *chosen; /* one per entry */
};

static void choose(struct run *run, const struct entry *entry)
{
	uint32_t index = (uint32_t)(entry - run->recording.entries.items);

	ARRAY_PUSH(run->order, index);
	run->chosen[index] = true;
}

static bool choose_entries(struct run *run, struct diag *diag)
{
	const struct entry *init = recording_find_entry(&run->recording, INIT_ENTRY);

	run->chosen = xcalloc(run->recording.entries.count, sizeof(bool));
	ARRAY_FOR_EACH(name, run->options->entries) {
		const struct entry *entry = recording_find_entry(&run->recording, *name);

		if (!entry)
			return diag_fail(diag, "%s: there is no entry '%s'; grdump lists them",
					 run->name, *name);
		/* Nothing can run before it. */
		if (init && entry != init && !run->order.count)
			choose(run, init);
		choose(run, entry);
	}
	if (!run->options->entries.count)
		ARRAY_FOR_EACH(entry, run->recording.entries)
			choose(run, entry);
	return true;
}

static bool replay(struct run *run, struct diag *diag)
{
	for (uint64_t round = 0; round < run->options->repeat; round++) {
		ARRAY_FOR_EACH(index, run->order)
			if ((!round || !entry_is_init(&run->recording.entries.items[*index])) &&
			    !player_replay(&run->player, *index, diag))
				return false;
		progress_show("replaying", round + 1, run->options->repeat);
	}
	progress_clear();
	return true;
}

static bool replay_with_files(struct run *run, struct diag *diag)
{
	struct port_files files = { 0 };
	bool ok = choose_entries(run, diag) &&
		  port_files_open(&files, run->options, &run->recording, run->player.gr,
				  run->chosen, diag) &&
		  replay(run, diag) && port_files_save(&files, diag);

	port_files_free(&files);
	return ok;
}

static bool self_test(struct run *run, struct diag *diag)
{
	size_t count = run->recording.vectors.count;

	if (!count)
		return diag_fail(diag, "%s: it holds no test vector; add one with grlink --vector",
				 run->name);
	for (uint64_t round = 0; round < run->options->repeat; round++)
		ARRAY_FOR_EACH(vector, run->recording.vectors)
			if (!vector_check(&run->player, &run->recording, vector,
					  run->options->tolerance, diag))
				return false;
	if (!run->options->stats)
		printf("%zu test vector%s passed\n", count, count == 1 ? "" : "s");
	return true;
}

static void print_statistics(const struct run *run)
{
	const struct model *model = run->player.platform.model;
	struct gr_statistics statistics = { .struct_size = sizeof(statistics) };
	struct gr_summary summary = { .struct_size = sizeof(summary) };
	const struct gpu_sku *sku =
		run->options->player.sku ? run->options->player.sku : run->recording.sku;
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
	json_number(&json, "gpu_bytes", summary.gpu_bytes);
	json_number(&json, "uploaded_bytes", statistics.uploaded_bytes);
	json_number(&json, "working_bytes", run->player.platform.peak_cpu_only_bytes);
	json_begin_array(&json, "core_workgroups");
	for (unsigned core = 0; core < MODEL_MAX_CORES && sku->cores >> core; core++)
		json_number(&json, NULL, model_counters(model)->core_workgroups[core]);
	json_end_array(&json);
	json_end_object(&json);
}

static bool run_container(struct run *run, struct diag *diag)
{
	byte_array container;

	if (!file_read(run->options->container, RECORDING_MAX_FILE_SIZE, &container, diag) ||
	    !player_open(&run->player, run->name, container, &run->options->player, diag) ||
	    !recording_parse(run->name, &container, &run->recording, diag) ||
	    !(run->options->self_test ? self_test(run, diag) : replay_with_files(run, diag)))
		return false;
	if (run->options->stats)
		print_statistics(run);
	return true;
}

int main(int argc, char **argv)
{
	struct options options;
	struct diag diag;

	options_parse(&options, argc, argv);
	struct run run = { .options = &options, .name = file_display_name(options.container) };
	bool ok = run_container(&run, &diag);

	player_close(&run.player);
	recording_free(&run.recording);
	ARRAY_FREE(run.order);
	free(run.chosen);
	options_free(&options);
	return tool_finish(ok, &diag);
}
