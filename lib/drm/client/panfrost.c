/* Makes the calls of Linux's panfrost driver. */
#include "drm/client/client.h"

#include "drm/uapi/panfrost.h"
#include "gpu/shader/bifrost/job.h"

static int identify(struct drm_client *client)
{
	uint64_t product = 0, cores = 0;
	int error = grdrm_client_parameter(client, PANFROST_PRODUCT, &product);

	if (!error)
		error = grdrm_client_parameter(client, PANFROST_SHADER_PRESENT, &cores);
	client->product = (uint32_t)product;
	client->cores = (uint32_t)cores;
	return error;
}

static int create(const struct drm_client *client, struct drm_buffer *buffer, uint32_t *handle)
{
	struct panfrost_create argument = {
		.size = (uint32_t)buffer->size,
		.flags = (buffer->flags & DRM_BUFFER_EXECUTABLE ? 0 : PANFROST_NO_EXECUTE) |
			 (buffer->flags & DRM_BUFFER_HEAP ? PANFROST_HEAP : 0),
	};
	int error = grdrm_client_call(client, PANFROST_CREATE, &argument);

	*handle = argument.handle;
	buffer->address = argument.address;
	return error;
}

static int submit(const struct drm_client *client, const struct drm_job *job,
		  const uint32_t *handles, uint32_t count)
{
	struct panfrost_submit argument = {
		.head = job->words[PANFROST_JOB_HEAD],
		.requirements = (uint32_t)job->words[PANFROST_JOB_REQUIREMENTS],
		.done_sync = client->done_sync,
		.buffers = (uintptr_t)handles,
		.buffer_count = count,
	};

	return grdrm_client_call(client, PANFROST_SUBMIT, &argument);
}

/* The GPU writes a status in the header of each job that it has run. */
static bool find_failure(const struct gpu_memory *memory, const struct drm_job *job,
			 struct drm_job_failure *failure)
{
	uint8_t header[MALI_JOB_SIZE];

	failure->address = job->words[PANFROST_JOB_HEAD];
	for (size_t i = 0; i < MALI_LONGEST_CHAIN &&
			   memory->read(memory->context, failure->address, header, sizeof(header));
	     i++) {
		failure->status = (uint32_t)gpu_field_get(header, MALI_JOB_STATUS);
		if (GPU_BITS(failure->status, MALI_AS_FAULTSTATUS_EXCEPTION) != MALI_EXCEPTION_DONE)
			return true;
		failure->address = gpu_field_get(header, MALI_JOB_NEXT);
	}
	return false;
}

const struct drm_client_driver grdrm_panfrost_client = {
	.name = "panfrost",
	.family = MALI_FAMILY_NUMBER,
	.get_parameter = PANFROST_GET_PARAMETER,
	.mmap_offset = PANFROST_MMAP_OFFSET,
	.identify = identify,
	.create = create,
	.submit = submit,
	.find_failure = find_failure,
};
