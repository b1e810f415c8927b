/* What a network does in the same way on every device. */
#include <errno.h>
#include <string.h>

#include "gr-drm.h"
#include "gr/base.h"
#include "ports/device/device.h"

static void take_turn(const struct gr_network *network)
{
	if (network->device->kind->shares_registers)
		pthread_mutex_lock(&network->device->turn);
}

static void end_turn(const struct gr_network *network)
{
	if (network->device->kind->shares_registers)
		pthread_mutex_unlock(&network->device->turn);
}

static enum gr_status load(struct gr_network *network, const char *path,
			   const struct gr_network_options *options)
{
	if (options && !gr_take_struct(&network->options, sizeof(*options), options))
		return network_refuse(network, GR_REASON_STRUCT, GR_NONE);
	enum gr_status status = path ? image_open(&network->image, path) : GR_OK;

	if (status)
		return status;
	take_turn(network);
	status = network->calls->load(network);
	end_turn(network);
	if (status)
		return status;
	network->has_init = !gr_network_find_entry(network, INIT_ENTRY);
	return worker_open(network);
}

/* With no bytes, it reads the file that has the name. */
static enum gr_status open_network(struct gr_network **opened, struct gr_device *device,
				   const char *name, const byte_array *bytes,
				   const struct gr_network_options *options)
{
	struct gr_network *network = calloc(1, sizeof(*network));

	*opened = NULL;
	if (!network || !(network->name = strdup(name))) {
		free(network);
		return device_fail(GR_E_NO_MEMORY, ENOMEM, name, "%s", strerror(ENOMEM));
	}
	device->users++;
	network->device = device;
	network->calls = device->kind->calls;
	network->image.file = network->service = network->worker.answers = -1;
	if (bytes)
		network->image.bytes = *bytes;
	enum gr_status status = load(network, bytes ? NULL : name, options);

	if (status)
		gr_network_close(network);
	else
		*opened = network;
	return status;
}

enum gr_status gr_network_open(struct gr_network **network, struct gr_device *device,
			       const char *path, const struct gr_network_options *options)
{
	return open_network(network, device, path, NULL, options);
}

enum gr_status gr_network_open_bytes(struct gr_network **network, struct gr_device *device,
				     const char *name, const void *bytes, size_t size,
				     const struct gr_network_options *options)
{
	return open_network(network, device, name ? name : "container",
			    &(byte_array){ (uint8_t *)bytes, size, 0 }, options);
}

void gr_network_close(struct gr_network *network)
{
	if (!network)
		return;
	worker_close(network);
	take_turn(network);
	network->calls->unload(network);
	end_turn(network);
	image_close(&network->image);
	gr_device_close(network->device);
	free(network->name);
	free(network);
}

uint32_t gr_network_port_count(const struct gr_network *network)
{
	return network->port_count;
}

uint32_t gr_network_entry_count(const struct gr_network *network)
{
	return network->entry_count;
}

uint32_t gr_network_find_port(const struct gr_network *network, const char *name)
{
	return network->calls->find_port(network, name);
}

const char *gr_network_entry_name(const struct gr_network *network, uint32_t entry)
{
	return network->calls->entry_name(network, entry);
}

uint32_t gr_network_find_entry(const struct gr_network *network, const char *name)
{
	for (uint32_t i = 0; i < network->entry_count; i++)
		if (!strcmp(gr_network_entry_name(network, i), name))
			return i;
	return GR_NONE;
}

static enum gr_status check_idle(struct gr_network *network)
{
	return network->is_running ? network_refuse(network, GR_REASON_RUNNING, GR_NONE) : GR_OK;
}

static enum gr_status check_port(struct gr_network *network, uint32_t port)
{
	return port < network->port_count
		       ? check_idle(network)
		       : network_refuse(network, GR_REASON_NO_SUCH_PORT, GR_NONE);
}

static enum gr_status check_answer(struct gr_network *network, enum gr_status status)
{
	return status == GR_E_ARGUMENT ? network_refuse(network, GR_REASON_STRUCT, GR_NONE)
				       : status;
}

enum gr_status gr_network_get_port(struct gr_network *network, uint32_t port,
				   struct gr_port_info *info)
{
	enum gr_status status = check_port(network, port);

	return status ? status
		      : check_answer(network, network->calls->get_port(network, port, info));
}

enum gr_status gr_network_get_statistics(struct gr_network *network,
					 struct gr_statistics *statistics)
{
	enum gr_status status = check_idle(network);

	return status ? status
		      : check_answer(network, network->calls->get_statistics(network, statistics));
}

enum gr_status gr_network_bind_input(struct gr_network *network, uint32_t port, const void *data,
				     size_t size)
{
	enum gr_status status = check_port(network, port);

	return status ? status : network->calls->bind(network, port, (void *)data, size, true);
}

enum gr_status gr_network_bind_output(struct gr_network *network, uint32_t port, void *data,
				      size_t size)
{
	enum gr_status status = check_port(network, port);

	return status ? status : network->calls->bind(network, port, data, size, false);
}

static enum gr_status replay(struct gr_network *network, uint32_t entry)
{
	take_turn(network);
	enum gr_status status = network->calls->replay(network, entry);

	end_turn(network);
	network->has_run_init |= !status;
	return status;
}

/* It never runs again unasked, since that would lose the network's state without a word. */
static enum gr_status init_once(struct gr_network *network)
{
	return network->has_init && !network->has_run_init ? replay(network, 0) : GR_OK;
}

enum gr_status gr_network_init(struct gr_network *network)
{
	enum gr_status status = check_idle(network);

	return status || !network->has_init ? status : replay(network, 0);
}

enum gr_status network_check_run(struct gr_network *network, uint32_t entry)
{
	return entry < network->entry_count || entry == GR_EVERY_ENTRY
		       ? check_idle(network)
		       : network_refuse(network, GR_REASON_NO_SUCH_ENTRY, GR_NONE);
}

enum gr_status network_run(struct gr_network *network, uint32_t entry)
{
	enum gr_status status = entry ? init_once(network) : GR_OK;

	if (entry != GR_EVERY_ENTRY)
		return status ? status : replay(network, entry);
	for (entry = network->has_init; !status && entry < network->entry_count; entry++)
		status = replay(network, entry);
	return status;
}

enum gr_status gr_network_run(struct gr_network *network, uint32_t entry)
{
	enum gr_status status = network_check_run(network, entry);

	return status ? status : network_run(network, entry);
}

/* `device` is the part of the network that the deed needs, which is NULL on some devices. */
static enum gr_status prepare_direct(struct gr_network *network, uint32_t port, const void *device,
				     const char *deed)
{
	enum gr_status status = check_port(network, port);

	if (!status && !device)
		status = device_fail(GR_E_NOT_DIRECT, 0, network->name,
				     "the device '%s' cannot %s; bind a buffer",
				     network->device->kind->name, deed);
	return status ? status : init_once(network);
}

enum gr_status gr_network_map_port(struct gr_network *network, uint32_t port,
				   struct gr_port_map *map)
{
	enum gr_status status = prepare_direct(network, port, network->gr, "map a port");

	return status ? status : local_report(network, gr_map_port(network->gr, port, map));
}

enum gr_status gr_network_read_state(struct gr_network *network, uint32_t port, void *data,
				     size_t size)
{
	enum gr_status status =
		prepare_direct(network, port, network->gr, "read state between runs");

	if (status)
		return status;
	take_turn(network);
	status = local_report(network, gr_read_state(network->gr, port, data, size));
	end_turn(network);
	return status;
}

static enum gr_status report_sharing(struct gr_network *network, enum gr_status status)
{
	int error = gr_drm_error(network->drm);

	if (status != GR_E_SYSTEM)
		return local_report(network, status);
	return device_fail(status, error, network->name, "cannot share the dma-buf: %s",
			   error == EBUSY ? "another port has it" : strerror(error));
}

enum gr_status gr_network_import(struct gr_network *network, uint32_t port, int dma_buf)
{
	enum gr_status status = prepare_direct(network, port, network->drm, "share a dma-buf");

	return status ? status
		      : report_sharing(network,
				       gr_drm_import(network->drm, network->gr, port, dma_buf));
}

enum gr_status gr_network_export(struct gr_network *network, uint32_t port, int *dma_buf)
{
	enum gr_status status = prepare_direct(network, port, network->drm, "share a dma-buf");

	*dma_buf = -1;
	return status ? status
		      : report_sharing(network,
				       gr_drm_export(network->drm, network->gr, port, dma_buf));
}
