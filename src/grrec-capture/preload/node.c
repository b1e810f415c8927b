/* Forwards the calls on the render node, and the program's annotations. */
#include "src/grrec-capture/preload/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sync_file.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "grrec.h"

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

/* A number that no other socket has ever had; 0 if it is no socket. */
static uint64_t identity_of(int descriptor)
{
	uint64_t cookie = 0;

	getsockopt(descriptor, SOL_SOCKET, SO_COOKIE, &cookie, &(socklen_t){ sizeof(cookie) });
	return cookie;
}

struct channel {
	int socket; /* or -1 */
	uint64_t identity, node;
	pid_t owner;
};

/* Making a channel costs more than a call does, so the last one is kept. */
static struct channel idle = { .socket = -1 };
static atomic_flag idle_is_busy = ATOMIC_FLAG_INIT;

/* Leaves `channel` as the idle one, and gives back whichever is left over. */
static struct channel swap_idle(struct channel channel)
{
	if (atomic_flag_test_and_set(&idle_is_busy))
		return channel;
	struct channel other = idle;

	idle = channel;
	atomic_flag_clear(&idle_is_busy);
	return other;
}

/* The program may have closed the descriptor, and used its number again. */
static bool is_open(const struct channel *channel)
{
	return channel->socket >= 0 && identity_of(channel->socket) == channel->identity;
}

static bool take_channel(int node, struct channel *channel)
{
	struct channel wanted = { .socket = -1, .node = identity_of(node), .owner = getpid() };
	int ends[2];

	*channel = swap_idle(wanted);
	if (is_open(channel)) {
		if (channel->node == wanted.node && channel->owner == wanted.owner)
			return true;
		close(channel->socket);
	}
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return false;
	bool ok = wire_send(node, "", 1, ends[1]);

	close_keeping_errno(ends[1]);
	if (!ok)
		close_keeping_errno(ends[0]);
	*channel = wanted;
	channel->socket = ends[0];
	channel->identity = identity_of(ends[0]);
	return ok;
}

static void release_channel(struct channel channel)
{
	if (channel.identity)
		channel = swap_idle(channel);
	if (is_open(&channel))
		close(channel.socket);
}

/* In one piece, so that grrec-capture wakes once. */
static bool send_request(int channel, const struct wire_message *request, const void *data)
{
	struct iovec parts[] = { { (void *)request, sizeof(*request) },
				 { (void *)data, request->size } };
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = 2 };

	return TEMP_FAILURE_RETRY(sendmsg(channel, &message, MSG_NOSIGNAL)) ==
	       (ssize_t)(sizeof(*request) + request->size);
}

static bool transfer(int channel, const struct wire_message *message, void *place)
{
	int wanted = (int)message->value;

	if (message->kind == WIRE_TAKE)
		return wire_send(channel, "", 1, fcntl(wanted, F_GETFD) < 0 ? -1 : wanted);
	return message->kind == WIRE_READ ? wire_send(channel, place, message->size, -1)
					  : wire_receive(channel, place, message->size, NULL);
}

/* The kernel does the copying, so a bad pointer is an error, as it is with a real driver. */
static bool serve_until_done(int channel, int *result, int *result_descriptor)
{
	struct wire_message message;

	do {
		int descriptor;

		if (!wire_receive(channel, &message, sizeof(message), &descriptor))
			return false;
		void *place = (void *)(uintptr_t)message.address;

		if (message.kind == WIRE_DONE && result_descriptor)
			*result_descriptor = descriptor;
		if (message.kind == WIRE_GIVE)
			memcpy(place, &descriptor, sizeof(descriptor));
		else if (!transfer(channel, &message, place))
			return false;
	} while (message.kind != WIRE_DONE);
	*result = (int)message.value;
	return true;
}

static bool call(int node, const struct wire_message *request, const void *data, int *descriptor)
{
	struct channel channel;
	int error = errno, result;

	if (!take_channel(node, &channel))
		return false;
	if (!send_request(channel.socket, request, data) ||
	    !serve_until_done(channel.socket, &result, descriptor)) {
		close_keeping_errno(channel.socket);
		return false;
	}
	release_channel(channel);
	errno = result ? result : error;
	return !result;
}

/* The render node gives out an eventfd for a sync file, whose jobs have always ended. */
static bool is_our_sync_file(int descriptor)
{
	static const char expected[] = "anon_inode:[eventfd]";
	char path[sizeof("/proc/self/fd/-2147483648")], target[sizeof(expected) + 1] = "";

	snprintf(path, sizeof(path), "/proc/self/fd/%d", descriptor);
	return readlink(path, target, sizeof(expected)) > 0 && !strcmp(target, expected);
}

/* One of ours adds nothing to wait for, so the merged file is the other. */
static int merge_sync_files(int first, struct sync_merge_data *merge)
{
	if (is_our_sync_file(first))
		merge->fence = fcntl(merge->fd2, F_DUPFD_CLOEXEC, 0);
	else if (is_our_sync_file(merge->fd2))
		merge->fence = fcntl(first, F_DUPFD_CLOEXEC, 0);
	else
		return NEXT(ioctl)(first, SYNC_IOC_MERGE, merge);
	return merge->fence < 0 ? -1 : 0;
}

EXPORT int ioctl(int descriptor, unsigned long request, ...)
{
	va_list arguments;

	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);

	va_end(arguments);
	if ((uint32_t)request == SYNC_IOC_MERGE && argument && run_folder())
		return merge_sync_files(descriptor, argument);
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
	struct wire_annotation annotation = { 0 };
	int error = errno;
	int node = run_folder() ? node_open(O_CLOEXEC) : -1;

	if (node >= 0) {
		snprintf(annotation.name, sizeof(annotation.name), "%s", name ? name : "");
		if (kind == GRREC_INPUT_AT || kind == GRREC_OUTPUT_AT)
			annotation.place = shared_place_of(data);
		call(node,
		     &(struct wire_message){ WIRE_ANNOTATE, (uint64_t)kind, (uintptr_t)data, size,
					     sizeof(annotation) },
		     &annotation, NULL);
		close(node);
	}
	errno = error;
}
