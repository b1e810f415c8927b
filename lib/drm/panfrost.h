/* The calls of Linux's panfrost driver, and how their arguments map to a struct drm_job. */
#ifndef DRM_PANFROST_H
#define DRM_PANFROST_H

#include <panfrost_drm.h>

/* These index the words of a job. */
enum {
	PANFROST_JOB_HEAD,
	PANFROST_JOB_REQUIREMENTS
};

/* The kernel runs a job that requires PANFROST_JD_REQ_FS in this slot. */
enum {
	PANFROST_FRAGMENT_SLOT = 0
};

#endif
