#include "capture/wire/wire.h"

#include <errno.h>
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
