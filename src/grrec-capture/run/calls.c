/* Our end of one call from the preloaded library. */
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "src/grrec-capture/preload/wire.h"
#include "src/grrec-capture/run/run.h"

static bool send_message(int channel, struct wire_message message, int descriptor)
{
	return wire_send(channel, &message, sizeof(message), descriptor);
}

static bool read_memory(void *context, uint64_t address, void *data, size_t size)
{
	const int *channel = context;
	struct wire_message message = { WIRE_READ, .address = address, .size = size };

	return send_message(*channel, message, -1) && wire_receive(*channel, data, size, NULL);
}

static bool write_memory(void *context, uint64_t address, const void *data, size_t size)
{
	const int *channel = context;
	struct wire_message message = { WIRE_WRITE, .address = address, .size = size };

	return send_message(*channel, message, -1) && wire_send(*channel, data, size, -1);
}

static bool give_descriptor(void *context, uint64_t address, int descriptor)
{
	const int *channel = context;

	return send_message(*channel, (struct wire_message){ WIRE_GIVE, .address = address },
			    descriptor);
}

static void answer(struct run *run, struct drm_file *file, int channel)
{
	const struct drm_caller caller = { read_memory, write_memory, give_descriptor, &channel };
	struct wire_message request;
	char data[_IOC_SIZEMASK + 1];
	int error = 0, memory = -1;

	if (!wire_receive(channel, &request, sizeof(request), NULL) ||
	    request.size >= sizeof(data) || !wire_receive(channel, data, request.size, NULL))
		return;
	data[request.size] = '\0';
	run->used_node |= request.kind == WIRE_IOCTL;
	if (request.kind == WIRE_IOCTL)
		error = drm_file_ioctl(file, &caller, (uint32_t)request.value, request.address,
				       data, request.size);
	else if (request.kind == WIRE_MMAP)
		error = drm_file_mmap(file, request.value, request.length, &memory);
	else if (request.kind != WIRE_ANNOTATE)
		error = EINVAL;
	else if (run->annotate)
		run->annotate(run->context,
			      &(struct annotation){ request.value, data, request.address,
						    request.length, &caller });
	send_message(channel, (struct wire_message){ WIRE_DONE, .value = (uint64_t)error }, memory);
}

bool serve_call(struct run *run, struct drm_file *file, int connection)
{
	int channel;
	char byte;

	if (!wire_receive(connection, &byte, sizeof(byte), &channel))
		return false;
	if (channel >= 0) {
		answer(run, file, channel);
		close(channel);
	}
	return true;
}
