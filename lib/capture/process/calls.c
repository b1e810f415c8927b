/* Our end of one call from the preloaded library. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "capture/process/run.h"
#include "capture/wire/wire.h"
#include "grrec.h"

/* What needs no answer is held back, because each send wakes the program. */
struct channel {
	int socket;
	byte_array held;
	size_t last_write; /* where it starts in `held` */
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

	channel->last_write = channel->held.count;
	bytes_append(&channel->held, &message, sizeof(message));
	bytes_append(&channel->held, data, size);
	return true;
}

static bool give_descriptor(void *context, uint64_t address, int descriptor)
{
	return send_message(context, (struct wire_message){ WIRE_GIVE, .address = address },
			    descriptor);
}

static int take_descriptor(void *context, int number)
{
	struct channel *channel = context;
	int descriptor = -1;
	char unused;

	if (send_message(channel, (struct wire_message){ WIRE_TAKE, .value = (uint64_t)number },
			 -1))
		wire_receive(channel->socket, &unused, sizeof(unused), &descriptor);
	return descriptor;
}

/* A write that is still held becomes the last message, which saves the program a receive. */
static bool finish(struct channel *channel, int error, int descriptor)
{
	struct wire_message done = { WIRE_DONE, .value = (uint64_t)error };

	if (!channel->held.count || descriptor >= 0)
		return send_message(channel, done, descriptor);
	memcpy(channel->held.items + channel->last_write, &done,
	       offsetof(struct wire_message, address));
	return flush(channel);
}

struct request {
	struct wire_message head;
	char data[_IOC_SIZEMASK + 1];
};

/* It was sent in one piece, and nothing follows it until it is answered. */
static bool receive_request(int socket, struct request *request)
{
	ssize_t size = TEMP_FAILURE_RETRY(recv(socket, request, sizeof(*request) - 1, 0));

	if (size < (ssize_t)sizeof(request->head) || request->head.size >= sizeof(request->data))
		return false;
	size_t received = (size_t)size - sizeof(request->head);

	return received <= request->head.size &&
	       wire_receive(socket, request->data + received, request->head.size - received, NULL);
}

static void pass_annotation(struct run *run, const struct drm_caller *caller,
			    const struct wire_message *request, const char *data)
{
	struct wire_annotation sent;

	memcpy(&sent, data, sizeof(sent));
	sent.name[WIRE_NAME_MAX] = '\0';
	struct annotation annotation = { request->value, sent.name, request->address,
					 request->length, .caller = caller };

	if (annotation.kind == GRREC_LABEL && !drm_device_failure(run->device))
		memcpy(run->label, sent.name, sizeof(run->label));
	if (!run->annotate)
		return;
	if (annotation.kind == GRREC_INPUT_AT || annotation.kind == GRREC_OUTPUT_AT) {
		annotation.kind = annotation.kind == GRREC_INPUT_AT ? GRREC_INPUT : GRREC_OUTPUT;
		annotation.is_declared = true;
		annotation.our_address = shared_place_address(&sent.place);
	}
	run->annotate(run->context, &annotation);
}

static bool answer(struct run *run, struct drm_file *file, struct channel *channel,
		   const struct wire_message *request, const char *data)
{
	const struct drm_caller caller = { read_memory, write_memory, give_descriptor,
					   take_descriptor, channel };
	int error = 0, memory = -1;

	run->used_node |= request->kind == WIRE_IOCTL;
	if (request->kind == WIRE_IOCTL)
		error = drm_file_ioctl(file, &caller, (uint32_t)request->value, request->address,
				       data, request->size);
	else if (request->kind == WIRE_MMAP)
		error = drm_file_mmap(file, request->value, request->length, &memory);
	else if (request->kind == WIRE_ANNOTATE && request->size == sizeof(struct wire_annotation))
		pass_annotation(run, &caller, request, data);
	else
		error = EINVAL;
	return finish(channel, error, memory);
}

bool serve_call(struct run *run, struct drm_file *file, int socket)
{
	struct channel channel = { .socket = socket };
	struct request request;
	bool ok = receive_request(socket, &request) &&
		  answer(run, file, &channel, &request.head, request.data);

	ARRAY_FREE(channel.held);
	return ok;
}
