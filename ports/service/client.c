/* A client's side of every service. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ports/service/optee_client.h"
#include "ports/service/session.h"
#include "ports/service/stream.h"

static int give_up(int service)
{
	int cause = errno;

	close(service);
	errno = cause;
	return -1;
}

static int connect_to(const char *path)
{
	struct sockaddr_un address;

	if (!gr_stream_address(path, &address))
		return -1;
	int service = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (service < 0 || !connect(service, (struct sockaddr *)&address, sizeof(address)))
		return service;
	return give_up(service);
}

static int open_device(const char *path)
{
	int service = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);

	if (service < 0 || !gr_tee_is_device(service) || gr_tee_connect(service))
		return service;
	return give_up(service);
}

int gr_service_open(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return -1;
	return S_ISCHR(status.st_mode) ? open_device(path) : connect_to(path);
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

static bool call_device(int service, struct gr_request *request)
{
	return gr_tee_is_device(service) ? gr_tee_call(service, request)
					 : !ioctl(service, GR_SERVICE_IOCTL, request);
}

int gr_service_call(int service, struct gr_request *request)
{
	struct stat status;

	if (fstat(service, &status) || !(S_ISSOCK(status.st_mode) ? call_socket(service, request)
								  : call_device(service, request)))
		return -1;
	return (int)request->fault.status;
}
