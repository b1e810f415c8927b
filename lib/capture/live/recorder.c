#include "capture/live/recorder.h"

#include "analysis/targets.h"
#include "base/progress.h"
#include "drm/client/client.h"
#include "gpu/chain.h"

static void note_made(void *context, const struct drm_buffer *buffer)
{
	struct recorder *recorder = context;

	if (buffer->id == recorder->buffers.count) {
		ARRAY_PUSH(recorder->buffers, buffer);
		trace_add_buffer(recorder->trace, buffer->address, buffer->size, buffer->flags);
	}
	trace_note_event(recorder->trace, (struct buffer_event){ buffer->id, true });
}

static void note_freed(void *context, const struct drm_buffer *buffer)
{
	struct recorder *recorder = context;

	watch_note_freed(&recorder->watch, recorder->trace, buffer);
	trace_note_event(recorder->trace, (struct buffer_event){ buffer->id, false });
}

struct walk {
	const struct recorder *recorder;
	drm_buffer_list listed;
	struct targets targets; /* the buffers in use, once some numbers have to be searched */
	gpu_spans unset;        /* by the driver; they are recorded as zeros */
};

static bool is_in_use(const struct recorder *recorder, const struct drm_buffer *buffer)
{
	return buffer->bytes && recorder->trace->buffers.items[buffer->id].in_use;
}

/* Mesa leaves a few buffers off the list, such as the shader behind an indirect dispatch. */
static const struct drm_buffer *reach(struct walk *walk, uint64_t address)
{
	ARRAY_FOR_EACH(listed, walk->listed)
		if (address - (*listed)->address < (*listed)->size)
			return *listed;
	ARRAY_FOR_EACH(buffer, walk->recorder->buffers) {
		if (address - (*buffer)->address >= (*buffer)->size ||
		    !is_in_use(walk->recorder, *buffer))
			continue;
		ARRAY_PUSH(walk->listed, (struct drm_buffer *)*buffer);
		return *buffer;
	}
	return NULL;
}

static bool read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
	const struct drm_buffer *buffer = reach(context, address);

	return buffer && grdrm_buffer_read(buffer, address, bytes, size);
}

static struct targets *targets_in_use(struct walk *walk)
{
	region_array buffers = { 0 };

	if (walk->targets.interface)
		return &walk->targets;
	ARRAY_FOR_EACH(buffer, walk->recorder->buffers)
		if (is_in_use(walk->recorder, *buffer))
			ARRAY_PUSH(buffers, (struct region){ .address = (*buffer)->address,
							     .size = (*buffer)->size });
	targets_start(&walk->targets, walk->recorder->gpu->interface, buffers);
	return &walk->targets;
}

/* Frees the list. */
static void reach_found(struct walk *walk, target_array *found)
{
	ARRAY_FOR_EACH(index, *found)
		reach(walk, walk->targets.buffers.items[*index].address);
	ARRAY_FREE(*found);
}

/*
 * Mesa puts a job of its own before an indirect dispatch. That job's uniforms point at the buffer
 * with the sizes, which is not listed either.
 */
static void reach_through_uniforms(struct walk *walk, const struct gpu_pointer *uniforms)
{
	target_array found = { 0 };

	targets_of_uniforms(targets_in_use(walk), &(struct gpu_memory){ read_memory, walk },
			    uniforms->target, uniforms->size, &found);
	reach_found(walk, &found);
}

/*
 * Linux's v3d needs a job's list only to keep buffers alive, so a program may leave out even the
 * uniforms. Then any word in what the job reaches may lead to more.
 */
static void reach_through_data(struct walk *walk)
{
	for (size_t i = 0; i < walk->listed.count; i++) {
		const struct drm_buffer *buffer = walk->listed.items[i];
		target_array found = { 0 };

		if (buffer->bytes)
			targets_of_data(
				targets_in_use(walk),
				&(struct extent){ buffer->address, buffer->size, buffer->bytes },
				&found);
		reach_found(walk, &found);
	}
}

static bool is_listed(const struct drm_submission *submission, uint64_t address)
{
	for (size_t i = 0; i < submission->buffer_count; i++)
		if (address - submission->buffers[i]->address < submission->buffers[i]->size)
			return true;
	return false;
}

/* A chain that does not decode is reported later, with the GPU's own fault coming first. */
static struct walk walk_submission(const struct recorder *recorder,
				   const struct drm_submission *submission)
{
	const struct gpu_decoder *decoder = recorder->gpu->decoder;
	struct walk walk = { .recorder = recorder };
	const struct gpu_memory memory = { read_memory, &walk };
	struct gpu_chain chain = { 0 };
	struct diag unused;

	for (size_t i = 0; i < submission->buffer_count; i++)
		ARRAY_PUSH(walk.listed, submission->buffers[i]);
	decoder->read_chain(&memory, submission->job.words, &chain, &unused);
	ARRAY_FOR_EACH(pointer, chain.pointers) {
		reach(&walk, pointer->target);
		if (pointer->kind == GPU_TARGET_UNIFORMS && pointer->job + 1 < chain.jobs.count)
			reach_through_uniforms(&walk, pointer);
		if (!pointer->place && pointer->kind == GPU_TARGET_DATA &&
		    !is_listed(submission, pointer->target))
			reach_through_data(&walk);
	}
	if (decoder->list_unset_bytes)
		decoder->list_unset_bytes(&memory, &chain, &walk.unset);
	gpu_chain_free(&chain);
	targets_free(&walk.targets);
	drm_sort_buffers(&walk.listed);
	return walk;
}

static void note_changes(struct recorder *recorder, const struct walk *walk, bool by_gpu)
{
	ARRAY_FOR_EACH(buffer, walk->listed)
		watch_note_changes(&recorder->watch, recorder->trace, *buffer, &walk->unset,
				   by_gpu);
}

static bool record_job(struct recorder *recorder, struct drm_device *device,
		       const struct drm_submission *given, struct diag *diag)
{
	struct trace *trace = recorder->trace;
	struct walk walk = walk_submission(recorder, given);
	struct drm_submission submission = { given->job, walk.listed.items, walk.listed.count };

	progress_show(recorder->activity, trace->jobs.count, recorder->expected_jobs);
	trace_add_job(trace, &submission.job);
	ARRAY_FOR_EACH(buffer, walk.listed)
		trace_list_buffer(trace, (*buffer)->id);
	note_changes(recorder, &walk, false);
	bool ok = recorder->probe ? probe_run(recorder->probe, trace, &submission) ||
					    diag_fail(diag, "it submitted other jobs")
				  : drm_device_run(device, &submission, diag);

	trace->jobs.items[trace->jobs.count - 1].duration_ns = drm_device_job_ns(device);
	note_changes(recorder, &walk, true);
	ARRAY_FREE(walk.listed);
	ARRAY_FREE(walk.unset);
	return ok;
}

/* What skipped jobs leave in a buffer is later seen as the CPU's writing. */
static bool submit(void *context, struct drm_device *device, const struct drm_submission *given,
		   struct diag *diag)
{
	struct recorder *recorder = context;

	if (!*recorder->skipping)
		return record_job(recorder, device, given, diag);
	char *activity = xasprintf("%s to skip", recorder->activity);

	progress_show(activity, drm_device_jobs(device), 0);
	free(activity);
	return drm_device_run(device, given, diag);
}

struct drm_observer recorder_observer(struct recorder *recorder)
{
	return (struct drm_observer){ note_made, note_freed, submit, recorder };
}

const struct drm_buffer *recorder_find_buffer(const struct recorder *recorder, uintptr_t address)
{
	ARRAY_FOR_EACH(buffer, recorder->buffers)
		if (is_in_use(recorder, *buffer) &&
		    address - (uintptr_t)(*buffer)->bytes < (*buffer)->size)
			return *buffer;
	return NULL;
}
