#include <errno.h>

#include "drm/panfrost.h"
#include "gpu/interface/mali-jm/mali.h"
#include "tests/capture/client.h"

enum {
	LARGEST_WORKGROUP = 256 /* that Mesa lets OpenCL run */
};

static int mmap_offset(uint32_t handle, uint64_t *offset)
{
	struct drm_panfrost_mmap_bo argument = { .handle = handle };
	int error = call(DRM_IOCTL_PANFROST_MMAP_BO, &argument);

	*offset = argument.offset;
	return error;
}

static int wait_for(uint32_t handle)
{
	return call(DRM_IOCTL_PANFROST_WAIT_BO,
		    &(struct drm_panfrost_wait_bo){ .handle = handle, .timeout_ns = INT64_MAX });
}

static int get_first_parameter(uint32_t pad)
{
	return call(DRM_IOCTL_PANFROST_GET_PARAM, &(struct drm_panfrost_get_param){ .pad = pad });
}

static struct buffer create(void)
{
	struct drm_panfrost_create_bo argument = { .size = GPU_PAGE_SIZE,
						   .flags = PANFROST_BO_NOEXEC };

	EXPECT(!call(DRM_IOCTL_PANFROST_CREATE_BO, &argument));
	return (struct buffer){ .handle = argument.handle, .address = argument.offset };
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
	EXPECT(!call(DRM_IOCTL_PANFROST_SUBMIT,
		     &(struct drm_panfrost_submit){ .jc = job.address,
						    .out_sync = done_sync,
						    .bo_handles = (uintptr_t)handles,
						    .bo_handle_count = LISTED }));
}

static void check_calls(struct buffer buffer, uint32_t unknown)
{
	struct drm_panfrost_submit submit = { .jc = buffer.address,
					      .bo_handles = 1,
					      .bo_handle_count = 1 };
	struct drm_panfrost_get_param workgroup = {
		.param = DRM_PANFROST_PARAM_THREAD_MAX_WORKGROUP_SZ
	};

	EXPECT(!call(DRM_IOCTL_PANFROST_GET_PARAM, &workgroup) &&
	       workgroup.value == LARGEST_WORKGROUP);
	EXPECT(call(DRM_IOCTL_PANFROST_CREATE_BO, &(struct drm_panfrost_create_bo){ 0 }) == EINVAL);
	EXPECT(call(DRM_IOCTL_PANFROST_CREATE_BO,
		    &(struct drm_panfrost_create_bo){ .size = 1, .flags = PANFROST_BO_HEAP }) ==
	       EINVAL);
	EXPECT(call(DRM_IOCTL_PANFROST_CREATE_BO,
		    &(struct drm_panfrost_create_bo){ .size = UINT32_MAX }) == ENOSPC);
	EXPECT(call(DRM_IOCTL_PANFROST_GET_PARAM,
		    &(struct drm_panfrost_get_param){ .param = DRM_PANFROST_PARAM_AFBC_FEATURES +
							       1 }) == EINVAL);
	EXPECT(call(DRM_IOCTL_PANFROST_GET_BO_OFFSET,
		    &(struct drm_panfrost_get_bo_offset){ .handle = unknown }) == ENOENT);
	EXPECT(call(DRM_IOCTL_PANFROST_SUBMIT, &submit) == EFAULT);
	submit.bo_handles = (uintptr_t)&unknown;
	EXPECT(call(DRM_IOCTL_PANFROST_SUBMIT, &submit) == ENOENT);
}

const struct client_driver panfrost_calls = {
	.create_request = DRM_IOCTL_PANFROST_CREATE_BO,
	.mmap_offset = mmap_offset,
	.wait = wait_for,
	.get_first_parameter = get_first_parameter,
	.create = create,
	.write = write_value,
	.check_calls = check_calls,
};
