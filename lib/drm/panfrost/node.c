/* Passes buffers and jobs to Linux's panfrost driver. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "drm/panfrost/panfrost.h"
#include "gpu/chain.h"

struct node {
	struct drm_backend backend;
	int descriptor;
	uint32_t done_sync;
};

static int get_parameter(struct drm_backend *backend, uint32_t parameter, uint64_t *value)
{
	struct panfrost_parameter argument = { .parameter = parameter };
	int error = drm_node_call(((struct node *)backend)->descriptor, PANFROST_GET_PARAMETER,
				  &argument);

	*value = argument.value;
	return error;
}

static int create(struct drm_backend *backend, struct drm_object *object)
{
	const struct node *node = (struct node *)backend;
	uint32_t flags = object->buffer.flags;
	struct panfrost_create argument = {
		.size = (uint32_t)object->buffer.size,
		.flags = (flags & DRM_BUFFER_EXECUTABLE ? 0 : PANFROST_NO_EXECUTE) |
			 (flags & DRM_BUFFER_HEAP ? PANFROST_HEAP : 0),
	};
	int error = drm_node_call(node->descriptor, PANFROST_CREATE, &argument);

	if (error)
		return error;
	object->node_handle = argument.handle;
	object->buffer.address = argument.address;
	return drm_node_map(node->descriptor, object);
}

static void destroy(struct drm_backend *backend, struct drm_object *object)
{
	drm_node_destroy(((struct node *)backend)->descriptor, object);
}

static int submit_and_wait(const struct node *node, const struct drm_submission *submission)
{
	uint32_t *handles = xcalloc(submission->buffer_count, sizeof(*handles));
	struct panfrost_submit submit = {
		.head = submission->job.words[PANFROST_JOB_HEAD],
		.requirements = (uint32_t)submission->job.words[PANFROST_JOB_REQUIREMENTS],
		.done_sync = node->done_sync,
		.buffers = (uintptr_t)handles,
		.buffer_count = (uint32_t)submission->buffer_count,
	};
	/* The driver ends a job that takes too long. */
	struct drm_sync_wait wait = { .handles = (uintptr_t)&node->done_sync,
				      .count = 1,
				      .deadline_ns = INT64_MAX };

	for (size_t i = 0; i < submission->buffer_count; i++)
		handles[i] = ((const struct drm_object *)submission->buffers[i])->node_handle;
	int error = drm_node_call(node->descriptor, PANFROST_SUBMIT, &submit);

	free(handles);
	return error ? error : drm_node_call(node->descriptor, DRM_SYNC_WAIT, &wait);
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

static bool run(struct drm_backend *backend, const struct drm_submission *submission,
		struct diag *diag)
{
	int64_t started = drm_now_ns();
	int error = submit_and_wait((struct node *)backend, submission);

	backend->last_job_ns = (uint64_t)(drm_now_ns() - started);
	return error ? diag_fail(diag, "the kernel's driver refused it: %s", strerror(error))
		     : check_headers(submission, diag);
}

static void close_node(struct drm_backend *backend)
{
	close(((struct node *)backend)->descriptor);
	free(backend);
}

struct drm_backend *panfrost_open_node(int descriptor, struct diag *diag)
{
	struct node node = { .backend = { .get_parameter = get_parameter,
					  .create = create,
					  .destroy = destroy,
					  .run = run,
					  .close = close_node },
			     .descriptor = descriptor };
	struct drm_handle sync = { 0 };
	uint64_t product;
	int error = get_parameter(&node.backend, PANFROST_PRODUCT, &product);

	if (!error)
		error = get_parameter(&node.backend, PANFROST_SHADER_PRESENT, &node.backend.cores);
	if (!error)
		error = drm_node_call(descriptor, DRM_SYNC_CREATE, &sync);
	if (error) {
		diag_set(diag, "the panfrost render node does not answer: %s", strerror(error));
		return NULL;
	}
	node.done_sync = sync.handle;
	node.backend.product = product;
	node.backend.gpu = gpu_sku_by_product(&mali_family, product);
	if (node.backend.gpu)
		return xmemdup(&node, sizeof(node));
	diag_set(diag, "this machine's GPU, Mali 0x%" PRIx64 ", is not one of these: %s", product,
		 gpu_sku_names().text);
	return NULL;
}
