/* Each mapping is one of the kernel's buffers. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ports/drm/port.h"

void gr_drm_list_handles(struct gr_drm_user *user)
{
	user->handle_count = 0;
	for (uint32_t i = 0; i < user->buffer_count; i++)
		if (user->buffers[i].is_held)
			user->handles[user->handle_count++] = user->buffers[i].handle;
}

int gr_drm_add_buffer(struct gr_drm_user *user, const struct gr_drm_buffer *buffer)
{
	struct gr_drm_buffer *buffers =
		reallocarray(user->buffers, user->buffer_count + 1, sizeof(*buffers));
	uint32_t *handles = reallocarray(user->handles, user->buffer_count + 1, sizeof(*handles));

	user->buffers = buffers ? buffers : user->buffers;
	user->handles = handles ? handles : user->handles;
	if (!buffers || !handles)
		return ENOMEM;
	user->buffers[user->buffer_count++] = *buffer;
	user->imported_count += buffer->dma_buf >= 0;
	if (buffer->is_held)
		user->handles[user->handle_count++] = buffer->handle;
	return 0;
}

int gr_drm_bind(void *context, uint64_t address, const struct gr_allocation *allocation)
{
	struct gr_drm_user *user = context;
	const struct grdrm_client *client = &user->drm->client;
	struct gr_drm_buffer *buffer = gr_drm_find_buffer(user, allocation->handle);
	const struct drm_buffer place = {
		.flags = (allocation->access & GR_ACCESS_WRITE ? 0 : DRM_BUFFER_GPU_READS_ONLY) |
			 (allocation->access & GR_ACCESS_EXECUTE ? DRM_BUFFER_EXECUTABLE : 0),
		.address = address,
		.size = allocation->size
	};

	user->drm->error =
		client->driver->spaces->bind(client, &user->space, buffer->handle, 0, &place);
	if (user->drm->error)
		return user->drm->error;
	for (uint32_t i = 0; i < user->buffer_count; i++)
		if (user->buffers[i].place.address == address)
			user->buffers[i].place.size = 0;
	buffer->place = place;
	return 0;
}

int gr_drm_renew_space(struct gr_drm_user *user)
{
	const struct grdrm_client *client = &user->drm->client;
	const struct drm_space_calls *spaces = client->driver->spaces;

	spaces->close(client, &user->space);
	int error = spaces->open(client, &user->space);

	for (uint32_t i = 0; !error && i < user->buffer_count; i++)
		if (user->buffers[i].place.size)
			error = spaces->bind(client, &user->space, user->buffers[i].handle, 0,
					     &user->buffers[i].place);
	return error;
}

void gr_drm_remove_buffer(struct gr_drm_user *user, struct gr_drm_buffer *buffer)
{
	const struct grdrm_client *client = &user->drm->client;

	/* A binding would keep the memory, and the next container's jobs could reach it. */
	if (buffer->place.size)
		client->driver->spaces->bind(client, &user->space, 0, 0, &buffer->place);
	munmap(buffer->buffer.bytes, buffer->buffer.size);
	grdrm_client_free(&user->drm->client, buffer->handle);
	if (buffer->dma_buf >= 0) {
		close(buffer->dma_buf);
		user->imported_count--;
	}
	*buffer = user->buffers[--user->buffer_count];
	gr_drm_list_handles(user);
}

struct gr_drm_buffer *gr_drm_find_buffer(const struct gr_drm_user *user, uint32_t handle)
{
	for (uint32_t i = 0; i < user->buffer_count; i++)
		if (user->buffers[i].handle == handle)
			return &user->buffers[i];
	return NULL;
}

static int map_and_add(struct gr_drm_user *user, struct gr_drm_buffer *made)
{
	struct drm_buffer *buffer = &made->buffer;
	uint64_t offset;
	int error =
		user->drm->client.driver->mmap_offset(&user->drm->client, made->handle, &offset);

	if (error)
		return error;
	/* A 64-bit kernel's offsets start at 4 GiB, even for a 32-bit program. */
	buffer->bytes = mmap64(NULL, buffer->size, PROT_READ | PROT_WRITE, MAP_SHARED,
			       user->drm->client.node, (off64_t)offset);
	if (buffer->bytes == MAP_FAILED)
		return errno;
	error = gr_drm_add_buffer(user, made);
	if (error)
		munmap(buffer->bytes, buffer->size);
	return error;
}

static int create_buffer(struct gr_drm_user *user, struct gr_allocation *allocation)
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
			    : user->drm->client.driver->create(&user->drm->client, &made.buffer,
							       &made.handle);

	if (error)
		return error;
	error = map_and_add(user, &made);
	if (error) {
		grdrm_client_free(&user->drm->client, made.handle);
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
	struct gr_drm_user *user = context;

	if (!(allocation->flags & GR_ALLOCATE_CPU_ONLY))
		return user->drm->error = create_buffer(user, allocation);
	allocation->cpu = malloc(allocation->size);
	return user->drm->error = allocation->cpu ? 0 : ENOMEM;
}

/* libgr releases mappings only as it unloads, so the buffers that wait for its ports go too. */
void gr_drm_release(void *context, const struct gr_allocation *allocation)
{
	struct gr_drm_user *user = context;

	if (allocation->flags & GR_ALLOCATE_CPU_ONLY) {
		bool is_last = allocation->cpu == user->gr;

		free(allocation->cpu);
		if (is_last)
			gr_drm_remove_user(user);
		return;
	}
	for (uint32_t i = user->buffer_count; i--;)
		if (user->buffers[i].handle == allocation->handle || !user->buffers[i].is_held)
			gr_drm_remove_buffer(user, &user->buffers[i]);
}
