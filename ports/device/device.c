/* The kinds of device, and opening one by its name. */
#include "ports/device/device.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "drm/client/client.h"
#include "gpu/variant.h"
#include "gr-drm.h"
#include "gr-model.h"
#include "gr-service.h"
#include "gr-uio.h"
#include "recording/verify.h"

#define TEE_DEVICE "/dev/tee0"

static enum gr_status fail_to_open(const char *path, int error, const char *advice)
{
	return device_fail(GR_E_SYSTEM, error, path, "cannot open: %s%s", strerror(error),
			   error == EACCES ? "; join the group that owns it"
			   : error == ENOENT || error == ENODEV || error == ECONNREFUSED ? advice
											 : "");
}

static enum gr_status open_node(const struct gr_device *device, struct gr_drm **drm)
{
	const char *path = device->argument;
	int error = gr_drm_open(drm, path);

	if (error == ENODEV && !path && !access(GRDRM_VENDOR_DEVICE, F_OK))
		return device_fail(GR_E_SYSTEM, EBUSY, GRDRM_VENDOR_DEVICE, GRDRM_VENDOR_ADVICE);
	if (error == ENODEV)
		return device_fail(
			GR_E_SYSTEM, error, path ? path : "/dev/dri",
			"no render node of the panfrost, panthor or v3d driver; load the "
			"driver, or replay on a software GPU with grrun");
	return error ? fail_to_open(path ? path : "/dev/dri/renderD*", error, "") : GR_OK;
}

static enum gr_status open_drm(struct gr_device *device)
{
	struct gr_drm *drm;
	enum gr_status status = open_node(device, &drm);

	gr_drm_close(drm);
	return status;
}

static enum gr_status report_init(const struct gr_network *network, enum gr_status status)
{
	return status ? device_fail(status, 0, network->name, "%s", gr_status_text(status)) : GR_OK;
}

/* The kernel keeps the networks apart if each has the node open for itself. */
static enum gr_status init_on_drm(struct gr_network *network, const struct gr_options *options)
{
	enum gr_status status = open_node(network->device, &network->drm);

	return status ? status
		      : report_init(network, gr_drm_init(&network->gr, network->drm, options));
}

const char *remote_path(const struct gr_device *device)
{
	const char *kind = device->kind->name;

	if (device->argument)
		return device->argument;
	return !strcmp(kind, "kernel")  ? GR_SERVICE_DEVICE
	       : !strcmp(kind, "optee") ? TEE_DEVICE
					: GR_SERVICE_SOCKET;
}

static enum gr_status open_service(struct gr_device *device)
{
	int service = gr_service_open(remote_path(device));

	if (service < 0)
		return fail_to_open(remote_path(device), errno,
				    "; load gpureplay.ko, or start grserve");
	close(service);
	return GR_OK;
}

static enum gr_status open_uio(struct gr_device *device)
{
	device->uio = gr_uio_open(device->argument);
	return device->uio ? GR_OK
			   : fail_to_open(device->argument ? device->argument : "/dev/uio*", errno,
					  "; load gpureplay_uio.ko");
}

static void close_uio(struct gr_device *device)
{
	gr_uio_close(device->uio);
}

static enum gr_status init_on_uio(struct gr_network *network, const struct gr_options *options)
{
	const struct gr_uio *uio = network->device->uio;

	return report_init(
		network, gr_init(&network->gr, gr_uio_backend(uio), gr_uio_platform(uio), options));
}

static enum gr_status open_models(struct gr_device *device)
{
	struct diag diag;

	if (!device->argument || gpu_variant_by_name(device->argument, &diag))
		return GR_OK;
	return device_fail(GR_E_ARGUMENT, 0, NULL, "%s", diag.text);
}

static void close_models(struct gr_device *device)
{
	for (struct device_model *model = device->models, *next; model; model = next) {
		next = model->next;
		gr_model_close(model->model);
		free(model);
	}
}

/*
 * Networks for the same GPU share one model, as they would the chip. One with a host has room for a
 * single network.
 */
static struct gr_model *model_of(struct gr_device *device, const char *gpu)
{
	struct device_model *model = device->models;

	while (model && (model->gpu != gpu || gr_model_host(model->model)))
		model = model->next;
	if (model)
		return model->model;
	model = malloc(sizeof(*model));
	if (model && (model->model = gr_model_open(gpu))) {
		model->gpu = gpu;
		model->next = device->models;
		device->models = model;
		return model->model;
	}
	free(model);
	return NULL;
}

/* A file that names no known GPU gets any model, on which libgr then says what is wrong with it. */
static enum gr_status init_on_model(struct gr_network *network, const struct gr_options *options)
{
	const byte_array *bytes = &network->image.bytes;
	const char *gpu = network->device->argument ? network->device->argument
						    : gr_model_gpu_of(bytes->items, bytes->count);

	gpu = gpu ? gpu : gpu_skus.items->name;
	const struct gpu_sku *sku = gpu_variant_by_name(gpu, &(struct diag){ 0 });

	network->model = model_of(network->device, gpu);
	if (!network->model)
		return report_init(network, GR_E_NO_MEMORY);
	gr_backend_function *backend = interface_backend(sku->interface);
	const struct gr_platform *platform = gr_model_platform(network->model);
	const struct gr_host *host = gr_model_host(network->model);

	return report_init(network,
			   host ? gr_init_hosted(&network->gr, backend, host, platform, options)
				: gr_init(&network->gr, backend, platform, options));
}

/* "best" tries them in this order. */
static const struct device_kind kinds[] = {
	{ "drm", open_drm, .init = init_on_drm, .calls = &local_calls },
	{ "kernel", open_service, .calls = &remote_calls },
	{ "daemon", open_service, .calls = &remote_calls },
	{ "uio", open_uio, close_uio, init_on_uio, &local_calls, .shares_registers = true },
	{ "optee", open_service, .calls = &remote_calls },
	{ "model", open_models, close_models, init_on_model, &local_calls,
	  .shares_registers = true },
};

/* A GPU that is there but refuses us is reported, or a board would run the model unnoticed. */
static enum gr_status open_best(struct gr_device *device)
{
	struct device_failure refusal = { .error.status = GR_OK };

	for (device->kind = kinds; device->kind->open != open_models; device->kind++) {
		if (!device->kind->open(device))
			return GR_OK;
		int error = gr_last_error()->system_error;

		if (!refusal.error.status && error != ENOENT && error != ENODEV &&
		    error != ECONNREFUSED && strcmp(device->kind->name, "optee") != 0)
			device_keep_failure(&refusal);
	}
	return refusal.error.status ? device_fail_as(&refusal) : GR_OK;
}

static enum gr_status open_named(struct gr_device *device, const char *name)
{
	size_t length = strcspn(name, ":");

	for (device->kind = kinds; device->kind < kinds + COUNT_OF(kinds); device->kind++) {
		if (strlen(device->kind->name) != length ||
		    strncmp(name, device->kind->name, length) != 0)
			continue;
		if (name[length] && !(device->argument = strdup(name + length + 1)))
			return device_fail(GR_E_NO_MEMORY, ENOMEM, NULL, "%s", strerror(ENOMEM));
		return device->kind->open(device);
	}
	return device_fail(GR_E_ARGUMENT, 0, NULL,
			   "there is no device '%s'; the devices are best, drm, kernel, daemon, "
			   "uio, optee and model",
			   name);
}

enum gr_status gr_device_open(struct gr_device **device, const char *name)
{
	struct gr_device *opened = calloc(1, sizeof(*opened));

	*device = NULL;
	if (!opened)
		return device_fail(GR_E_NO_MEMORY, ENOMEM, NULL, "%s", strerror(ENOMEM));
	enum gr_status status =
		name && strcmp(name, "best") != 0 ? open_named(opened, name) : open_best(opened);

	if (status) {
		free(opened->argument);
		free(opened);
		return status;
	}
	pthread_mutex_init(&opened->turn, NULL);
	opened->users = 1;
	*device = opened;
	return GR_OK;
}

const char *gr_device_name(const struct gr_device *device)
{
	return device->kind->name;
}

void gr_device_close(struct gr_device *device)
{
	if (!device || --device->users)
		return;
	if (device->kind->close)
		device->kind->close(device);
	pthread_mutex_destroy(&device->turn);
	free(device->argument);
	free(device);
}
