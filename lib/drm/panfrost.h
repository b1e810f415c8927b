/* The calls of Linux's panfrost driver. */
#ifndef DRM_PANFROST_H
#define DRM_PANFROST_H

#include <panfrost_drm.h>

/* The kernel runs a job that requires PANFROST_JD_REQ_FS in this slot. */
enum {
	PANFROST_FRAGMENT_SLOT = 0
};

#endif
