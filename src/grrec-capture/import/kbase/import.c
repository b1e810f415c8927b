/* Puts a trace's actions, memory and ports together as the entries `init` and `infer`. */
#include <inttypes.h>

#include "analysis/split.h"
#include "analysis/targets.h"
#include "analysis/walk.h"
#include "base/bytes.h"
#include "base/limits.h"
#include "base/progress.h"
#include "gpu/chain.h"
#include "gpu/interface/mali-jm/mali.h"
#include "recording/sequence.h"
#include "recording/verify.h"
#include "src/grrec-capture/import/common.h"
#include "src/grrec-capture/import/kbase/files.h"
#include "src/grrec-capture/import/kbase/kbase.h"

/* Descriptors this close are restored as one piece. */
enum {
	WIDEST_BRIDGED_GAP = 256
};

struct submission {
	size_t begin; /* in the translated actions */
	struct gpu_chain chain;
	bool repeats; /* a job that an earlier chain ran */
};

struct importer {
	struct kbase_trace trace;
	struct recording *recording;
	struct diag *diag;
	struct entry translated;
	ARRAY(struct submission) submissions;
	struct ranges port_bytes; /* of inputs and outputs */
	struct ranges reused;     /* by weights, or by more than one region */
};

static bool start_recording(const struct kbase_trace *trace, struct recording *recording,
			    struct diag *diag)
{
	const struct kbase_access *first = trace->history.items;
	uint32_t product = GPU_BITS(first->value, MALI_GPU_ID_PRODUCT);
	const struct gpu_sku *sku = gpu_sku_by_product(&mali_jm_interface, product);

	if (!sku)
		return diag_fail(diag,
				 "%s:%u: GPU id 0x%04" PRIx32
				 " is not a known GPU; the known ones are %s",
				 trace->paths[KBASE_FILE_HISTORY], first->line, product,
				 gpu_sku_names().text);
	recording_start(recording, sku);
	recording->product = product;
	recording->source = xstrdup(KBASE_HISTORY);
	ARRAY_FOR_EACH(access, trace->history)
		if (!access->write && access->offset == MALI_SHADER_PRESENT_LO)
			recording->cores = access->value;
	return true;
}

/* Takes over the ranges. */
static void start_targets(struct targets *targets, struct ranges *ranges)
{
	region_array regions = { 0 };

	ARRAY_FOR_EACH(range, ranges->list)
		ARRAY_PUSH(regions, (struct region){ .address = range->start,
						     .size = range->end - range->start });
	ranges_free(ranges);
	targets_start(targets, &mali_jm_interface, regions);
	targets->excludes_ends = true;
}

/* The first of some targets that a chain's uniforms point into, or NULL. */
static const struct region *uniforms_point_into(struct importer *importer,
						const struct gpu_chain *chain, struct targets *set)
{
	struct gpu_memory memory = snapshot_memory(&importer->trace.memory);
	target_array found = { 0 };

	ARRAY_FOR_EACH(pointer, chain->pointers)
		if (pointer->kind == GPU_TARGET_UNIFORMS && set->buffers.count)
			targets_of_uniforms(set, &memory, pointer->target, pointer->size, &found);
	const struct region *first = found.count ? &set->buffers.items[found.items[0]] : NULL;

	ARRAY_FREE(found);
	return first;
}

static bool check_pointers(struct importer *importer, const struct gpu_chain *chain,
			   struct targets *lost)
{
	struct kbase_trace *trace = &importer->trace;

	ARRAY_FOR_EACH(pointer, chain->pointers) {
		bool needs_bytes = pointer->kind == GPU_TARGET_SHADER ||
				   (pointer->size && pointer->kind != GPU_TARGET_UNIFORMS);

		if (!ranges_cover(needs_bytes ? &trace->dumped : &trace->memory.mapped,
				  pointer->target, 1))
			return diag_fail(importer->diag,
					 "job at 0x%" PRIx64 ": its %s at 0x%" PRIx64
					 " is not in the dump",
					 chain->jobs.items[pointer->job].address, pointer->name,
					 pointer->target);
	}
	const struct region *used = uniforms_point_into(importer, chain, lost);

	return !used || diag_fail(importer->diag,
				  "job at 0x%" PRIx64 ": it uses the memory at 0x%" PRIx64
				  ", which the page tables map but no region holds",
				  chain->jobs.items[0].address, used->address);
}

static bool read_submission(struct importer *importer, const struct action *job,
			    struct targets *lost, struct keymap *seen)
{
	struct submission *submission =
		&importer->submissions.items[importer->submissions.count - 1];
	struct gpu_memory memory = snapshot_memory(&importer->trace.memory);

	if (!importer->recording->sku->decoder->read_chain(&memory, job->words, &submission->chain,
							   importer->diag) ||
	    !check_pointers(importer, &submission->chain, lost))
		return diag_fail(importer->diag,
				 "%s: job %zu, submitted on line %" PRIu64 " of " KBASE_HISTORY
				 ": %s; the dump is garbled, truncated or was taken after this "
				 "memory was reused, so record the trace again",
				 importer->trace.paths[KBASE_FILE_MEMORY],
				 importer->submissions.count - 1, job->origin,
				 diag_message(importer->diag).text);
	ARRAY_FOR_EACH(member, submission->chain.jobs) {
		/* The dump was taken afterwards, so every header in it says "done". */
		snapshot_zero(&importer->trace.memory, member->address, member->status_size);
		submission->repeats = submission->repeats || keymap_find(seen, member->address);
		keymap_get(seen, member->address, 0);
	}
	return true;
}

static bool read_submissions(struct importer *importer)
{
	struct ranges unheld = { 0 };
	struct targets lost;
	struct keymap seen = { 0 };
	struct action job;
	size_t pointers = 0;
	bool ok = true;

	ranges_merge(&importer->trace.translated);
	ARRAY_FOR_EACH(range, importer->trace.translated.list)
		RANGES_FOR_EACH(part, ranges_first_outside, &importer->trace.memory.mapped,
				range->start, range->end)
			ranges_add_range(&unheld, part);
	start_targets(&lost, &unheld);
	for (size_t i = 0; i < importer->translated.actions.count && ok; i++) {
		if (!sequence_read_job(importer->recording, &importer->translated,
				       &importer->translated.actions.items[i], &job))
			continue;
		ARRAY_PUSH(importer->submissions, (struct submission){ .begin = i });
		progress_show("decoding job", importer->submissions.count, 0);
		ok = read_submission(importer, &job, &lost, &seen);
		pointers += importer->submissions.items[importer->submissions.count - 1]
				    .chain.pointers.count;
		if (ok && pointers > LIMIT_TRACE_POINTERS)
			ok = diag_fail(importer->diag,
				       "%s:%" PRIu64
				       ": the jobs so far hold more than the limit of %d "
				       "pointers; record a shorter run",
				       importer->trace.paths[KBASE_FILE_HISTORY], job.origin,
				       LIMIT_TRACE_POINTERS);
	}
	targets_free(&lost);
	keymap_free(&seen);
	return ok;
}

/* Jobs that run before anything has looked at an input can only be preparing the weights. */
static bool find_first_repeated_job(struct importer *importer, const struct manifest *manifest,
				    size_t *first)
{
	struct ranges spans = { 0 };
	struct targets inputs;

	*first = SIZE_MAX;
	if (!import_first_job(manifest, importer->submissions.count, first, importer->diag))
		return false;
	if (*first != SIZE_MAX)
		return true;
	ARRAY_FOR_EACH(port, importer->recording->ports)
		if (port->role == GR_ROLE_INPUT)
			ranges_add(&spans, port->address, port_span(port));
	start_targets(&inputs, &spans);
	for (*first = 0; *first < importer->submissions.count; ++*first)
		if (uniforms_point_into(importer, &importer->submissions.items[*first].chain,
					&inputs))
			break;
	targets_free(&inputs);
	return *first < importer->submissions.count ||
	       diag_fail(importer->diag,
			 "%s: no job's uniforms point at the input, which is the last range but "
			 "one; name the input, or the first job of 'infer', in a manifest",
			 importer->trace.paths[KBASE_FILE_SYNC]);
}

static void upload_ranges(struct importer *importer, struct entry *entry, struct ranges *ranges,
			  uint64_t origin)
{
	struct action *upload = entry_add_upload(entry, origin);

	ranges_merge(ranges);
	ARRAY_FOR_EACH(range, ranges->list)
		snapshot_to_upload(&importer->trace.memory, range->start, range->end - range->start,
				   upload);
	ranges_free(ranges);
}

/* The GPU may write to these pages, and does write each job's status. */
static void restore_descriptors(struct importer *importer, struct entry *entry,
				const struct submission *submission)
{
	struct ranges used = { 0 }, restored = { 0 };
	uint64_t last_end = 0;

	ARRAY_FOR_EACH(pointer, submission->chain.pointers) {
		uint64_t page = pointer->target - pointer->target % GPU_PAGE_SIZE;
		bool beside_its_job = ranges_overlap(
			page, GPU_PAGE_SIZE, submission->chain.jobs.items[pointer->job].address, 1);

		/* A uniform buffer elsewhere may be a tensor that an earlier job computed. */
		if (pointer->kind == GPU_TARGET_JOB || pointer->kind == GPU_TARGET_DESCRIPTOR ||
		    beside_its_job)
			ranges_add(&used, pointer->target, pointer->size);
	}
	ranges_merge(&used);
	ARRAY_FOR_EACH(range, used.list) {
		bool bridge = range->start - last_end <= WIDEST_BRIDGED_GAP &&
			      range->start / GPU_PAGE_SIZE == (last_end - 1) / GPU_PAGE_SIZE;

		RANGES_FOR_EACH(part, ranges_first_outside, &importer->port_bytes,
				bridge ? last_end : range->start, range->end)
			RANGES_FOR_EACH(dumped, ranges_first_inside, &importer->trace.dumped,
					part.start, part.end)
				ranges_add(&restored, dumped.start, dumped.end - dumped.start);
		last_end = range->end;
	}
	ranges_free(&used);
	upload_ranges(importer, entry, &restored,
		      importer->translated.actions.items[submission->begin].origin);
}

static void copy_in(const struct recording *recording, struct entry *entry, enum gr_role role)
{
	for (size_t i = 0; i < recording->ports.count; i++)
		if (recording->ports.items[i].role == role)
			import_copy_in(recording, entry, i);
}

static void copy_out(const struct recording *recording, struct entry *entry, enum gr_role role)
{
	for (size_t i = 0; i < recording->ports.count; i++)
		if (recording->ports.items[i].role == role)
			import_copy_out(entry, i);
}

/* Only `init` copies weights over the dump, since later their buffers hold other things. */
static void add_memory(struct importer *importer, struct entry *init)
{
	struct recording *recording = importer->recording;
	struct ranges written = { 0 };

	ARRAY_FOR_EACH(region, importer->trace.regions)
		ARRAY_PUSH(recording->buffers, *region);
	regions_unite(&importer->trace.regions);
	ARRAY_FOR_EACH(region, importer->trace.regions)
		entry_add(init, region_map_action(region));
	ARRAY_FOR_EACH(port, recording->ports)
		if (port->role != GR_ROLE_WEIGHT && port->binding == GR_BY_ADDRESS)
			snapshot_zero(&importer->trace.memory, port->address, port_span(port));
	ARRAY_FOR_EACH(page, importer->trace.memory.pages.keys)
		ranges_add(&written, *page, GPU_PAGE_SIZE);
	upload_ranges(importer, init, &written, 0);
	copy_in(recording, init, GR_ROLE_WEIGHT);
	copy_in(recording, init, GR_ROLE_STATE);
}

static void find_reused_memory(struct importer *importer)
{
	ARRAY_FOR_EACH(port, importer->recording->ports)
		ranges_add(port->role == GR_ROLE_WEIGHT ? &importer->reused : &importer->port_bytes,
			   port->address, port_span(port));
	regions_find_overlaps(&importer->trace.regions, &importer->reused);
}

/* The first upload is enough for a one-time job, unless its addresses served for something else. */
static bool may_be_overwritten(struct importer *importer, const struct submission *submission)
{
	ARRAY_FOR_EACH(pointer, submission->chain.pointers)
		if (ranges_touch(&importer->reused, pointer->target, pointer->size))
			return true;
	return submission->repeats;
}

static void add_entries(struct importer *importer, size_t first_repeated)
{
	struct recording *recording = importer->recording;
	struct entry *entry = recording_add_entry(recording, INIT_ENTRY);
	size_t next = 0;

	find_reused_memory(importer);
	add_memory(importer, entry);
	for (size_t i = 0; i < importer->translated.actions.count; i++) {
		if (next < importer->submissions.count &&
		    importer->submissions.items[next].begin == i) {
			progress_show("adding job", next + 1, importer->submissions.count);
			if (next == first_repeated) {
				entry = recording_add_entry(recording, DEFAULT_ENTRY);
				copy_in(recording, entry, GR_ROLE_INPUT);
			}
			if (next >= first_repeated ||
			    may_be_overwritten(importer, &importer->submissions.items[next]))
				restore_descriptors(importer, entry,
						    &importer->submissions.items[next]);
			next++;
		}
		entry_add(entry, importer->translated.actions.items[i]);
	}
	copy_out(recording, entry, GR_ROLE_OUTPUT);
	copy_out(recording, entry, GR_ROLE_STATE);
}

bool kbase_import(const char *folder, const struct manifest *manifest, struct recording *out,
		  struct diag *diag)
{
	struct importer importer = { .recording = out, .diag = diag };
	size_t first_repeated = 0;

	*out = (struct recording){ 0 };
	bool ok = kbase_trace_read(folder, &importer.trace, diag) &&
		  start_recording(&importer.trace, out, diag) &&
		  kbase_translate(&importer.trace, &importer.translated, diag) &&
		  check_manifest_gpu(manifest, out->sku, diag) &&
		  kbase_add_ports(&importer.trace, manifest, out, diag) &&
		  read_submissions(&importer) &&
		  find_first_repeated_job(&importer, manifest, &first_repeated);

	if (ok)
		add_entries(&importer, first_repeated);
	/* A garbled line can spell an access that no recording may make, so verify now. */
	ok = ok && recording_verify_as_container(folder, out, diag) &&
	     recording_check_work(folder, out, diag) &&
	     (!manifest || recording_split(out, manifest, diag)) &&
	     kbase_forget_results(folder, out, diag);
	ARRAY_FOR_EACH(submission, importer.submissions)
		gpu_chain_free(&submission->chain);
	ARRAY_FREE(importer.submissions);
	ARRAY_FREE(importer.translated.actions);
	ranges_free(&importer.port_bytes);
	ranges_free(&importer.reused);
	kbase_trace_free(&importer.trace);
	if (!ok)
		recording_free(out);
	return ok;
}
