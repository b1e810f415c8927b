/* Answers panfrost's own calls. */
#include <errno.h>

#include "drm/emulator/panfrost/panfrost.h"

/*
 * Mesa refuses workgroups above this size, yet Mesa 25 tells OpenCL programs that a kernel may
 * have as many threads as the GPU allows. Frameworks take it at its word, so we hide the excess.
 */
enum {
	MESA_LARGEST_WORKGROUP = 256
};

static int get_parameter(struct drm_call *call)
{
	struct drm_parameter *argument = call->argument;
	int error = drm_answer_parameter(call);

	/* For 0, Mesa assumes all of a core's threads. */
	if (argument->parameter == PANFROST_MAX_WORKGROUP_SIZE &&
	    (!argument->value || argument->value > MESA_LARGEST_WORKGROUP))
		argument->value = MESA_LARGEST_WORKGROUP;
	return error;
}

static int create(struct drm_call *call)
{
	struct panfrost_create *argument = call->argument;
	uint32_t flags = (argument->flags & PANFROST_NO_EXECUTE ? 0 : DRM_BUFFER_EXECUTABLE) |
			 (argument->flags & PANFROST_HEAP ? DRM_BUFFER_HEAP : 0);

	if (argument->pad || flags == (DRM_BUFFER_EXECUTABLE | DRM_BUFFER_HEAP) ||
	    argument->flags & ~(uint32_t)(PANFROST_NO_EXECUTE | PANFROST_HEAP))
		return EINVAL;
	return drm_buffer_create(call->file, argument->size, flags, &argument->handle,
				 &argument->address);
}

static int get_address(struct drm_call *call)
{
	struct drm_locate *argument = call->argument;
	const struct drm_object *object = drm_buffer_find(call->file, argument->handle);

	if (!object)
		return ENOENT;
	argument->offset = object->buffer.address;
	return 0;
}

static int advise(struct drm_call *call)
{
	struct panfrost_advice *argument = call->argument;

	if (!drm_buffer_is_open(call->file, argument->handle))
		return ENOENT;
	argument->retained = drm_buffer_find(call->file, argument->handle) != NULL;
	if (argument->advice == PANFROST_WILL_NOT_NEED)
		drm_buffer_allow_purge(call->file, argument->handle);
	return 0;
}

static int submit(struct drm_call *call)
{
	const struct panfrost_submit *argument = call->argument;
	enum drm_sync_state *done = drm_sync_find(call->file, argument->done_sync);
	struct drm_job job = { { [PANFROST_JOB_HEAD] = argument->head,
				 [PANFROST_JOB_REQUIREMENTS] = argument->requirements } };

	if (!argument->head || argument->requirements & ~(uint32_t)PANFROST_REQUIRES_FRAGMENT)
		return EINVAL;
	if (argument->done_sync && !done)
		return ENODEV;
	int error = drm_sync_check_list(call, argument->wait_syncs, argument->wait_sync_count);

	if (!error)
		error = drm_submit(call, &job, argument->buffers, argument->buffer_count);
	if (!error && done)
		*done = DRM_SYNC_SIGNALLED;
	return error;
}

static const struct drm_handler handlers[] = {
	{ PANFROST_SUBMIT, submit },
	{ PANFROST_WAIT, drm_answer_buffer_wait },
	{ PANFROST_CREATE, create },
	{ PANFROST_MMAP_OFFSET, drm_answer_mmap_offset },
	{ PANFROST_GET_PARAMETER, get_parameter },
	{ PANFROST_GET_ADDRESS, get_address },
	{ PANFROST_ADVISE, advise },
	{ 0 },
};

/* The version is that of Linux 6.1's driver. */
const struct drm_driver panfrost_driver = {
	.name = "panfrost",
	.compatible = "arm,mali-bifrost",
	.major = 1,
	.minor = 2,
	.handlers = handlers,
	.family = &mali_family,
	.open_model = panfrost_open_model,
};
