/* Passes buffers and jobs to a real GPU, as a client of its kernel driver. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "drm/client/client.h"
#include "drm/emulator/internal.h"
#include "gpu/chain.h"

struct node {
	struct drm_gpu gpu;
	struct grdrm_client client;
	struct drm_space space; /* Only a driver that has spaces sets this. */
};

static struct grdrm_client *client_of(struct drm_gpu *gpu)
{
	return &((struct node *)gpu)->client;
}

static struct drm_space *space_of(struct drm_gpu *gpu)
{
	return &((struct node *)gpu)->space;
}

static int get_parameter(struct drm_gpu *gpu, uint32_t parameter, uint64_t *value)
{
	return grdrm_client_parameter(client_of(gpu), parameter, value);
}

/* As a dma-buf, a buffer can be handed to the program without handing over the node. */
static int map_exported(const struct grdrm_client *client, struct drm_object *object)
{
	int error = grdrm_client_export(client, object->node_handle, &object->memory);

	if (error)
		return error;
	void *bytes = mmap(NULL, object->buffer.size, PROT_READ | PROT_WRITE, MAP_SHARED,
			   object->memory, 0);

	if (bytes == MAP_FAILED)
		return errno;
	object->buffer.bytes = bytes;
	return 0;
}

static void destroy(struct drm_gpu *gpu, struct drm_object *object)
{
	drm_memory_destroy(object);
	grdrm_client_free(client_of(gpu), object->node_handle);
}

static int create(struct drm_gpu *gpu, struct drm_object *object)
{
	const struct grdrm_client *client = client_of(gpu);
	int error = client->driver->create(client, &object->buffer, &object->node_handle);

	if (error || object->buffer.flags & DRM_BUFFER_HEAP)
		return error;
	error = map_exported(client, object);
	if (error)
		destroy(gpu, object);
	return error;
}

static int bind(struct drm_gpu *gpu, struct drm_binding *binding)
{
	const struct grdrm_client *client = client_of(gpu);

	return client->driver->spaces->bind(client, space_of(gpu), binding->memory->node_handle,
					    binding->offset, &binding->buffer);
}

static void unbind(struct drm_gpu *gpu, struct drm_binding *binding)
{
	const struct grdrm_client *client = client_of(gpu);

	client->driver->spaces->bind(client, space_of(gpu), 0, 0, &binding->buffer);
}

/* A failed group takes no more jobs, and the program may go on. */
static int job_error(struct drm_gpu *gpu)
{
	const struct grdrm_client *client = client_of(gpu);
	const struct drm_space_calls *spaces = client->driver->spaces;
	int error = spaces ? spaces->group_error(client, space_of(gpu)) : 0;

	if (!error)
		error = grdrm_client_job_error(client, client->done_sync, &(uint64_t){ 0 });
	if (error && spaces)
		spaces->renew_group(client, space_of(gpu));
	return error;
}

static int submit_and_wait(struct drm_gpu *gpu, const struct drm_submission *submission)
{
	const struct grdrm_client *client = client_of(gpu);
	const struct drm_job_syncs syncs = { .done = client->done_sync,
					     .group = space_of(gpu)->group };
	uint32_t *handles = xcalloc(submission->buffer_count, sizeof(*handles));

	for (size_t i = 0; i < submission->buffer_count; i++)
		handles[i] = ((const struct drm_object *)submission->buffers[i])->node_handle;
	int error = client->driver->submit(client, &submission->job, handles,
					   (uint32_t)submission->buffer_count, syncs);

	free(handles);
	/* The driver ends a job that takes too long. */
	return error ? error : grdrm_client_wait(client, client->done_sync, INT64_MAX);
}

static bool read_listed(void *context, uint64_t address, void *bytes, size_t size)
{
	const struct drm_submission *submission = context;

	for (size_t i = 0; i < submission->buffer_count; i++)
		if (grdrm_buffer_read(submission->buffers[i], address, bytes, size))
			return true;
	return false;
}

static bool run(struct drm_gpu *gpu, const struct drm_submission *submission, struct diag *diag)
{
	const struct grdrm_client *client = client_of(gpu);
	const struct gpu_memory memory = { read_listed, (void *)submission };
	struct drm_job_failure failure;
	uint64_t started = clock_now_ns(NULL);
	int error = submit_and_wait(gpu, submission);

	gpu->last_job_ns = clock_now_ns(NULL) - started;
	if (error)
		return diag_fail(diag, "the kernel's driver refused it: %s", strerror(error));
	if (client->driver->find_failure &&
	    client->driver->find_failure(&memory, &submission->job, &failure))
		return diag_fail(diag,
				 "its descriptor at 0x%" PRIx64
				 " has the status %s; the kernel's log may say why",
				 failure.address,
				 gpu->sku->decoder->exception_name(failure.status));
	error = job_error(gpu);
	return !error ||
	       diag_fail(diag, "the kernel's driver gave up on it: %s; its log may say why",
			 strerror(error));
}

static void close_node(struct drm_gpu *gpu)
{
	grdrm_client_close(client_of(gpu));
	free(gpu);
}

static void explain_no_node(const struct grdrm_client *client, int error, struct diag *diag)
{
	if (error == ENODEV && !access(GRDRM_VENDOR_DEVICE, F_OK))
		diag_set(diag, GRDRM_VENDOR_ADVICE);
	else if (error == ENODEV)
		diag_set(diag, "this machine has no render node of a supported GPU; to run the "
			       "program on a software GPU, name one, as in --gpu mali-g52");
	else
		diag_set(diag, "%s: cannot open: %s; %suse a software GPU, as in --gpu mali-g52",
			 client->path, strerror(error),
			 error == EACCES ? "join the group that owns it, or " : "");
}

struct drm_gpu *drm_real_gpu_open(struct diag *diag)
{
	struct node node = { .gpu = { .get_parameter = get_parameter,
				      .create = create,
				      .destroy = destroy,
				      .unbind = unbind,
				      .run = run,
				      .close = close_node } };
	int error = grdrm_client_open(&node.client, NULL);

	if (!error && node.client.driver->spaces) {
		node.gpu.bind = bind;
		error = node.client.driver->spaces->open(&node.client, &node.space);
	}
	if (error) {
		explain_no_node(&node.client, error, diag);
		grdrm_client_close(&node.client);
		return NULL;
	}
	const struct gpu_interface *interface = gpu_interface_by_number(node.client.interface);

	node.gpu.product = node.client.product;
	node.gpu.cores = node.client.cores;
	node.gpu.sku = gpu_sku_by_product(interface, node.client.product);
	if (node.gpu.sku)
		return xmemdup(&node, sizeof(node));
	diag_set(diag, "this machine's GPU, %s 0x%" PRIx32 ", is not one of these: %s",
		 interface->name, node.client.product, gpu_sku_names().text);
	grdrm_client_close(&node.client);
	return NULL;
}
