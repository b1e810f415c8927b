/* The lists of sync objects that any of v3d's jobs may carry. */
#include <errno.h>

#include "drm/emulator/v3d/v3d.h"

static int visit_sync(struct drm_call *call, uint32_t handle, bool signal)
{
	enum drm_sync_state *sync = drm_sync_find(call->file, handle);

	if (sync && signal)
		*sync = DRM_SYNC_SIGNALLED;
	return sync ? 0 : ENOENT;
}

static int visit_sync_list(struct drm_call *call, uint64_t list, uint32_t count, bool signal)
{
	int error = 0;

	for (uint64_t i = 0; !error && i < count; i++) {
		struct drm_v3d_sem sync;

		error = drm_read_program(call, list + i * sizeof(sync), &sync, sizeof(sync))
				? visit_sync(call, sync.handle, signal)
				: EFAULT;
	}
	return error;
}

/* All earlier jobs have ended, so there is nothing to wait for; only the handles are checked. */
int v3d_read_syncs(struct drm_call *call, uint64_t extension, struct drm_v3d_multi_sync *syncs)
{
	*syncs = (struct drm_v3d_multi_sync){ 0 };
	if (!extension)
		return 0;
	if (!drm_read_program(call, extension, syncs, sizeof(*syncs)))
		return EFAULT;
	if (syncs->base.id != DRM_V3D_EXT_ID_MULTI_SYNC || syncs->pad)
		return EINVAL;
	int error = visit_sync_list(call, syncs->in_syncs, syncs->in_sync_count, false);

	return error ? error
		     : visit_sync_list(call, syncs->out_syncs, syncs->out_sync_count, false);
}

/* Linux ignores a `done_sync` that is not open. */
int v3d_signal_syncs(struct drm_call *call, uint32_t done_sync,
		     const struct drm_v3d_multi_sync *syncs)
{
	visit_sync(call, done_sync, true);
	return visit_sync_list(call, syncs->out_syncs, syncs->out_sync_count, true);
}
