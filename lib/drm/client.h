/* Calls on a render node, for any driver. They need only libc, and return 0 or an errno. */
#ifndef DRM_CLIENT_H
#define DRM_CLIENT_H

#include <stdbool.h>

#include "drm/uapi.h"

/* Repeats an interrupted call. */
int drm_ioctl(int node, uint32_t request, void *argument);
bool drm_is_driver(int node, const char *name);
/* The deadline is by CLOCK_MONOTONIC; ETIME says that it passed. */
int drm_wait_for_sync(int node, uint32_t sync, int64_t deadline_ns);
/* Why the kernel gave up on the job behind a signalled sync object; 0 if it does not say. */
int drm_sync_error(int node, uint32_t sync);

#endif
