/* panthor's groups of queues. Each submission to one becomes at most one job. */
#include <errno.h>
#include <inttypes.h>

#include "drm/emulator/panthor/merge.h"

/*
 * Mesa's drivers leave the first 32 MiB alone. Each size of stream has its own place in the upper
 * half of that, or in the lower half when buffers are to be moved.
 */
#define MERGED_BASE (UINT64_C(16) << 20)
#define LONGEST_MERGED (MERGED_BASE / 2)

static struct panthor_group *find_group(const struct drm_file *file, uint32_t handle)
{
	const struct panthor_file *state = file->state;

	return handle && handle <= state->groups.count ? state->groups.items[handle - 1] : NULL;
}

void panthor_free_group(struct drm_device *device, struct panthor_group *group)
{
	if (group)
		panthor_drop_space(device, group->space);
	free(group);
}

int panthor_create_group(struct drm_call *call)
{
	struct panthor_group_create *argument = call->argument;
	struct panthor_group group = { .space = panthor_find_space(call->file, argument->space),
				       .queue_count = argument->queues.count };
	struct panthor_file *state = call->file->state;

	if (!group.space || argument->pad || !group.queue_count ||
	    group.queue_count > CSF_STREAMS ||
	    (argument->compute_cores | argument->fragment_cores) & ~call->file->device->gpu->cores)
		return EINVAL;
	if (argument->priority > PANTHOR_PRIORITY_MEDIUM)
		return EACCES;
	group.space->users++;
	ARRAY_PUSH(state->groups, xmemdup(&group, sizeof(group)));
	argument->group = (uint32_t)state->groups.count;
	return 0;
}

int panthor_destroy_group(struct drm_call *call)
{
	const struct panthor_handle *argument = call->argument;
	struct panthor_group *group = find_group(call->file, argument->handle);
	struct panthor_file *state = call->file->state;

	if (!group || argument->state)
		return EINVAL;
	state->groups.items[argument->handle - 1] = NULL;
	panthor_free_group(call->file->device, group);
	return 0;
}

int panthor_get_group_state(struct drm_call *call)
{
	struct panthor_group_state *argument = call->argument;
	const struct panthor_group *group = find_group(call->file, argument->group);

	if (!group || argument->pad)
		return EINVAL;
	argument->state = group->has_failed ? PANTHOR_GROUP_FAULTED : 0;
	argument->faulted_queues = group->has_failed;
	return 0;
}

static bool run_stream(struct drm_device *device, const struct merged *merged, uint64_t address,
		       uint64_t size)
{
	const struct drm_job job = { { [CSF_WORD_HEAD] = address,
				       [CSF_WORD_DESCRIPTORS] = merged->descriptors,
				       [CSF_WORD_SIZE] = size } };

	return drm_run_submission(device, &(struct drm_submission){ .job = job });
}

/* It is bound only while it runs, as if the program had made a buffer for it. */
static bool run_merged(struct drm_device *device, const struct panthor_group *group,
		       const struct merged *merged, struct diag *diag)
{
	struct drm_binding binding = { .buffer.size = GPU_PAGE_SIZE, .space = group->space };

	while (binding.buffer.size < merged->code.count)
		binding.buffer.size *= 2;
	binding.buffer.address =
		(device->options.scatter_above ? 0 : MERGED_BASE) + binding.buffer.size;
	if (binding.buffer.size > LONGEST_MERGED ||
	    drm_bound_bytes(device, group->space, binding.buffer.address, 1) ||
	    drm_object_create(device, binding.buffer.size, 0, &binding.memory))
		return diag_fail(diag, "there is no room for one stream with all its dispatches");
	memcpy(binding.memory->buffer.bytes, merged->code.items, merged->code.count);
	bool ok = !drm_bind(device, binding) &&
		  run_stream(device, merged, binding.buffer.address, merged->code.count);

	drm_unbind(device, group->space, binding.buffer.address, binding.buffer.size);
	drm_object_drop(device, binding.memory);
	return ok || diag_fail(diag, "its stream did not run");
}

static bool run_streams(struct drm_device *device, struct panthor_group *group,
			struct merge_input *inputs, size_t count, struct diag *diag)
{
	struct merged merged;
	bool ok = merge_streams(device, group, inputs, count, &merged, diag);

	if (ok && merged.descriptors && merged.whole)
		ok = run_stream(device, &merged, merged.whole->address, merged.whole->size) ||
		     diag_fail(diag, "its stream did not run");
	else if (ok && merged.descriptors)
		ok = run_merged(device, group, &merged, diag);
	ok = ok && merged_finish(&merged, diag);
	merged_free(&merged);
	return ok;
}

static bool is_valid(const struct panthor_group *group, const struct panthor_stream *stream)
{
	return !stream->pad && stream->queue < group->queue_count &&
	       !stream->size == !stream->address && stream->address % CSF_STREAM_ALIGNMENT == 0 &&
	       stream->size % CSF_INSTRUCTION_SIZE == 0;
}

int panthor_submit(struct drm_call *call)
{
	const struct panthor_submit *argument = call->argument;
	struct panthor_group *group = find_group(call->file, argument->group);
	struct drm_device *device = call->file->device;
	uint64_t number = device->jobs;
	struct diag diag;
	void *items;

	if (!group || group->has_failed || argument->pad)
		return EINVAL;
	int error =
		panthor_read_array(call, &argument->streams, sizeof(struct panthor_stream), &items);
	const struct panthor_stream *streams = items;
	uint32_t count = error ? 0 : argument->streams.count;
	struct merge_input *inputs = xcalloc(count, sizeof(*inputs));

	for (uint32_t i = 0; !error && i < count; i++)
		error = is_valid(group, &streams[i]) ? 0 : EINVAL;
	for (uint32_t i = 0; !error && i < count; i++) {
		inputs[i] = (struct merge_input){ .address = streams[i].address,
						  .size = streams[i].size,
						  .queue = streams[i].queue };
		error = panthor_pass_syncs(call, &streams[i].syncs, &inputs[i].follows_all);
	}
	if (!error && !run_streams(device, group, inputs, count, &diag)) {
		diag_prepend(&diag, "job %" PRIu64 ": ", number);
		drm_note_failure(device, &diag);
		group->has_failed = true;
	}
	free(inputs);
	free(items);
	return error;
}
