#include "wire.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union control {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int))];
};

bool wire_send(int socket, const void *data, size_t size, int descriptor)
{
	struct iovec rest = { .iov_base = (void *)data, .iov_len = size };
	struct msghdr message = { .msg_iov = &rest, .msg_iovlen = 1 };
	union control control;

	if (descriptor >= 0) {
		memset(&control, 0, sizeof(control));
		control.header.cmsg_len = CMSG_LEN(sizeof(int));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), &descriptor, sizeof(int));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	while (rest.iov_len) {
		ssize_t sent = sendmsg(socket, &message, MSG_NOSIGNAL);

		if (sent < 0 && errno == EINTR)
			continue;
		if (sent < 0)
			return false;
		rest.iov_base = (char *)rest.iov_base + sent;
		rest.iov_len -= (size_t)sent;
		message.msg_control = NULL;
		message.msg_controllen = 0;
	}
	return true;
}

static void take_descriptor(struct msghdr *message, int *descriptor)
{
	struct cmsghdr *header = CMSG_FIRSTHDR(message);
	int received;

	if (!header || header->cmsg_type != SCM_RIGHTS)
		return;
	memcpy(&received, CMSG_DATA(header), sizeof(int));
	if (descriptor && *descriptor < 0)
		*descriptor = received;
	else
		close(received);
}

bool wire_receive(int socket, void *data, size_t size, int *descriptor)
{
	struct iovec rest = { .iov_base = data, .iov_len = size };

	if (descriptor)
		*descriptor = -1;
	while (rest.iov_len) {
		union control control;
		struct msghdr message = { .msg_iov = &rest,
					  .msg_iovlen = 1,
					  .msg_control = &control,
					  .msg_controllen = sizeof(control) };
		ssize_t received = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);

		if (received < 0 && errno == EINTR)
			continue;
		if (!received)
			errno = ENODEV;
		if (received <= 0)
			return false;
		take_descriptor(&message, descriptor);
		rest.iov_base = (char *)rest.iov_base + received;
		rest.iov_len -= (size_t)received;
	}
	return true;
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static bool is_special(const char *path)
{
	return starts_with(path, "/sys/") || starts_with(path, "/proc/") ||
	       (starts_with(path, "/dev/") && !starts_with(path, "/dev/shm/"));
}

/* Like realpath, but the file itself need not exist. */
static bool resolve(const char *path, char resolved[PATH_MAX])
{
	const char *name = basename(path);
	char folder[PATH_MAX];

	if (realpath(path, resolved))
		return true;
	if (errno != ENOENT || !*name || strlen(path) + 2 > sizeof(folder))
		return false;
	snprintf(folder, sizeof(folder), "%.*s.", (int)(name - path), path);
	if (!realpath(folder, resolved))
		return false;
	size_t length = strcmp(resolved, "/") ? strlen(resolved) : 0;

	return (size_t)snprintf(resolved + length, PATH_MAX - length, "/%s", name) <
	       PATH_MAX - length;
}

/* Fowler, Noll and Vo's FNV-1a. A whole path may be too long for a file's name. */
static uint64_t hash_text(const char *text)
{
	uint64_t hash = 0xcbf29ce484222325U;

	for (; *text; text++)
		hash = (hash ^ (uint8_t)*text) * 0x100000001b3U;
	return hash;
}

bool wire_overlay_path(const char *folder, const char *path, char overlay_path[PATH_MAX])
{
	char resolved[PATH_MAX];

	return resolve(path, resolved) && !is_special(resolved) &&
	       snprintf(overlay_path, PATH_MAX, "%s" WIRE_OVERLAY "/%016" PRIx64, folder,
			hash_text(resolved)) < PATH_MAX;
}
