#include <errno.h>

#include "drm/uapi/panfrost.h"
#include "gpu/interface/mali-jm/mali.h"
#include "tests/capture/client.h"

enum {
	LARGEST_WORKGROUP = 256 /* that Mesa lets OpenCL run */
};

static struct buffer create(void)
{
	struct panfrost_create argument = { .size = GPU_PAGE_SIZE, .flags = PANFROST_NO_EXECUTE };

	EXPECT(!call(PANFROST_CREATE, &argument));
	return (struct buffer){ .handle = argument.handle, .address = argument.address };
}

static void write_value(struct buffer job, uint64_t address, uint64_t value,
			const uint32_t handles[LISTED], uint32_t done_sync)
{
	uint8_t *descriptor = (uint8_t *)job.words;

	gpu_field_set(descriptor, MALI_JOB_IS_64_BIT, 1);
	gpu_field_set(descriptor, MALI_JOB_TYPE, MALI_JOB_KIND_WRITE_VALUE);
	gpu_field_set(descriptor, MALI_JOB_INDEX, 1);
	gpu_field_set(descriptor, MALI_WRITE_VALUE_JOB_ADDRESS, address);
	gpu_field_set(descriptor, MALI_WRITE_VALUE_JOB_TYPE, MALI_WRITE_VALUE_IMMEDIATE_64);
	gpu_field_set(descriptor, MALI_WRITE_VALUE_JOB_IMMEDIATE, value);
	EXPECT(!call(PANFROST_SUBMIT, &(struct panfrost_submit){ .head = job.address,
								 .done_sync = done_sync,
								 .buffers = (uintptr_t)handles,
								 .buffer_count = LISTED }));
}

static void check_calls(struct buffer buffer, uint32_t unknown)
{
	struct panfrost_submit submit = { .head = buffer.address, .buffers = 1, .buffer_count = 1 };
	struct drm_parameter workgroup = { .parameter = PANFROST_MAX_WORKGROUP_SIZE };

	EXPECT(!call(PANFROST_GET_PARAMETER, &workgroup) && workgroup.value == LARGEST_WORKGROUP);
	EXPECT(call(PANFROST_CREATE, &(struct panfrost_create){ 0 }) == EINVAL);
	EXPECT(call(PANFROST_CREATE,
		    &(struct panfrost_create){ .size = 1, .flags = PANFROST_HEAP }) == EINVAL);
	EXPECT(call(PANFROST_CREATE, &(struct panfrost_create){ .size = UINT32_MAX }) == ENOSPC);
	EXPECT(call(PANFROST_GET_PARAMETER,
		    &(struct drm_parameter){ .parameter = PANFROST_PARAMETER_COUNT }) == EINVAL);
	EXPECT(call(PANFROST_GET_ADDRESS, &(struct drm_locate){ .handle = unknown }) == ENOENT);
	EXPECT(call(PANFROST_SUBMIT, &submit) == EFAULT);
	submit.buffers = (uintptr_t)&unknown;
	EXPECT(call(PANFROST_SUBMIT, &submit) == ENOENT);
}

const struct client_driver panfrost_calls = {
	.create_request = PANFROST_CREATE,
	.mmap_offset = PANFROST_MMAP_OFFSET,
	.wait = PANFROST_WAIT,
	.get_parameter = PANFROST_GET_PARAMETER,
	.create = create,
	.write = write_value,
	.check_calls = check_calls,
};
