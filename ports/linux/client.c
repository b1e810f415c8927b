/* A client's side of both services. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ports/linux/session.h"
#include "ports/linux/stream.h"

static int connect_to(const char *path)
{
	struct sockaddr_un address;

	if (!gr_stream_address(path, &address))
		return -1;
	int service = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (service < 0 || !connect(service, (struct sockaddr *)&address, sizeof(address)))
		return service;
	int cause = errno;

	close(service);
	errno = cause;
	return -1;
}

int gr_service_open(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return -1;
	return S_ISCHR(status.st_mode) ? open(path, O_RDWR | O_CLOEXEC | O_NOCTTY)
				       : connect_to(path);
}

static bool call_socket(int service, struct gr_request *request)
{
	const struct gr_request asked = *request;
	void *data = (void *)(uintptr_t)asked.data;

	if (!gr_stream_send(service, &asked, sizeof(asked)) ||
	    (request_brings_data(&asked) && !gr_stream_send(service, data, asked.size)) ||
	    !gr_stream_receive(service, request, sizeof(*request)))
		return false;
	return request->fault.status || !request_wants_data(&asked) ||
	       gr_stream_receive(service, data, asked.size);
}

int gr_service_call(int service, struct gr_request *request)
{
	struct stat status;

	if (fstat(service, &status) ||
	    !(S_ISSOCK(status.st_mode) ? call_socket(service, request)
				       : !ioctl(service, GR_SERVICE_IOCTL, request)))
		return -1;
	return (int)request->fault.status;
}
