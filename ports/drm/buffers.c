/* Each mapping is one of the kernel's buffers. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ports/drm/port.h"

void gr_drm_list_handles(struct gr_drm *drm)
{
	drm->handle_count = 0;
	for (uint32_t i = 0; i < drm->buffer_count; i++)
		if (drm->buffers[i].is_held)
			drm->handles[drm->handle_count++] = drm->buffers[i].handle;
}

int gr_drm_add_buffer(struct gr_drm *drm, const struct gr_drm_buffer *buffer)
{
	struct gr_drm_buffer *buffers =
		reallocarray(drm->buffers, drm->buffer_count + 1, sizeof(*buffers));
	uint32_t *handles = reallocarray(drm->handles, drm->buffer_count + 1, sizeof(*handles));

	drm->buffers = buffers ? buffers : drm->buffers;
	drm->handles = handles ? handles : drm->handles;
	if (!buffers || !handles)
		return ENOMEM;
	drm->buffers[drm->buffer_count++] = *buffer;
	drm->imported_count += buffer->dma_buf >= 0;
	if (buffer->is_held)
		drm->handles[drm->handle_count++] = buffer->handle;
	return 0;
}

void gr_drm_remove_buffer(struct gr_drm *drm, struct gr_drm_buffer *buffer)
{
	munmap(buffer->buffer.bytes, buffer->buffer.size);
	grdrm_client_free(&drm->client, buffer->handle);
	if (buffer->dma_buf >= 0) {
		close(buffer->dma_buf);
		drm->imported_count--;
	}
	*buffer = drm->buffers[--drm->buffer_count];
	gr_drm_list_handles(drm);
}

struct gr_drm_buffer *gr_drm_find_buffer(const struct gr_drm *drm, uint32_t handle)
{
	for (uint32_t i = 0; i < drm->buffer_count; i++)
		if (drm->buffers[i].handle == handle)
			return &drm->buffers[i];
	return NULL;
}

static int map_and_add(struct gr_drm *drm, struct gr_drm_buffer *made)
{
	struct drm_buffer *buffer = &made->buffer;
	uint64_t offset;
	int error = drm->client.driver->mmap_offset(&drm->client, made->handle, &offset);

	if (error)
		return error;
	buffer->bytes = mmap(NULL, buffer->size, PROT_READ | PROT_WRITE, MAP_SHARED,
			     drm->client.node, (off_t)offset);
	if (buffer->bytes == MAP_FAILED)
		return errno;
	error = gr_drm_add_buffer(drm, made);
	if (error)
		munmap(buffer->bytes, buffer->size);
	return error;
}

static int create_buffer(struct gr_drm *drm, struct gr_allocation *allocation)
{
	struct gr_drm_buffer made = {
		.buffer.size = allocation->size,
		.buffer.flags = allocation->access & GR_ACCESS_EXECUTE ? DRM_BUFFER_EXECUTABLE : 0,
		.dma_buf = -1,
		.is_held = true,
		.port = GR_NONE,
	};
	int error = allocation->size > UINT32_MAX
			    ? ENOMEM
			    : drm->client.driver->create(&drm->client, &made.buffer, &made.handle);

	if (error)
		return error;
	error = map_and_add(drm, &made);
	if (error) {
		grdrm_client_free(&drm->client, made.handle);
		return error;
	}
	allocation->cpu = made.buffer.bytes;
	allocation->bus = made.buffer.address;
	allocation->handle = made.handle;
	allocation->zeroed = true;
	return 0;
}

int gr_drm_allocate(void *context, struct gr_allocation *allocation)
{
	struct gr_drm *drm = context;

	if (!(allocation->flags & GR_ALLOCATE_CPU_ONLY))
		return drm->error = create_buffer(drm, allocation);
	allocation->cpu = malloc(allocation->size);
	return drm->error = allocation->cpu ? 0 : ENOMEM;
}

/* libgr releases mappings only as it unloads, so the buffers that wait for its ports go too. */
void gr_drm_release(void *context, const struct gr_allocation *allocation)
{
	struct gr_drm *drm = context;

	if (allocation->flags & GR_ALLOCATE_CPU_ONLY) {
		free(allocation->cpu);
		return;
	}
	for (uint32_t i = drm->buffer_count; i--;)
		if (drm->buffers[i].handle == allocation->handle || !drm->buffers[i].is_held)
			gr_drm_remove_buffer(drm, &drm->buffers[i]);
}
