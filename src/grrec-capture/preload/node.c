/* Forwards the calls on the render node, and the program's annotations. */
#include "preload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
	DRM_IOCTL_TYPE = 'd'
};

static struct sockaddr_un server = { .sun_family = AF_UNIX };
static char folder[sizeof(server.sun_path) - sizeof(WIRE_SOCKET)];

/* Read early, because the program may clear its environment. */
__attribute__((constructor)) static void read_environment(void)
{
	const char *value = getenv(WIRE_FOLDER_VARIABLE);

	if (folder[0] || !value || strlen(value) >= sizeof(folder))
		return;
	snprintf(server.sun_path, sizeof(server.sun_path), "%s" WIRE_SOCKET, value);
	snprintf(folder, sizeof(folder), "%s", value);
}

const char *run_folder(void)
{
	/* Another library's constructor may come before ours. */
	if (!folder[0])
		read_environment();
	return folder[0] ? folder : NULL;
}

static void close_keeping_errno(int descriptor)
{
	int error = errno;

	if (descriptor >= 0)
		close(descriptor);
	errno = error;
}

int node_open(int flags)
{
	int node = socket(AF_UNIX, SOCK_SEQPACKET | (flags & O_CLOEXEC ? SOCK_CLOEXEC : 0), 0);

	if (node < 0 || !TEMP_FAILURE_RETRY(connect(node, &server, sizeof(server))))
		return node;
	close_keeping_errno(node);
	return -1;
}

bool node_is_descriptor(int descriptor)
{
	struct sockaddr_un peer = { 0 };
	socklen_t size = sizeof(peer);
	int error = errno;
	bool is_node = descriptor >= 0 && run_folder() && !getpeername(descriptor, &peer, &size) &&
		       !memcmp(&peer, &server, sizeof(peer));

	errno = error;
	return is_node;
}

/* The kernel does the copying, so a bad pointer is an error, as it is with a real driver. */
static bool serve_until_done(int channel, int *result_descriptor)
{
	for (;;) {
		struct wire_message message;
		int descriptor;

		if (!wire_receive(channel, &message, sizeof(message), &descriptor))
			return false;
		void *place = (void *)(uintptr_t)message.address;

		if (message.kind == WIRE_DONE) {
			if (result_descriptor)
				*result_descriptor = descriptor;
			errno = (int)message.value;
			return !message.value;
		}
		if (message.kind == WIRE_GIVE)
			memcpy(place, &descriptor, sizeof(descriptor));
		else if (message.kind == WIRE_READ
				 ? !wire_send(channel, place, message.size, -1)
				 : !wire_receive(channel, place, message.size, NULL))
			return false;
	}
}

static bool call(int node, const struct wire_message *request, const void *data, int *descriptor)
{
	int channel[2], error = errno;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel))
		return false;
	/* The request is whole before grrec-capture hears of it. */
	bool ok = wire_send(channel[0], request, sizeof(*request), -1) &&
		  wire_send(channel[0], data, request->size, -1) &&
		  wire_send(node, "", 1, channel[1]);

	close_keeping_errno(channel[1]);
	ok = ok && serve_until_done(channel[0], descriptor);
	close_keeping_errno(channel[0]);
	if (ok)
		errno = error;
	return ok;
}

EXPORT int ioctl(int descriptor, unsigned long request, ...)
{
	va_list arguments;

	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);

	va_end(arguments);
	if (_IOC_TYPE(request) != DRM_IOCTL_TYPE || !node_is_descriptor(descriptor))
		return NEXT(ioctl)(descriptor, request, argument);
	struct wire_message message = {
		.kind = WIRE_IOCTL,
		.value = (uint32_t)request,
		.address = (uintptr_t)argument,
		.size = _IOC_DIR(request) & _IOC_WRITE ? _IOC_SIZE(request) : 0,
	};

	return call(descriptor, &message, argument, NULL) ? 0 : -1;
}

EXPORT void *mmap64(void *address, size_t length, int protection, int flags, int descriptor,
		    off64_t offset)
{
	struct wire_message message = { .kind = WIRE_MMAP,
					.value = (uint64_t)offset,
					.length = length };
	int memory = -1;

	if (flags & MAP_ANONYMOUS || !node_is_descriptor(descriptor))
		return NEXT(mmap64)(address, length, protection, flags, descriptor, offset);
	if (!call(descriptor, &message, NULL, &memory))
		return MAP_FAILED;
	void *mapping = NEXT(mmap64)(address, length, protection, flags, memory, 0);

	close_keeping_errno(memory);
	return mapping;
}

EXPORT void *mmap(void *address, size_t length, int protection, int flags, int descriptor,
		  off_t offset)
{
	return mmap64(address, length, protection, flags, descriptor, offset);
}

/* grrec.h looks this up by name, so it must never change. */
void grrec_annotate_1(int kind, const char *name, const void *data, size_t size);

EXPORT void grrec_annotate_1(int kind, const char *name, const void *data, size_t size)
{
	struct wire_message message = { .kind = WIRE_ANNOTATE,
					.value = (uint64_t)kind,
					.address = (uintptr_t)data,
					.length = size,
					.size = name ? strnlen(name, WIRE_NAME_MAX) : 0 };
	int error = errno;
	int node = run_folder() ? node_open(O_CLOEXEC) : -1;

	if (node >= 0) {
		call(node, &message, name, NULL);
		close(node);
	}
	errno = error;
}
