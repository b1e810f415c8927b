/* Answers v3d's own calls. */
#include <errno.h>
#include <inttypes.h>

#include "drm/emulator/v3d/v3d.h"

enum {
	/* More than the threads that might ask at once, each to make a buffer next. */
	BUSY_POLLS = 16
};

static int create(struct drm_call *call)
{
	struct v3d_create *argument = call->argument;
	uint64_t address = 0;

	if (argument->flags)
		return EINVAL;
	int error = drm_buffer_create(call->file, argument->size, 0, &argument->handle, &address);

	argument->address = (uint32_t)address;
	call->file->polls = 0;
	return error;
}

static int get_address(struct drm_call *call)
{
	struct v3d_address *argument = call->argument;
	const struct drm_object *object = drm_buffer_find(call->file, argument->handle);

	if (!object)
		return ENOENT;
	argument->address = (uint32_t)object->buffer.address;
	return 0;
}

/*
 * Mesa keeps freed buffers for two seconds, and polls one before it uses it again. Told that it is
 * busy, Mesa makes a new one, so that what a job gets does not depend on the clock. A program that
 * polls to wait asks again.
 */
static int wait_for_buffer(struct drm_call *call)
{
	const struct drm_buffer_wait *argument = call->argument;
	struct drm_device *device = call->file->device;
	int error = drm_answer_buffer_wait(call);

	if (error || argument->time_ns || !device->options.keep_addresses ||
	    call->file->polls == BUSY_POLLS)
		return error;
	call->file->polls++;
	device->frees_by_clock = true;
	return ETIME;
}

/* A job for the GPU has no other extension. */
static int read_syncs(struct drm_call *call, uint32_t flags, uint64_t extensions,
		      struct v3d_syncs *syncs)
{
	int error = v3d_read_syncs(call, flags & V3D_SUBMIT_HAS_EXTENSIONS ? extensions : 0, syncs);

	return !error && syncs->header.next ? EINVAL : error;
}

int v3d_dispatch(struct drm_call *call, const struct v3d_submit_compute *argument)
{
	struct drm_job job = { 0 };
	struct v3d_syncs syncs;

	if (argument->pad || argument->flags & ~(uint32_t)V3D_SUBMIT_HAS_EXTENSIONS ||
	    !argument->buffer_count)
		return EINVAL;
	if (argument->monitor)
		return ENOENT;
	for (unsigned i = 0; i < V3D_DISPATCH_WORDS; i++)
		job.words[v3d_job_word(i)] = argument->config[i];
	int error = read_syncs(call, argument->flags, argument->extensions, &syncs);

	if (!error)
		error = drm_submit(call, &job, argument->buffers, argument->buffer_count);
	return error ? error : v3d_signal_syncs(call, argument->done_sync, &syncs);
}

static int submit_compute(struct drm_call *call)
{
	return v3d_dispatch(call, call->argument);
}

/* The program goes on, as it would after a fault, and the run is reported as failed. */
static void refuse(struct drm_call *call, const char *kind, const char *makers)
{
	struct drm_device *device = call->file->device;
	struct diag diag;

	diag_set(&diag,
		 "job %" PRIu64 " is a %s job, and only compute jobs can be run or recorded. Mesa "
		 "makes one for %s; use buffers, or fill the image from a shader",
		 device->jobs++, kind, makers);
	drm_note_failure(device, &diag);
}

static int submit_lists(struct drm_call *call)
{
	const struct v3d_submit_lists *argument = call->argument;
	drm_buffer_list buffers = { 0 };
	struct v3d_syncs syncs;
	int error = read_syncs(call, argument->flags, argument->extensions, &syncs);

	if (!error)
		error = drm_read_buffers(call, argument->buffers, argument->buffer_count, &buffers);
	if (!error && !v3d_run_lists(&buffers, argument))
		refuse(call, "graphics", "a draw, or to copy or clear an image");
	ARRAY_FREE(buffers);
	return error ? error : v3d_signal_syncs(call, argument->done_sync, &syncs);
}

static int submit_texture(struct drm_call *call)
{
	const struct v3d_submit_texture *argument = call->argument;
	struct v3d_syncs syncs;
	int error = read_syncs(call, argument->flags, argument->extensions, &syncs);

	if (error)
		return error;
	refuse(call, "texture-formatting", "mipmaps, or a copy to an image");
	return v3d_signal_syncs(call, argument->done_sync, &syncs);
}

static const struct drm_handler handlers[] = {
	{ V3D_SUBMIT_COMPUTE, submit_compute },
	{ V3D_WAIT, wait_for_buffer },
	{ V3D_CREATE, create },
	{ V3D_MMAP_OFFSET, drm_answer_mmap_offset },
	{ V3D_GET_PARAMETER, drm_answer_parameter },
	{ V3D_GET_ADDRESS, get_address },
	{ V3D_SUBMIT_LISTS, submit_lists },
	{ V3D_SUBMIT_TEXTURE, submit_texture },
	{ V3D_SUBMIT_CPU, v3d_submit_cpu },
	{ 0 },
};

/* The version is that of Linux's driver, and the names are a Raspberry Pi 4's. */
const struct drm_driver v3d_driver = {
	.name = "v3d",
	.compatible = "brcm,2711-v3d",
	.display_compatible = "brcm,bcm2711-vc5",
	.major = 1,
	.minor = 0,
	.handlers = handlers,
	.family = &v3d_family,
	.open_model = v3d_open_model,
};
