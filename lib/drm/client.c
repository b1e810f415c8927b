#include "drm/client.h"

#include <errno.h>
#include <linux/sync_file.h>
#include <string.h>
#include <unistd.h>

int drm_ioctl(int node, uint32_t request, void *argument)
{
	while (ioctl(node, request, argument))
		if (errno != EINTR && errno != EAGAIN)
			return errno;
	return 0;
}

bool drm_is_driver(int node, const char *name)
{
	char found[32] = "";
	struct drm_version version = { .name = { sizeof(found) - 1, found } };

	return !drm_ioctl(node, DRM_GET_VERSION, &version) && !strcmp(found, name);
}

int drm_wait_for_sync(int node, uint32_t sync, int64_t deadline_ns)
{
	struct drm_sync_wait wait = { .handles = (uintptr_t)&sync,
				      .count = 1,
				      .deadline_ns = deadline_ns };

	return drm_ioctl(node, DRM_SYNC_WAIT, &wait);
}

int drm_sync_error(int node, uint32_t sync)
{
	struct drm_sync_file file = { .handle = sync, .flags = DRM_SYNC_AS_SYNC_FILE };
	struct sync_file_info info = { 0 };

	if (drm_ioctl(node, DRM_SYNC_EXPORT, &file))
		return 0;
	drm_ioctl(file.descriptor, SYNC_IOC_FILE_INFO, &info);
	close(file.descriptor);
	return info.status < 0 ? -info.status : 0;
}
