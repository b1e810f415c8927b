#include <inttypes.h>

#include "drm/emulator/model_gpu.h"
#include "gpu/gpu.h"
#include "model/model.h"

static const struct drm_driver *find_driver(const struct gpu_sku *gpu)
{
	static const struct drm_driver *const drivers[] = { &panfrost_driver, &v3d_driver };
	size_t i = 0;

	/* Every family has one. */
	while (i + 1 < COUNT_OF(drivers) && drivers[i]->family != gpu->family)
		i++;
	return drivers[i];
}

struct drm_device *drm_device_open(const struct gpu_sku *model, const struct drm_options *options,
				   struct diag *diag)
{
	struct drm_device device = { .options = *options };

	device.backend = model ? find_driver(model)->open_model(model) : drm_node_open(diag);
	if (!device.backend)
		return NULL;
	device.driver = find_driver(device.backend->gpu);
	return xmemdup(&device, sizeof(device));
}

void drm_device_close(struct drm_device *device)
{
	if (!device)
		return;
	drm_buffers_release(device);
	device->backend->close(device->backend);
	free(device);
}

void drm_device_inject(struct drm_device *device, const struct model_injection *injection)
{
	model_inject(((struct drm_standin *)device->backend)->model, injection);
}

struct drm_identity drm_device_identity(const struct drm_device *device)
{
	const struct drm_backend *backend = device->backend;

	return (struct drm_identity){
		backend->gpu,         (uint32_t)backend->product, (uint32_t)backend->cores,
		device->driver->name, device->driver->compatible, device->driver->display_compatible
	};
}

bool drm_device_run(struct drm_device *device, const struct drm_submission *submission,
		    struct diag *diag)
{
	return device->backend->run(device->backend, submission, diag) ||
	       diag_wrap(diag, "job %" PRIu64 " failed: ", device->jobs - 1);
}

uint64_t drm_device_job_ns(const struct drm_device *device)
{
	return device->backend->last_job_ns;
}

uint64_t drm_device_jobs(const struct drm_device *device)
{
	return device->jobs;
}

const char *drm_device_failure(const struct drm_device *device)
{
	return device->failed ? device->failure.text : NULL;
}

struct drm_file *drm_file_open(struct drm_device *device)
{
	return xmemdup(&(struct drm_file){ .device = device }, sizeof(struct drm_file));
}

void drm_file_close(struct drm_file *file)
{
	for (uint32_t handle = 1; handle <= file->buffers.count; handle++)
		drm_buffer_close(file, handle);
	ARRAY_FREE(file->buffers);
	ARRAY_FREE(file->syncs);
	free(file);
}
