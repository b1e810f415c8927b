#include "ports/service/stream.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool gr_stream_address(const char *path, struct sockaddr_un *address)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	errno = *path ? ENAMETOOLONG : ENOENT;
	return *path && memccpy(address->sun_path, path, '\0', sizeof(address->sun_path));
}

bool gr_stream_send(int socket, const void *data, uint64_t size)
{
	for (uint64_t done = 0; done < size;) {
		ssize_t count = TEMP_FAILURE_RETRY(
			send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL));

		if (count < 0)
			return false;
		done += (uint64_t)count;
	}
	return true;
}

bool gr_stream_receive(int socket, void *data, uint64_t size)
{
	for (uint64_t done = 0; done < size;) {
		ssize_t count =
			TEMP_FAILURE_RETRY(recv(socket, (char *)data + done, size - done, 0));

		if (!count)
			errno = ECONNRESET;
		if (count <= 0)
			return false;
		done += (uint64_t)count;
	}
	return true;
}
