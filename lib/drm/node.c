/* Finds the machine's render node, and shares its buffers. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "drm/driver.h"
#include "drm/uapi.h"

int drm_node_call(int node, uint32_t request, void *argument)
{
	while (ioctl(node, request, argument))
		if (errno != EINTR && errno != EAGAIN)
			return errno;
	return 0;
}

static const struct drm_driver *identify(int node, const struct drm_driver *const *drivers,
					 size_t count)
{
	char name[32] = "";
	struct drm_version version = { .name = { sizeof(name) - 1, name } };

	if (drm_node_call(node, DRM_GET_VERSION, &version))
		return NULL;
	for (size_t i = 0; i < count; i++)
		if (!strcmp(name, drivers[i]->name))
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
		struct drm_backend *backend = *found ? (*found)->open_node(node, diag) : NULL;

		if (backend)
			return backend;
		close(node);
	}
	return NULL;
}

/* As a dma-buf, a buffer can be handed to the program without handing over the node. */
static int map_exported(int node, struct drm_object *object)
{
	struct drm_export exported = { .handle = object->node_handle, .flags = O_RDWR | O_CLOEXEC };
	int error = drm_node_call(node, DRM_EXPORT_BUFFER, &exported);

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

int drm_node_map(int node, struct drm_object *object)
{
	int error = object->buffer.flags & DRM_BUFFER_HEAP ? 0 : map_exported(node, object);

	if (error)
		drm_node_destroy(node, object);
	return error;
}

void drm_node_destroy(int node, struct drm_object *object)
{
	drm_memory_destroy(object);
	drm_node_call(node, DRM_CLOSE_BUFFER,
		      &(struct drm_handle){ .handle = object->node_handle });
}
