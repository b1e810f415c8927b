#include <errno.h>
#include <string.h>

#include "drm/uapi/v3d.h"
#include "gpu/interface/v3d/v3d.h"
#include "tests/capture/client.h"
#include "tests/model/qpu/assembler.h"

#define STORE_UNIFORM                                                                              \
	"nop; ldunifrf.rf0\nnop; ldunifrf.rf1\nnop; mov tmud, rf1\nnop; mov tmua, rf0\ntmuwt -\n"

enum {
	UNIFORMS = GPU_PAGE_SIZE / 2,
	MOST_POLLS = 100
};

static struct buffer create(void)
{
	struct v3d_create argument = { .size = GPU_PAGE_SIZE };

	EXPECT(!call(V3D_CREATE, &argument));
	return (struct buffer){ .handle = argument.handle, .address = argument.address };
}

/* Of one thread. */
static struct v3d_submit_compute prepare(struct buffer job, uint64_t address, uint64_t value)
{
	const uint32_t uniforms[] = { (uint32_t)address, (uint32_t)value,
				      (uint32_t)(address + sizeof(uint32_t)),
				      (uint32_t)(value >> 32) };
	const uint32_t one_group = 1U << V3D_CSD_CFG012_NUM_WGS_SHIFT;
	byte_array code = { 0 };
	struct diag diag;

	EXPECT(qpu_assemble(STORE_UNIFORM STORE_UNIFORM "end\n", &code, &diag));
	memcpy(job.words, code.items, code.count);
	memcpy((uint8_t *)job.words + UNIFORMS, uniforms, sizeof(uniforms));
	ARRAY_FREE(code);
	return (struct v3d_submit_compute){
		.config = { one_group, one_group, one_group,
			    1U << V3D_CSD_CFG3_WGS_PER_SG_SHIFT | 1U << V3D_CSD_CFG3_WG_SIZE_SHIFT,
			    0, (uint32_t)job.address, (uint32_t)job.address + UNIFORMS }
	};
}

static void write_value(struct buffer job, uint64_t address, uint64_t value,
			const uint32_t handles[LISTED], uint32_t done_sync)
{
	struct v3d_submit_compute submit = prepare(job, address, value);

	submit.buffers = (uintptr_t)handles;
	submit.buffer_count = LISTED;
	submit.done_sync = done_sync;
	EXPECT(!call(V3D_SUBMIT_COMPUTE, &submit));
}

static void check_sync_lists(struct v3d_submit_compute submit)
{
	struct drm_handle done = { 0 };

	EXPECT(!call(DRM_SYNC_CREATE, &done));
	struct drm_sync_wait wait = { .handles = (uintptr_t)&done.handle, .count = 1 };
	struct v3d_sync signal = { .handle = done.handle + 1 };
	struct v3d_syncs syncs = { .signals = (uintptr_t)&signal, .signal_count = 1 };

	submit.flags = V3D_SUBMIT_HAS_EXTENSIONS;
	submit.extensions = (uintptr_t)&syncs;
	EXPECT(call(V3D_SUBMIT_COMPUTE, &submit) == EINVAL);
	syncs.header.id = V3D_EXTENSION_SYNCS;
	EXPECT(call(V3D_SUBMIT_COMPUTE, &submit) == ENOENT);
	signal.handle = done.handle;
	EXPECT(call(DRM_SYNC_WAIT, &wait) == EINVAL);
	EXPECT(!call(V3D_SUBMIT_COMPUTE, &submit) && !call(DRM_SYNC_WAIT, &wait));
}

/* tests/capture/indirect.c has the CPU jobs that succeed. */
static void check_bad_cpu_jobs(struct buffer buffer)
{
	struct v3d_indirect indirect = { .header.id = V3D_EXTENSION_INDIRECT,
					 .offset = UINT32_MAX };
	struct v3d_reset_timestamps reset = { .header.id = V3D_EXTENSION_RESET_TIMESTAMPS,
					      .count = 1 };
	struct v3d_syncs syncs = { .header.id = V3D_EXTENSION_SYNCS };
	struct v3d_submit_cpu submit = { (uintptr_t)&buffer.handle, 1, V3D_SUBMIT_HAS_EXTENSIONS,
					 (uintptr_t)&syncs };
	struct drm_handle sync = { 0 };

	EXPECT(call(V3D_SUBMIT_CPU, &submit) == EINVAL);
	syncs.header.next = (uintptr_t)&indirect;
	EXPECT(call(V3D_SUBMIT_CPU, &submit) == EINVAL);
	indirect.offset = 0;
	EXPECT(call(V3D_SUBMIT_CPU, &submit) == EINVAL); /* its uniforms are in no buffer */
	indirect.header.id = V3D_EXTENSION_COPY_TIMESTAMPS + 1;
	EXPECT(call(V3D_SUBMIT_CPU, &submit) == EINVAL);

	syncs.header.next = (uintptr_t)&reset;
	EXPECT(call(V3D_SUBMIT_CPU, &submit) == EFAULT);
	reset.syncs = (uintptr_t)&sync.handle;
	EXPECT(call(V3D_SUBMIT_CPU, &submit) == ENOENT);
	EXPECT(!call(DRM_SYNC_CREATE, &sync) && !call(V3D_SUBMIT_CPU, &submit));
	reset.offset = UINT32_MAX;
	EXPECT(call(V3D_SUBMIT_CPU, &submit) == EINVAL);
}

static void check_calls(struct buffer buffer, uint32_t unknown)
{
	struct v3d_submit_compute submit = { .buffers = 1, .buffer_count = 1 };
	int polls = 0;

	EXPECT(call(V3D_CREATE, &(struct v3d_create){ 0 }) == EINVAL);
	EXPECT(call(V3D_CREATE, &(struct v3d_create){ .size = 1, .flags = 1 }) == EINVAL);
	EXPECT(call(V3D_CREATE, &(struct v3d_create){ .size = UINT32_MAX }) == ENOSPC);
	EXPECT(call(V3D_GET_PARAMETER,
		    &(struct drm_parameter){ .parameter = V3D_PARAMETER_COUNT }) == EINVAL);
	EXPECT(call(V3D_GET_ADDRESS, &(struct v3d_address){ .handle = unknown }) == ENOENT);
	EXPECT(call(V3D_SUBMIT_COMPUTE, &submit) == EFAULT);
	submit.buffers = (uintptr_t)&unknown;
	EXPECT(call(V3D_SUBMIT_COMPUTE, &submit) == ENOENT);

	struct buffer job = make_buffer();
	uint32_t handles[] = { job.handle, buffer.handle };

	submit = prepare(job, buffer.address, 1);
	submit.buffers = (uintptr_t)handles;
	submit.buffer_count = COUNT_OF(handles);
	check_bad_cpu_jobs(buffer);
	check_sync_lists(submit);
	/* A program that waits by polling must not wait for ever. */
	while (call(V3D_WAIT, &(struct drm_buffer_wait){ .handle = buffer.handle }) == ETIME)
		EXPECT(++polls < MOST_POLLS);
	EXPECT(buffer.words[0] == 1);
}

const struct client_driver v3d_calls = {
	.create_request = V3D_CREATE,
	.mmap_offset = V3D_MMAP_OFFSET,
	.wait = V3D_WAIT,
	.get_parameter = V3D_GET_PARAMETER,
	.create = create,
	.write = write_value,
	.check_calls = check_calls,
};
