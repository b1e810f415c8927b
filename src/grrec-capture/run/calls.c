/* Our end of one call from the preloaded library. */
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "src/grrec-capture/preload/wire.h"
#include "src/grrec-capture/run/run.h"

/* What needs no answer is held back, because each send wakes the program. */
struct channel {
	int socket;
	byte_array held;
};

static bool flush(struct channel *channel)
{
	size_t size = channel->held.count;

	channel->held.count = 0;
	return wire_send(channel->socket, channel->held.items, size, -1);
}

/* A descriptor arrives with the first bytes of a send, so its message goes alone. */
static bool send_message(struct channel *channel, struct wire_message message, int descriptor)
{
	if (descriptor >= 0)
		return flush(channel) &&
		       wire_send(channel->socket, &message, sizeof(message), descriptor);
	bytes_append(&channel->held, &message, sizeof(message));
	return flush(channel);
}

static bool read_memory(void *context, uint64_t address, void *data, size_t size)
{
	struct channel *channel = context;
	struct wire_message message = { WIRE_READ, .address = address, .size = size };

	return send_message(channel, message, -1) &&
	       wire_receive(channel->socket, data, size, NULL);
}

/* The program finds out for itself if the address is bad. */
static bool write_memory(void *context, uint64_t address, const void *data, size_t size)
{
	struct channel *channel = context;
	struct wire_message message = { WIRE_WRITE, .address = address, .size = size };

	bytes_append(&channel->held, &message, sizeof(message));
	bytes_append(&channel->held, data, size);
	return true;
}

static bool give_descriptor(void *context, uint64_t address, int descriptor)
{
	return send_message(context, (struct wire_message){ WIRE_GIVE, .address = address },
			    descriptor);
}

static void answer(struct run *run, struct drm_file *file, struct channel *channel)
{
	const struct drm_caller caller = { read_memory, write_memory, give_descriptor, channel };
	struct wire_message request;
	char data[_IOC_SIZEMASK + 1];
	int error = 0, memory = -1;

	if (!wire_receive(channel->socket, &request, sizeof(request), NULL) ||
	    request.size >= sizeof(data) ||
	    !wire_receive(channel->socket, data, request.size, NULL))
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
	struct channel channel = { 0 };
	char byte;

	if (!wire_receive(connection, &byte, sizeof(byte), &channel.socket))
		return false;
	if (channel.socket >= 0) {
		answer(run, file, &channel);
		close(channel.socket);
	}
	ARRAY_FREE(channel.held);
	return true;
}
