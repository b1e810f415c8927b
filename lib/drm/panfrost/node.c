/* Passes buffers and jobs to Linux's panfrost driver. */
#include <inttypes.h>

#include "drm/client.h"
#include "drm/panfrost/panfrost.h"
#include "gpu/chain.h"

static int identify(struct drm_backend *backend)
{
	int error = backend->get_parameter(backend, PANFROST_PRODUCT, &backend->product);

	return error ? error
		     : backend->get_parameter(backend, PANFROST_SHADER_PRESENT, &backend->cores);
}

static int create(const struct drm_node *node, struct drm_object *object)
{
	uint32_t flags = object->buffer.flags;
	struct panfrost_create argument = {
		.size = (uint32_t)object->buffer.size,
		.flags = (flags & DRM_BUFFER_EXECUTABLE ? 0 : PANFROST_NO_EXECUTE) |
			 (flags & DRM_BUFFER_HEAP ? PANFROST_HEAP : 0),
	};
	int error = drm_ioctl(node->descriptor, PANFROST_CREATE, &argument);

	object->node_handle = argument.handle;
	object->buffer.address = argument.address;
	return error;
}

static int submit(const struct drm_node *node, const struct drm_job *job, const uint32_t *handles,
		  uint32_t count)
{
	struct panfrost_submit argument = {
		.head = job->words[PANFROST_JOB_HEAD],
		.requirements = (uint32_t)job->words[PANFROST_JOB_REQUIREMENTS],
		.done_sync = node->done_sync,
		.buffers = (uintptr_t)handles,
		.buffer_count = count,
	};

	return drm_ioctl(node->descriptor, PANFROST_SUBMIT, &argument);
}

static const uint8_t *find_header(const struct drm_submission *submission, uint64_t address)
{
	for (size_t i = 0; i < submission->buffer_count; i++) {
		const struct drm_buffer *buffer = submission->buffers[i];

		if (buffer->bytes &&
		    range_within(address - buffer->address, MALI_JOB_SIZE, buffer->size))
			return buffer->bytes + (address - buffer->address);
	}
	return NULL;
}

/* The driver reports no faults to programs, but the GPU writes a status in each job's header. */
static bool check_headers(const struct drm_submission *submission, struct diag *diag)
{
	uint64_t address = submission->job.words[PANFROST_JOB_HEAD];
	const uint8_t *header;

	for (size_t i = 0;
	     i < mali_decoder.longest_chain && (header = find_header(submission, address)); i++) {
		uint32_t status = (uint32_t)gpu_field_get(header, MALI_JOB_STATUS);

		if (GPU_BITS(status, MALI_AS_FAULTSTATUS_EXCEPTION) != MALI_EXCEPTION_DONE)
			return diag_fail(diag,
					 "its descriptor at 0x%" PRIx64 " has the status %s; the "
					 "kernel's log may say why",
					 address, mali_exception_name(status));
		address = load_le(header + mali_decoder.next_job_offset, sizeof(address));
	}
	return true;
}

const struct drm_node_calls panfrost_node_calls = {
	.get_parameter = PANFROST_GET_PARAMETER,
	.family = &mali_family,
	.identify = identify,
	.create = create,
	.submit = submit,
	.check = check_headers,
};
