/* Whole messages on a stream socket. */
#ifndef PORTS_SERVICE_STREAM_H
#define PORTS_SERVICE_STREAM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/un.h>

/* Each sets errno when it fails; the end of the stream is ECONNRESET. */
bool gr_stream_address(const char *path, struct sockaddr_un *address);
bool gr_stream_send(int socket, const void *data, uint64_t size);
bool gr_stream_receive(int socket, void *data, uint64_t size);

#endif
