#include "drm/client/client.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sync_file.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	FIRST_RENDER_MINOR = 128,
	RENDER_MINORS = 64
};

#define CLIENT_OF(name) &grdrm_##name##_client,

static const struct drm_client_driver *const drivers[] = { GPU_DRIVERS(CLIENT_OF) NULL };

int grdrm_client_call(const struct grdrm_client *client, uint32_t request, void *argument)
{
	while (ioctl(client->node, request, argument))
		if (errno != EINTR && errno != EAGAIN)
			return errno;
	return 0;
}

static int identify(struct grdrm_client *client)
{
	char name[32] = "";
	struct drm_version version = { .name_len = sizeof(name) - 1, .name = name };
	const struct drm_client_driver *const *driver = drivers;

	if (grdrm_client_call(client, DRM_IOCTL_VERSION, &version))
		return ENODEV;
	while (*driver && strcmp(name, (*driver)->name) != 0)
		driver++;
	client->driver = *driver;
	int error = *driver ? grdrm_client_new_sync(client, &client->done_sync) : ENODEV;

	return error ? error : client->driver->identify(client);
}

static int open_path(struct grdrm_client *client, const char *path)
{
	client->node = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	int error = client->node < 0 ? errno : identify(client);

	if (error)
		grdrm_client_close(client);
	return error;
}

/* A node that can't be opened is reported only if there is no other. */
int grdrm_client_open(struct grdrm_client *client, const char *path)
{
	struct grdrm_client tried = { .node = -1 };
	int result = ENODEV;

	*client = tried;
	if (path)
		return open_path(client, path);
	for (uint8_t i = 0; result && i < RENDER_MINORS; i++) {
		snprintf(tried.path, sizeof(tried.path), "/dev/dri/renderD%d",
			 FIRST_RENDER_MINOR + i);
		int error = open_path(&tried, tried.path);

		if (error != ENOENT && error != ENODEV) {
			result = error;
			*client = tried;
		}
	}
	return result;
}

void grdrm_client_close(struct grdrm_client *client)
{
	if (client->node >= 0)
		close(client->node);
	client->node = -1;
}

int grdrm_client_parameter(const struct grdrm_client *client, uint32_t parameter, uint64_t *value)
{
	return client->driver->get_parameter(client, parameter, value);
}

void grdrm_client_free(const struct grdrm_client *client, uint32_t handle)
{
	grdrm_client_call(client, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){ .handle = handle });
}

int grdrm_client_export(const struct grdrm_client *client, uint32_t handle, int *descriptor)
{
	struct drm_prime_handle exported = { .handle = handle, .flags = O_RDWR | O_CLOEXEC };
	int error = grdrm_client_call(client, DRM_IOCTL_PRIME_HANDLE_TO_FD, &exported);

	*descriptor = error ? -1 : exported.fd;
	return error;
}

int grdrm_client_new_sync(const struct grdrm_client *client, uint32_t *sync)
{
	struct drm_syncobj_create made = { .flags = DRM_SYNCOBJ_CREATE_SIGNALED };
	int error = grdrm_client_call(client, DRM_IOCTL_SYNCOBJ_CREATE, &made);

	*sync = made.handle;
	return error;
}

int grdrm_client_wait(const struct grdrm_client *client, uint32_t sync, int64_t deadline_ns)
{
	struct drm_syncobj_wait wait = { .handles = (uintptr_t)&sync,
					 .count_handles = 1,
					 .timeout_nsec = deadline_ns };

	return grdrm_client_call(client, DRM_IOCTL_SYNCOBJ_WAIT, &wait);
}

int grdrm_client_job_error(const struct grdrm_client *client, uint32_t sync, uint64_t *ended_ns)
{
	struct drm_syncobj_handle file = {
		.handle = sync, .flags = DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE
	};
	struct sync_fence_info fence = { 0 };
	struct sync_file_info info = { .num_fences = 1, .sync_fence_info = (uintptr_t)&fence };

	*ended_ns = 0;
	if (grdrm_client_call(client, DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, &file))
		return 0;
	ioctl(file.fd, SYNC_IOC_FILE_INFO, &info);
	close(file.fd);
	*ended_ns = fence.timestamp_ns;
	return fence.status < 0 ? -fence.status : 0;
}

bool grdrm_buffer_read(const struct drm_buffer *buffer, uint64_t address, void *bytes, size_t size)
{
	struct gpu_block block = { buffer->address, buffer->bytes, buffer->size };

	return buffer->bytes && gpu_block_read(&block, address, bytes, size);
}
