/*
 * The jobs that Linux's v3d does on the CPU: indirect dispatches and timestamps. Mesa leaves them
 * to a kernel that offers them, and from 26.2 its Vulkan driver accepts no other kernel.
 */
#include <errno.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "drm/emulator/v3d/v3d.h"

enum {
	MAX_BUFFERS = 2,
	TIMESTAMP_SIZE = sizeof(uint64_t)
};

struct cpu_job {
	struct drm_call *call;
	uint32_t buffers[MAX_BUFFERS];
	union {
		struct v3d_extension header;
		struct v3d_indirect indirect;
		struct v3d_take_timestamps take;
		struct v3d_reset_timestamps reset;
		struct v3d_copy_timestamps copy;
	};
};

/* NULL unless the handle is open and its buffer holds all of those bytes. */
static uint8_t *bytes_at(const struct cpu_job *job, uint32_t handle, uint64_t offset, size_t size)
{
	const struct drm_object *object = drm_buffer_find(job->call->file, handle);

	return object && range_within(offset, size, object->buffer.size)
		       ? object->buffer.bytes + offset
		       : NULL;
}

static int dispatch_indirectly(struct cpu_job *job)
{
	const size_t word = sizeof(uint32_t);
	struct v3d_indirect *indirect = &job->indirect;
	const uint8_t *counts = bytes_at(job, job->buffers[0], indirect->offset, 3 * word);
	uint32_t batches = (indirect->group_size + V3D_BATCH_SIZE - 1) / V3D_BATCH_SIZE;

	if (!counts)
		return EINVAL;
	for (size_t axis = 0; axis < 3; axis++) {
		uint32_t count = (uint32_t)load_le(counts + axis * word, word);
		uint32_t index = indirect->uniform_indices[axis];
		uint8_t *uniform = bytes_at(job, indirect->uniforms, (uint64_t)index * word, word);

		if (index != V3D_NO_UNIFORM && !uniform)
			return EINVAL;
		if (uniform)
			store_le(uniform, word, count);
		indirect->dispatch.config[axis] = count << V3D_CSD_CFG012_NUM_WGS_SHIFT;
		batches *= count;
	}
	indirect->dispatch.config[V3D_WORD_CFG4 - V3D_WORD_CFG0] = batches - 1;
	/* Vulkan says that a dispatch of no workgroups does nothing. */
	return batches ? v3d_dispatch(job->call, &indirect->dispatch) : 0;
}

struct timestamp {
	uint8_t *bytes;
	enum drm_sync_state *sync;
};

static int find_timestamp(const struct cpu_job *job, uint32_t buffer, uint64_t offset,
			  uint64_t syncs, uint64_t index, struct timestamp *timestamp)
{
	uint32_t handle;

	if (!drm_read_program(job->call, syncs + index * sizeof(handle), &handle, sizeof(handle)))
		return EFAULT;
	timestamp->bytes = bytes_at(job, buffer, offset, TIMESTAMP_SIZE);
	timestamp->sync = drm_sync_find(job->call->file, handle);
	if (!timestamp->sync)
		return ENOENT;
	return timestamp->bytes ? 0 : EINVAL;
}

static int find_listed_timestamp(const struct cpu_job *job, uint32_t buffer, uint64_t offsets,
				 uint64_t syncs, uint64_t index, struct timestamp *timestamp)
{
	uint32_t offset;

	return drm_read_program(job->call, offsets + index * sizeof(offset), &offset,
				sizeof(offset))
		       ? find_timestamp(job, buffer, offset, syncs, index, timestamp)
		       : EFAULT;
}

/* Those after the first are for further views of a multiview pass, and stay zero. */
static int take_timestamps(struct cpu_job *job)
{
	for (uint64_t i = 0; i < job->take.count; i++) {
		struct timestamp timestamp;
		int error = find_listed_timestamp(job, job->buffers[0], job->take.offsets,
						  job->take.syncs, i, &timestamp);

		if (error)
			return error;
		store_le(timestamp.bytes, TIMESTAMP_SIZE, i ? 0 : clock_now_ns(NULL));
		*timestamp.sync = DRM_SYNC_SIGNALLED;
	}
	return 0;
}

static int reset_timestamps(struct cpu_job *job)
{
	for (uint64_t i = 0; i < job->reset.count; i++) {
		struct timestamp timestamp;
		int error =
			find_timestamp(job, job->buffers[0], job->reset.offset + i * TIMESTAMP_SIZE,
				       job->reset.syncs, i, &timestamp);

		if (error)
			return error;
		store_le(timestamp.bytes, TIMESTAMP_SIZE, 0);
		*timestamp.sync = DRM_SYNC_EMPTY;
	}
	return 0;
}

static int copy_timestamps(struct cpu_job *job)
{
	const struct v3d_copy_timestamps *copy = &job->copy;
	size_t size = copy->wide ? sizeof(uint64_t) : sizeof(uint32_t);

	for (uint64_t i = 0; i < copy->count; i++) {
		uint8_t *result = bytes_at(job, job->buffers[0], copy->offset + i * copy->stride,
					   copy->with_availability ? 2 * size : size);
		struct timestamp timestamp;
		int error = find_listed_timestamp(job, job->buffers[1], copy->offsets, copy->syncs,
						  i, &timestamp);

		if (error || !result)
			return error ? error : EINVAL;
		bool available = *timestamp.sync == DRM_SYNC_SIGNALLED;

		if (available || copy->partial)
			store_le(result, size, load_le(timestamp.bytes, size));
		if (copy->with_availability)
			store_le(result + size, size, available);
	}
	return 0;
}

static int run_extension(struct drm_call *call, uint64_t extension)
{
	static const struct {
		int (*run)(struct cpu_job *job);
		size_t size;
		uint32_t buffer_count;
	} kinds[] = {
		[V3D_EXTENSION_INDIRECT] = { dispatch_indirectly, sizeof(struct v3d_indirect), 1 },
		[V3D_EXTENSION_TAKE_TIMESTAMPS] = { take_timestamps,
						    sizeof(struct v3d_take_timestamps), 1 },
		[V3D_EXTENSION_RESET_TIMESTAMPS] = { reset_timestamps,
						     sizeof(struct v3d_reset_timestamps), 1 },
		[V3D_EXTENSION_COPY_TIMESTAMPS] = { copy_timestamps,
						    sizeof(struct v3d_copy_timestamps), 2 },
	};
	const struct v3d_submit_cpu *argument = call->argument;
	struct cpu_job job = { .call = call };

	if (!drm_read_program(call, extension, &job.header, sizeof(job.header)))
		return EFAULT;
	uint32_t id = job.header.id;

	if (id >= COUNT_OF(kinds) || !kinds[id].run || job.header.next ||
	    argument->buffer_count != kinds[id].buffer_count)
		return EINVAL;
	if (!drm_read_program(call, extension, &job.indirect, kinds[id].size) ||
	    !drm_read_program(call, argument->buffers, job.buffers,
			      argument->buffer_count * sizeof(job.buffers[0])))
		return EFAULT;
	return kinds[id].run(&job);
}

/* Mesa always gives the sync objects first, and then the work. */
int v3d_submit_cpu(struct drm_call *call)
{
	const struct v3d_submit_cpu *argument = call->argument;
	struct v3d_syncs syncs;

	if (argument->flags != V3D_SUBMIT_HAS_EXTENSIONS)
		return EINVAL;
	int error = v3d_read_syncs(call, argument->extensions, &syncs);

	if (!error)
		error = syncs.header.next ? run_extension(call, syncs.header.next) : EINVAL;
	return error ? error : v3d_signal_syncs(call, 0, &syncs);
}
