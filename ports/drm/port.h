/* The parts of libgr's platform on a render node. */
#ifndef PORTS_DRM_PORT_H
#define PORTS_DRM_PORT_H

#include "drm/client/client.h"
#include "gr-drm.h"

#pragma GCC visibility push(hidden)

struct gr_drm_buffer {
	struct drm_buffer buffer;
	uint32_t handle;
	struct drm_buffer place; /* We have bound it here, unless this has no size. */
	int dma_buf;   /* This is our descriptor of an imported buffer, and -1 for our own. */
	bool is_held;  /* libgr has it for a mapping. Otherwise it waits to be swapped in. */
	bool cpu_has;  /* The CPU has begun to access an imported buffer. */
	uint32_t port; /* It was last swapped at this port, if at any. */
	uint64_t last_swap;
};

struct gr_drm_submission {
	struct drm_job job;
	uint32_t sync;
};

struct gr_drm {
	struct grdrm_client client;
	struct gr_drm_user *users;
	int error;
};

/* Each struct gr on the node has one of these, as the context of its callbacks. */
struct gr_drm_user {
	struct gr_drm *drm;
	struct gr_drm_user *next;
	const struct gr *gr;
	struct drm_space space; /* Only a driver that has spaces sets this. */

	struct gr_drm_buffer *buffers;
	uint32_t *handles; /* These are of the buffers that are held. */
	uint32_t buffer_count, handle_count, imported_count;
	uint64_t swaps;

	/* So many of the list have been submitted since the last wait. All have a sync object. */
	struct gr_drm_submission *queue;
	uint32_t queued, queue_room;
	uint32_t last_sync;
	uint64_t start_ns, resets;
	bool counts_resets, has_own_timeout;
	bool job_failed; /* A job has failed, or is overdue, since the last drain. */
};

/* port.c */
void gr_drm_remove_user(struct gr_drm_user *user);

/* buffers.c */
int gr_drm_allocate(void *context, struct gr_allocation *allocation);
void gr_drm_release(void *context, const struct gr_allocation *allocation);
int gr_drm_bind(void *context, uint64_t address, const struct gr_allocation *allocation);
/* Gives the user a new address space, with the same bindings. Returns 0 or an errno. */
int gr_drm_renew_space(struct gr_drm_user *user);
/* Returns 0 or an errno. It takes over the buffer only if it succeeds. */
int gr_drm_add_buffer(struct gr_drm_user *user, const struct gr_drm_buffer *buffer);
void gr_drm_remove_buffer(struct gr_drm_user *user, struct gr_drm_buffer *buffer);
/* Gives NULL if there is none. */
struct gr_drm_buffer *gr_drm_find_buffer(const struct gr_drm_user *user, uint32_t handle);
/* Makes `handles` anew, after a change in what is held. */
void gr_drm_list_handles(struct gr_drm_user *user);

/* dma_buf.c */
void gr_drm_sync(void *context, void *cpu, size_t size, enum gr_sync direction);
/* Ends the CPU's access to imported buffers. */
void gr_drm_end_access(struct gr_drm_user *user);

/* jobs.c */
void gr_drm_start_jobs(struct gr_drm_user *user);
void gr_drm_end_jobs(struct gr_drm_user *user);
enum gr_status gr_drm_submit(void *context, struct gr_hosted_job *hosted);
enum gr_status gr_drm_wait(void *context, struct gr_hosted_job *hosted, uint64_t patience_ns);
int gr_drm_drain(void *context);

#pragma GCC visibility pop

#endif
