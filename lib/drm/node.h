/* A backend on one of the machine's render nodes. Functions that return an int return an errno. */
#ifndef DRM_NODE_H
#define DRM_NODE_H

#include "drm/driver.h"

struct drm_node {
	struct drm_backend backend;
	const struct drm_node_calls *calls;
	int descriptor;
	uint32_t done_sync;
};

/* What differs between the kernel's drivers. */
struct drm_node_calls {
	uint32_t get_parameter; /* the request */
	const struct gpu_family *family;
	/* Sets the backend's product and cores. */
	int (*identify)(struct drm_backend *backend);
	/* Sets the object's handle and address. */
	int (*create)(const struct drm_node *node, struct drm_object *object);
	int (*submit)(const struct drm_node *node, const struct drm_job *job,
		      const uint32_t *handles, uint32_t count);
	/* Looks for signs that a job which has ended failed. Optional. */
	bool (*check)(const struct drm_submission *submission, struct diag *diag);
};

#endif
