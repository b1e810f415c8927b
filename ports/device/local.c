/* A network that libgr replays in this process. */
#include <string.h>

#include "gr-drm.h"
#include "gr-model.h"
#include "ports/device/device.h"

static enum gr_status fail(struct gr_network *network, const struct gr_fault *fault)
{
	int error = network->drm ? gr_drm_error(network->drm) : 0;
	const char *detail = network->model ? gr_model_take_fault(network->model) : NULL;
	char words[DIAG_MAX];

	if (error) {
		snprintf(words, sizeof(words), "the kernel's driver says: %s", strerror(error));
		detail = words;
	}
	return network_fail(network, fault, error, detail);
}

enum gr_status local_report(struct gr_network *network, enum gr_status status)
{
	struct gr_fault fault = { .struct_size = sizeof(fault) };

	if (!status)
		return GR_OK;
	gr_get_fault(network->gr, &fault);
	if (fault.reason == GR_REASON_BUFFER_SIZE ||
	    (status != GR_E_ARGUMENT && status != GR_E_NOT_DIRECT))
		return fail(network, &fault);
	return network_refuse(network, fault.reason, fault.port);
}

static void observe(void *context, const struct gr_fault *event)
{
	struct gr_network *network = context;
	const struct gr_network_options *options = &network->options;

	if (event->status && options->note_retry) {
		fail(network, event);
		options->note_retry(options->context, gr_last_error());
	} else if (!event->status && options->note_action) {
		options->note_action(options->context, event->action);
	}
}

static enum gr_status load(struct gr_network *network)
{
	const struct gr_network_options *given = &network->options;
	const struct gr_options options = { sizeof(options), given->memory_cap, given->time_cap_ns,
					    given->job_timeout_us, given->separate_jobs };
	const struct gr_supervision supervision = {
		sizeof(supervision), given->retries,
		.observe = given->note_retry || given->note_action ? observe : NULL,
		.observer = network
	};
	struct gr_summary summary = { .struct_size = sizeof(summary) };
	enum gr_status status = network->device->kind->init(network, &options);

	if (!status)
		status = local_report(network, gr_load(network->gr, network->image.bytes.items,
						       network->image.bytes.count));
	if (!status && (given->retries || given->note_action))
		status = local_report(network, gr_supervise(network->gr, &supervision));
	if (status)
		return status;
	gr_get_summary(network->gr, &summary);
	network->port_count = summary.ports;
	network->entry_count = summary.entries;
	return image_detach(network, summary.init_data_bytes);
}

static void unload(struct gr_network *network)
{
	gr_cleanup(network->gr);
	gr_drm_close(network->drm);
}

static uint32_t find_port(const struct gr_network *network, const char *name)
{
	return gr_find_port(network->gr, name);
}

static const char *entry_name(const struct gr_network *network, uint32_t entry)
{
	return gr_entry_name(network->gr, entry);
}

static enum gr_status get_port(struct gr_network *network, uint32_t port, struct gr_port_info *info)
{
	return gr_get_port(network->gr, port, info);
}

static enum gr_status bind(struct gr_network *network, uint32_t port, void *data, size_t size,
			   bool in)
{
	enum gr_status status = in ? gr_bind_input(network->gr, port, data, size)
				   : gr_bind_output(network->gr, port, data, size);
	struct gr_fault fault = { .struct_size = sizeof(fault) };

	if (!status || gr_get_fault(network->gr, &fault) || fault.reason != GR_REASON_IMPORTED)
		return local_report(network, status);
	status = gr_network_import(network, port, -1);
	return status ? status : bind(network, port, data, size, in);
}

static enum gr_status get_statistics(struct gr_network *network, struct gr_statistics *statistics)
{
	return gr_get_statistics(network->gr, statistics);
}

/* Only `init` still reads from the file. */
static enum gr_status replay(struct gr_network *network, uint32_t entry)
{
	if (!entry && network->has_init && !image_is_unchanged(&network->image))
		return device_fail(GR_E_CHECKSUM, 0, network->name,
				   "it has been written to since it was loaded; open it again");
	enum gr_status status = local_report(network, gr_replay(network->gr, entry));
	const char *found = !status && network->model ? gr_model_take_fault(network->model) : NULL;

	return found ? device_fail(GR_E_JOB_FAULT, 0, network->name,
				   "the software GPU found a fault that a chip might hide: %s",
				   found)
		     : status;
}

const struct network_calls local_calls = { load,     unload, find_port,      entry_name,
					   get_port, bind,   get_statistics, replay };
