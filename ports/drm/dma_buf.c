/* Ports that share their buffers with other devices. */
#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ports/drm/port.h"

/* A camera's buffers stay imported from frame to frame. V4L2 has at most 32 in a queue. */
enum {
	MOST_IMPORTED = 64
};

static void bracket_access(struct gr_drm_buffer *buffer, bool begins)
{
	struct dma_buf_sync sync = { DMA_BUF_SYNC_RW |
				     (begins ? DMA_BUF_SYNC_START : DMA_BUF_SYNC_END) };

	if (buffer->cpu_has != begins)
		TEMP_FAILURE_RETRY(ioctl(buffer->dma_buf, DMA_BUF_IOCTL_SYNC, &sync));
	buffer->cpu_has = begins;
}

/* Our own buffers are write-combined. Each call covers a whole dma-buf, so access ends only once.
 */
void gr_drm_sync(void *context, void *cpu, size_t size, enum gr_sync direction)
{
	const struct gr_drm_user *user = context;

	(void)size;
	for (uint32_t i = 0;
	     user->imported_count && direction == GR_SYNC_FOR_CPU && i < user->buffer_count; i++) {
		struct gr_drm_buffer *buffer = &user->buffers[i];

		if (buffer->dma_buf >= 0 &&
		    (uintptr_t)cpu - (uintptr_t)buffer->buffer.bytes < buffer->buffer.size)
			bracket_access(buffer, true);
	}
}

void gr_drm_end_access(struct gr_drm_user *user)
{
	for (uint32_t i = 0; user->imported_count && i < user->buffer_count; i++)
		bracket_access(&user->buffers[i], false);
}

static void forget_oldest(struct gr_drm_user *user)
{
	struct gr_drm_buffer *oldest = NULL;

	for (struct gr_drm_buffer *buffer = user->buffers;
	     buffer < user->buffers + user->buffer_count; buffer++)
		if (buffer->dma_buf >= 0 && !buffer->is_held &&
		    (!oldest || buffer->last_swap < oldest->last_swap))
			oldest = buffer;
	if (oldest)
		gr_drm_remove_buffer(user, oldest);
}

/* A camera's descriptor may be for reading only, which is all that an input needs. */
static int map_and_add(struct gr_drm_user *user, struct gr_drm_buffer *imported, int dma_buf)
{
	struct drm_buffer *buffer = &imported->buffer;
	off_t size = lseek(dma_buf, 0, SEEK_END);
	bool is_writable = (fcntl(dma_buf, F_GETFL) & O_ACCMODE) == O_RDWR;

	if (size < 0)
		return errno;
	buffer->size = (uint64_t)size;
	buffer->flags = is_writable ? 0 : DRM_BUFFER_READ_ONLY;
	buffer->bytes = mmap(NULL, buffer->size, PROT_READ | (is_writable ? PROT_WRITE : 0),
			     MAP_SHARED, dma_buf, 0);
	if (buffer->bytes == MAP_FAILED)
		return errno;
	imported->dma_buf = fcntl(dma_buf, F_DUPFD_CLOEXEC, 0);
	int error = imported->dma_buf < 0 ? errno : gr_drm_add_buffer(user, imported);

	if (error) {
		munmap(buffer->bytes, buffer->size);
		if (imported->dma_buf >= 0)
			close(imported->dma_buf);
	}
	return error;
}

static bool is_anothers(const struct gr_drm_user *user, uint32_t handle)
{
	for (const struct gr_drm_user *other = user->drm->users; other; other = other->next)
		if (other != user && gr_drm_find_buffer(other, handle))
			return true;
	return false;
}

/* The kernel gives the same handle each time for the same buffer, even for one of our own. */
static int find_or_import(struct gr_drm_user *user, int dma_buf, struct gr_drm_buffer **found)
{
	struct drm_prime_handle prime = { .fd = dma_buf };
	int error = grdrm_client_call(&user->drm->client, DRM_IOCTL_PRIME_FD_TO_HANDLE, &prime);

	if (error || (*found = gr_drm_find_buffer(user, prime.handle)))
		return error;
	if (is_anothers(user, prime.handle))
		return EBUSY;
	struct gr_drm_buffer imported = { .handle = prime.handle, .port = GR_NONE };

	if (user->imported_count >= MOST_IMPORTED)
		forget_oldest(user);
	error = user->drm->client.driver->address_of(&user->drm->client, prime.handle,
						     &imported.buffer.address);
	if (!error)
		error = map_and_add(user, &imported, dma_buf);
	if (error)
		grdrm_client_free(&user->drm->client, prime.handle);
	*found = gr_drm_find_buffer(user, prime.handle);
	return error;
}

static struct gr_drm_buffer *own_buffer(const struct gr_drm_user *user, uint32_t port)
{
	for (uint32_t i = 0; i < user->buffer_count; i++)
		if (user->buffers[i].dma_buf < 0 && user->buffers[i].port == port)
			return &user->buffers[i];
	return NULL;
}

/* Says why a port cannot take a buffer that it does not hold, or returns 0. */
static int obstacle(const struct gr_drm_buffer *buffer, const struct gr *gr, uint32_t port)
{
	struct gr_port_info info = { .struct_size = sizeof(info) };

	if (gr_get_port(gr, port, &info))
		return 0;
	if (buffer->is_held || (buffer->dma_buf < 0 && buffer->port != port))
		return EBUSY;
	return info.role == GR_ROLE_OUTPUT && buffer->buffer.flags & DRM_BUFFER_READ_ONLY ? EACCES
											  : 0;
}

static enum gr_status swap(struct gr_drm_user *user, struct gr *gr, uint32_t port,
			   struct gr_drm_buffer *buffer)
{
	struct gr_allocation allocation = { .size = buffer->buffer.size,
					    .flags = buffer->dma_buf < 0 ? 0 : GR_ALLOCATE_IMPORTED,
					    .cpu = buffer->buffer.bytes,
					    .bus = buffer->buffer.address,
					    .handle = buffer->handle };
	enum gr_status status = gr_swap_port(gr, port, &allocation);

	if (status)
		return status;
	struct gr_drm_buffer *old = gr_drm_find_buffer(user, allocation.handle);

	old->is_held = false;
	buffer->is_held = true;
	old->port = buffer->port = port;
	buffer->last_swap = ++user->swaps;
	gr_drm_list_handles(user);
	return GR_OK;
}

static struct gr_drm_user *user_of(struct gr_drm *drm, const struct gr *gr)
{
	struct gr_drm_user *user = drm->users;

	while (user && user->gr != gr)
		user = user->next;
	drm->error = user ? 0 : EINVAL;
	return user;
}

enum gr_status gr_drm_import(struct gr_drm *drm, struct gr *gr, uint32_t port, int dma_buf)
{
	struct gr_port_map map = { .struct_size = sizeof(map) };
	struct gr_drm_user *user = user_of(drm, gr);
	struct gr_drm_buffer *buffer = user ? own_buffer(user, port) : NULL;

	if (user && dma_buf >= 0)
		drm->error = find_or_import(user, dma_buf, &buffer);
	if (drm->error)
		return GR_E_SYSTEM;
	if (!buffer || (buffer->is_held && buffer->port == port))
		return gr_map_port(gr, port, &map);
	drm->error = obstacle(buffer, gr, port);
	return drm->error ? GR_E_SYSTEM : swap(user, gr, port, buffer);
}

enum gr_status gr_drm_export(struct gr_drm *drm, struct gr *gr, uint32_t port, int *dma_buf)
{
	struct gr_port_map map = { .struct_size = sizeof(map), .wants_own_buffer = true };
	struct gr_drm_user *user = user_of(drm, gr);
	enum gr_status status = user ? gr_map_port(gr, port, &map) : GR_E_SYSTEM;

	*dma_buf = -1;
	if (status)
		return status;
	gr_drm_find_buffer(user, map.handle)->port = port;
	drm->error = grdrm_client_export(&drm->client, map.handle, dma_buf);
	return drm->error ? GR_E_SYSTEM : GR_OK;
}
