/* Runs the passes, and measures what each one saves. */
#include <malloc.h>

#include "analysis/walk.h"
#include "base/progress.h"
#include "link/link.h"
#include "recording/elf/sketch.h"
#include "recording/operands.h"

const struct pass passes[] = {
	{ "drop-accesses", "drop register accesses that change no state", pass_drop_accesses },
	{ "skip-idle", "skip the time in which the GPU is idle", pass_skip_idle },
	{ "fold-jobs", "fold each job's accesses into one action", pass_fold_jobs },
	{ "fuse-jobs", "link jobs into one chain (only when asked)", pass_fuse_jobs },
	{ "any-cores", "let scratch memory grow with the GPU's cores", pass_any_cores },
	{ "drop-bytes", "drop bytes that nothing reads", pass_drop_bytes },
	{ "hoist-uploads", "upload once what the GPU cannot overwrite", pass_hoist_uploads },
	{ "own-descriptors", "give each job descriptors that stay in memory",
	  pass_own_descriptors },
	{ "gather-ports", "copy ports before the first job and after the last", pass_gather_ports },
	{ "share-scratch", "let buffers that are not in use together share pages",
	  pass_share_scratch },
	{ "chain-jobs", "let libgr submit jobs together", pass_chain_jobs },
	{ "direct-ports", "find the ports that need no copy", pass_direct_ports },
	{ "stage-uploads", "inflate once what each run restores", pass_stage_uploads },
	{ "merge-uploads", "compress neighbouring uploads together", pass_merge_uploads },
	{ "share-pages", "store identical pages once", pass_share_pages },
	{ "best-zlib", "compress where it costs little time to load", pass_best_zlib },
	{ 0 },
};

_Static_assert(COUNT_OF(passes) <= MOST_PASSES, "each pass has a bit in `disabled`");

enum measure {
	ACTIONS,
	ACCESSES,
	CHAINS,
	DELAY,
	UPLOADED,
	REPEATEDLY_UPLOADED,
	FILE_SIZE,
	MEASURES
};

struct measures {
	uint64_t of[MEASURES];
};

static size_t count_jobs(const struct recording *recording)
{
	size_t count = 0;

	ARRAY_FOR_EACH(entry, recording->entries)
		count += entry_job_count(entry);
	return count;
}

static struct measures measure(const struct recording *recording)
{
	struct measures totals = { .of[ACTIONS] = recording_action_count(recording),
				   .of[CHAINS] = count_jobs(recording) };
	struct diag unused;
	struct sketch file;

	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			totals.of[ACCESSES] += action_names_register(action);
			totals.of[DELAY] += action->delay_ns;
			totals.of[UPLOADED] += upload_size(action);
			totals.of[REPEATEDLY_UPLOADED] +=
				entry_is_init(entry) ? 0 : upload_size(action);
		}
	}
	if (sketch_make(recording, false, &file, &unused))
		totals.of[FILE_SIZE] = file.bytes.count;
	sketch_free(&file);
	return totals;
}

static void report(struct json *json, const char *key, const struct measures *totals,
		   const struct measures *less)
{
	static const char *const keys[MEASURES] = { "actions",        "register_actions",
						    "jobs",           "delay_ns",
						    "uploaded_bytes", "repeatedly_uploaded_bytes",
						    "file_bytes" };

	json_begin_object(json, key);
	for (size_t i = 0; i < MEASURES; i++)
		json_signed(json, keys[i], (int64_t)(totals->of[i] - (less ? less->of[i] : 0)));
	json_end_object(json);
}

static bool fusing_is_wanted(const struct pass_context *context)
{
	ARRAY_FOR_EACH(entry, context->recording->entries)
		if (entry_is_to_be_fused(context, entry))
			return true;
	return context->fuse_everything;
}

static void warn_of_no_fusing(const struct recording *recording, diag_listener *listener)
{
	if (!recording->sku->decoder->link_job)
		diag_notify(listener, DIAG_WARNING, NULL,
			    "no jobs were fused, since %s has no job chains", recording->sku->name);
	else
		diag_notify(listener, DIAG_WARNING, NULL,
			    "no jobs were fused; grlink(1) says, under fuse-jobs, which "
			    "can be");
}

static void run_pass(const struct pass *pass, const struct pass_context *context,
		     diag_listener *listener)
{
	size_t jobs = count_jobs(context->recording);

	progress_show("optimising pass", (uint64_t)(pass - passes) + 1, COUNT_OF(passes) - 1);
	pass->run(context);
	/* An image of memory is many small blocks, which the C library would keep once freed. */
	malloc_trim(0);
	if (pass->run == pass_fuse_jobs && count_jobs(context->recording) == jobs)
		warn_of_no_fusing(context->recording, listener);
}

void optimise(const struct link_options *options, const struct pass_context *context,
	      struct json *json)
{
	struct measures before = { 0 };

	if (json) {
		before = measure(context->recording);
		report(json, "before", &before, NULL);
		json_begin_array(json, "passes");
	}
	if (options->optimise) {
		recording_forget_links(context->recording);
		ARRAY_FOR_EACH(entry, context->recording->entries)
			ARRAY_FOR_EACH(action, entry->actions)
				upload_sort_relocations(action);
	}
	for (size_t i = 0; options->optimise && passes[i].name; i++) {
		if (options->disabled >> i & 1 ||
		    (passes[i].run == pass_fuse_jobs && !fusing_is_wanted(context)))
			continue;
		run_pass(&passes[i], context, options->listener);
		if (!json)
			continue;
		struct measures after = measure(context->recording);

		json_begin_object(json, NULL);
		json_string(json, "name", passes[i].name);
		report(json, "saved", &before, &after);
		json_end_object(json);
		before = after;
	}
	if (json) {
		json_end_array(json);
		report(json, "after", &before, NULL);
	}
}
