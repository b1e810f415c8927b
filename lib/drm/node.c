/* Finds the machine's render node, and passes buffers and jobs to it. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "drm/client.h"
#include "drm/node.h"
#include "gpu/gpu.h"

/* As a dma-buf, a buffer can be handed to the program without handing over the node. */
static int map_exported(int node, struct drm_object *object)
{
	struct drm_export exported = { .handle = object->node_handle, .flags = O_RDWR | O_CLOEXEC };
	int error = drm_ioctl(node, DRM_EXPORT_BUFFER, &exported);

	if (error)
		return error;
	object->memory = exported.descriptor;
	void *bytes = mmap(NULL, object->buffer.size, PROT_READ | PROT_WRITE, MAP_SHARED,
			   object->memory, 0);

	if (bytes == MAP_FAILED)
		return errno;
	object->buffer.bytes = bytes;
	return 0;
}

static int get_parameter(struct drm_backend *backend, uint32_t parameter, uint64_t *value)
{
	const struct drm_node *node = (struct drm_node *)backend;
	struct drm_parameter argument = { .parameter = parameter };
	int error = drm_ioctl(node->descriptor, node->calls->get_parameter, &argument);

	*value = argument.value;
	return error;
}

static void destroy(struct drm_backend *backend, struct drm_object *object)
{
	drm_memory_destroy(object);
	drm_ioctl(((struct drm_node *)backend)->descriptor, DRM_CLOSE_BUFFER,
		  &(struct drm_handle){ .handle = object->node_handle });
}

static int create(struct drm_backend *backend, struct drm_object *object)
{
	const struct drm_node *node = (struct drm_node *)backend;
	int error = node->calls->create(node, object);

	if (error || object->buffer.flags & DRM_BUFFER_HEAP)
		return error;
	error = map_exported(node->descriptor, object);
	if (error)
		destroy(backend, object);
	return error;
}

static int submit_and_wait(const struct drm_node *node, const struct drm_submission *submission)
{
	uint32_t *handles = xcalloc(submission->buffer_count, sizeof(*handles));

	for (size_t i = 0; i < submission->buffer_count; i++)
		handles[i] = ((const struct drm_object *)submission->buffers[i])->node_handle;
	int error = node->calls->submit(node, &submission->job, handles,
					(uint32_t)submission->buffer_count);

	free(handles);
	/* The driver ends a job that takes too long. */
	return error ? error : drm_wait_for_sync(node->descriptor, node->done_sync, INT64_MAX);
}

static bool run(struct drm_backend *backend, const struct drm_submission *submission,
		struct diag *diag)
{
	const struct drm_node *node = (struct drm_node *)backend;
	int64_t started = drm_now_ns();
	int error = submit_and_wait(node, submission);

	backend->last_job_ns = (uint64_t)(drm_now_ns() - started);
	if (error)
		return diag_fail(diag, "the kernel's driver refused it: %s", strerror(error));
	if (node->calls->check && !node->calls->check(submission, diag))
		return false;
	error = drm_sync_error(node->descriptor, node->done_sync);
	return !error ||
	       diag_fail(diag, "the kernel's driver gave up on it: %s; its log may say why",
			 strerror(error));
}

static void close_node(struct drm_backend *backend)
{
	close(((struct drm_node *)backend)->descriptor);
	free(backend);
}

/* Takes over the descriptor if it succeeds. */
static struct drm_backend *open_backend(int descriptor, const struct drm_driver *driver,
					struct diag *diag)
{
	struct drm_node node = { .backend = { .get_parameter = get_parameter,
					      .create = create,
					      .destroy = destroy,
					      .run = run,
					      .close = close_node },
				 .calls = driver->node,
				 .descriptor = descriptor };
	struct drm_handle sync = { 0 };
	int error = node.calls->identify(&node.backend);

	if (!error)
		error = drm_ioctl(descriptor, DRM_SYNC_CREATE, &sync);
	if (error) {
		diag_set(diag, "the %s render node does not answer: %s", driver->name,
			 strerror(error));
		return NULL;
	}
	node.done_sync = sync.handle;
	node.backend.gpu = gpu_sku_by_product(node.calls->family, node.backend.product);
	if (node.backend.gpu)
		return xmemdup(&node, sizeof(node));
	diag_set(diag, "this machine's GPU, %s 0x%" PRIx64 ", is not one of these: %s",
		 node.calls->family->name, node.backend.product, gpu_sku_names().text);
	return NULL;
}

static const struct drm_driver *identify(int node, const struct drm_driver *const *drivers,
					 size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (drm_is_driver(node, drivers[i]->name))
			return drivers[i];
	return NULL;
}

struct drm_backend *drm_node_open(const struct drm_driver *const *drivers, size_t count,
				  const struct drm_driver **found, struct diag *diag)
{
	diag_set(diag, "this machine has no render node of a supported GPU; to run the program on "
		       "a model, name one, as in --gpu mali-g52");
	for (int i = 0; i < DRM_RENDER_MINORS; i++) {
		char path[32];

		snprintf(path, sizeof(path), "/dev/dri/renderD%d", DRM_FIRST_RENDER_MINOR + i);
		int node = open(path, O_RDWR | O_CLOEXEC);

		if (node < 0) {
			if (errno == EACCES)
				diag_set(diag,
					 "%s: cannot open: %s; join the group that owns it, or use "
					 "a "
					 "model, as in --gpu mali-g52",
					 path, strerror(errno));
			continue;
		}
		*found = identify(node, drivers, count);
		struct drm_backend *backend = *found ? open_backend(node, *found, diag) : NULL;

		if (backend)
			return backend;
		close(node);
	}
	return NULL;
}
