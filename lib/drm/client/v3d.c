/* Makes the calls of Linux's v3d driver. */
#include "drm/client/client.h"

#include "drm/emulator/v3d/v3d.h"

enum {
	JOB_LIMIT_NS = 500000000
};

static int identify(struct drm_client *client)
{
	uint64_t identity = 0;
	int error = grdrm_client_parameter(client, V3D_PARAMETER_HUB_IDENT1, &identity);

	client->product = v3d_product((uint32_t)identity);
	client->cores = v3d_cores((uint32_t)identity);
	return error;
}

static int create(const struct drm_client *client, struct drm_buffer *buffer, uint32_t *handle)
{
	struct v3d_create argument = { .size = (uint32_t)buffer->size };
	int error = grdrm_client_call(client, V3D_CREATE, &argument);

	*handle = argument.handle;
	buffer->address = argument.address;
	return error;
}

static int submit(const struct drm_client *client, const struct drm_job *job,
		  const uint32_t *handles, uint32_t count)
{
	struct v3d_submit_compute argument = { .buffers = (uintptr_t)handles,
					       .buffer_count = count,
					       .done_sync = client->done_sync };

	for (unsigned i = 0; i < V3D_DISPATCH_WORDS; i++)
		argument.config[i] = (uint32_t)job->words[v3d_job_word(i)];
	return grdrm_client_call(client, V3D_SUBMIT_COMPUTE, &argument);
}

/*
 * A job leaves no status, and the fence is that of the cache clean after it. So nothing tells
 * of a bad access, and only a count tells of a reset.
 */
const struct drm_client_driver grdrm_v3d_client = {
	.name = "v3d",
	.family = V3D_FAMILY_NUMBER,
	.get_parameter = V3D_GET_PARAMETER,
	.mmap_offset = V3D_MMAP_OFFSET,
	.silent_reset_ns = JOB_LIMIT_NS,
	.resets_parameter = V3D_PARAMETER_RESETS,
	.identify = identify,
	.create = create,
	.submit = submit,
};
