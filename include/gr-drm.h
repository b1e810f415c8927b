/*
 * Replay through Linux's own panfrost or v3d driver: no root, no Mesa, and other programs keep the
 * GPU too. See libgr-drm(3).
 *
 *	gr_drm_open(&drm, NULL);
 *	gr_drm_init(&gr, drm, NULL);
 *	gr_load(gr, container, size);
 *	...
 *	gr_cleanup(gr);
 *	gr_drm_close(drm);
 */
#ifndef GR_DRM_H
#define GR_DRM_H

#include "gr.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gr_drm;

/*
 * Opens a render node; with NULL, the first that has one of those drivers. Returns 0 or an errno,
 * which is ENODEV for any other kind of file or if there is no such node.
 */
int gr_drm_open(struct gr_drm **drm, const char *path);
/* In place of gr_init(). Several may share the node, if one thread at a time calls them. */
enum gr_status gr_drm_init(struct gr **gr, struct gr_drm *drm, const struct gr_options *options);
/*
 * Maps a port, as gr_map_port() does, onto a dma-buf of at least its `buffer_size`; with -1, onto
 * its own buffer again. The descriptor stays the caller's. A buffer that has been imported before
 * is cheap to go back to. It returns as gr_map_port() does, or GR_E_SYSTEM.
 */
enum gr_status gr_drm_import(struct gr_drm *drm, struct gr *gr, uint32_t port, int dma_buf);
/* Maps a port, and gives its buffer as a dma-buf, which the caller closes. It returns likewise. */
enum gr_status gr_drm_export(struct gr_drm *drm, struct gr *gr, uint32_t port, int *dma_buf);
/* The errno behind the last allocation, job or GR_E_SYSTEM; 0 if the kernel gave none. */
int gr_drm_error(const struct gr_drm *drm);
/* After gr_cleanup(). Takes NULL. */
void gr_drm_close(struct gr_drm *drm);

#ifdef __cplusplus
}
#endif

#endif
