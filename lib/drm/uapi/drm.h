/* The calls that all DRM drivers share, as Linux's include/uapi/drm/drm.h defines them. */
#ifndef DRM_UAPI_DRM_H
#define DRM_UAPI_DRM_H

#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>

#define DRM_CALL(direction, number, type) ((uint32_t)_IOC(direction, 'd', number, sizeof(type)))
#define DRM_CALL_IN(number, type) DRM_CALL(_IOC_WRITE, number, type)
#define DRM_CALL_IN_OUT(number, type) DRM_CALL(_IOC_WRITE | _IOC_READ, number, type)

enum {
	DRM_FIRST_DRIVER_CALL = 0x40,
	DRM_FIRST_RENDER_MINOR = 128,
	DRM_RENDER_MINORS = 64
};

struct drm_text {
	size_t length;
	char *text;
};

struct drm_version {
	int major, minor, patch;
	struct drm_text name, date, description;
};

struct drm_handle {
	uint32_t handle, flags;
};

enum {
	DRM_CAPABILITY_PRIME = 0x5,
	DRM_CAPABILITY_SYNC_OBJECTS = 0x13,
	DRM_PRIME_CAN_EXPORT = 2
};

struct drm_capability {
	uint64_t capability, value;
};

struct drm_export {
	uint32_t handle, flags;
	int32_t descriptor;
};

enum {
	DRM_SYNC_CREATE_SIGNALLED = 1 << 0,
	DRM_SYNC_AS_SYNC_FILE = 1 << 0,
	DRM_SYNC_WAIT_ALL = 1 << 0,
	DRM_SYNC_WAIT_FOR_SUBMIT = 1 << 1
};

struct drm_sync_file {
	uint32_t handle, flags;
	int32_t descriptor;
	uint32_t pad;
};

struct drm_sync_wait {
	uint64_t handles;
	int64_t deadline_ns;
	uint32_t count, flags, first_signalled, pad;
};

struct drm_sync_list {
	uint64_t handles;
	uint32_t count, pad;
};

/* Each driver has its own calls for the next three, but lays them out in the same way. */
struct drm_parameter {
	uint32_t parameter, pad;
	uint64_t value;
};

/* Asks for a buffer's offset for mmap, or for its GPU address. */
struct drm_locate {
	uint32_t handle, flags;
	uint64_t offset;
};

struct drm_buffer_wait {
	uint32_t handle, pad;
	int64_t time_ns; /* a deadline for panfrost, and a timeout for v3d */
};

#define DRM_GET_VERSION DRM_CALL_IN_OUT(0x00, struct drm_version)
#define DRM_CLOSE_BUFFER DRM_CALL_IN(0x09, struct drm_handle)
#define DRM_GET_CAPABILITY DRM_CALL_IN_OUT(0x0c, struct drm_capability)
#define DRM_EXPORT_BUFFER DRM_CALL_IN_OUT(0x2d, struct drm_export)
#define DRM_SYNC_CREATE DRM_CALL_IN_OUT(0xbf, struct drm_handle)
#define DRM_SYNC_DESTROY DRM_CALL_IN_OUT(0xc0, struct drm_handle)
#define DRM_SYNC_EXPORT DRM_CALL_IN_OUT(0xc1, struct drm_sync_file)
#define DRM_SYNC_IMPORT DRM_CALL_IN_OUT(0xc2, struct drm_sync_file)
#define DRM_SYNC_WAIT DRM_CALL_IN_OUT(0xc3, struct drm_sync_wait)
#define DRM_SYNC_RESET DRM_CALL_IN_OUT(0xc4, struct drm_sync_list)
#define DRM_SYNC_SIGNAL DRM_CALL_IN_OUT(0xc5, struct drm_sync_list)

#endif
