#include "capture/live/reach.h"

#include "analysis/targets.h"
#include "drm/client/client.h"

struct walk {
	const struct recorder *recorder;
	drm_buffer_list listed;
	struct ranges of_uniforms; /* These are the buffers that uniforms lead to. */
	struct targets targets;    /* the buffers in use, once some numbers have to be searched */
};

/* Mesa leaves a few buffers off the list, such as the shader behind an indirect dispatch. */
static const struct drm_buffer *reach(struct walk *walk, uint64_t address)
{
	ARRAY_FOR_EACH(listed, walk->listed)
		if (address - (*listed)->address < (*listed)->size)
			return *listed;
	ARRAY_FOR_EACH(buffer, walk->recorder->buffers) {
		if (address - (*buffer)->address >= (*buffer)->size ||
		    !recorder_has_in_use(walk->recorder, *buffer))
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
		if (recorder_has_in_use(walk->recorder, *buffer))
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
	ARRAY_FOR_EACH(index, found)
		ranges_add(&walk->of_uniforms, walk->targets.buffers.items[*index].address, 1);
	reach_found(walk, &found);
}

static void reach_through_buffer(struct walk *walk, const struct drm_buffer *buffer)
{
	target_array found = { 0 };

	if (buffer->bytes)
		targets_of_data(
			targets_in_use(walk),
			&(struct extent){ buffer->address, buffer->size, buffer->bytes, NULL },
			&found);
	reach_found(walk, &found);
}

/*
 * Linux's v3d needs a job's list only to keep buffers alive, so a program may leave out even the
 * uniforms. Then any word in what the job reaches may lead to more.
 */
static void reach_through_data(struct walk *walk)
{
	for (size_t i = 0; i < walk->listed.count; i++)
		reach_through_buffer(walk, walk->listed.items[i]);
}

static bool is_listed(const struct drm_submission *submission, uint64_t address)
{
	for (size_t i = 0; i < submission->buffer_count; i++)
		if (address - submission->buffers[i]->address < submission->buffers[i]->size)
			return true;
	return false;
}

/* panvk lists only its own pools, and not even the shaders. panthor takes no list at all. */
static bool lists_programs_buffers(const struct drm_submission *submission,
				   const struct gpu_chain *chain)
{
	for (size_t i = chain->jobs.count; i--;)
		if (chain->jobs.items[i].shader)
			return is_listed(submission, chain->jobs.items[i].shader);
	return true;
}

/*
 * On Bifrost, panvk's uniforms lead to descriptor sets, which hold the buffers' addresses. The
 * search ends there, since a buffer's data would lead to other buffers on each input. A set that
 * the program pushed is in one of the pools that panvk lists.
 */
static void reach_through_sets(struct walk *walk, const struct drm_submission *submission)
{
	for (size_t i = 0, end = walk->listed.count; i < end; i++) {
		const struct drm_buffer *buffer = walk->listed.items[i];

		if (!(buffer->flags & DRM_BUFFER_EXECUTABLE) &&
		    (i >= submission->buffer_count ||
		     ranges_touch(&walk->of_uniforms, buffer->address, 1)))
			reach_through_buffer(walk, buffer);
	}
}

static void reach_through_chain(struct walk *walk, const struct drm_submission *submission,
				const struct gpu_chain *chain)
{
	bool has_list = lists_programs_buffers(submission, chain);

	ARRAY_FOR_EACH(pointer, chain->pointers) {
		reach(walk, pointer->target);
		if (pointer->kind == GPU_TARGET_UNIFORMS &&
		    (!has_list || pointer->job + 1 < chain->jobs.count))
			reach_through_uniforms(walk, pointer);
		if (submission->buffer_count && !pointer->place &&
		    pointer->kind == GPU_TARGET_DATA && !is_listed(submission, pointer->target))
			reach_through_data(walk);
	}
	if (!has_list && submission->buffer_count)
		reach_through_sets(walk, submission);
}

struct reach reach_of_submission(const struct recorder *recorder,
				 const struct drm_submission *submission)
{
	const struct gpu_decoder *decoder = recorder->gpu->decoder;
	struct walk walk = { .recorder = recorder };
	const struct gpu_memory memory = { read_memory, &walk };
	struct gpu_chain chain = { 0 };
	gpu_spans unset = { 0 }, described = { 0 };
	struct diag unused;

	for (size_t i = 0; i < submission->buffer_count; i++)
		ARRAY_PUSH(walk.listed, submission->buffers[i]);
	decoder->read_chain(&memory, submission->job.words, &chain, &unused);
	reach_through_chain(&walk, submission, &chain);
	if (decoder->list_unset_bytes)
		decoder->list_unset_bytes(&memory, &chain, &unset);
	ARRAY_FOR_EACH(pointer, chain.pointers)
		if (pointer->kind != GPU_TARGET_DATA && pointer->size)
			ARRAY_PUSH(described, (struct gpu_span){ pointer->target, pointer->size });
	gpu_chain_free(&chain);
	targets_free(&walk.targets);
	ranges_free(&walk.of_uniforms);
	drm_sort_buffers(&walk.listed);
	return (struct reach){ walk.listed, unset, described };
}

void reach_free(struct reach *reach)
{
	ARRAY_FREE(reach->listed);
	ARRAY_FREE(reach->unset);
	ARRAY_FREE(reach->described);
}
