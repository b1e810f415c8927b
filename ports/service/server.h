/* Serves sessions on a Unix socket: a thread for each client, and one at a time on the GPU. */
#ifndef PORTS_SERVICE_SERVER_H
#define PORTS_SERVICE_SERVER_H

#include <sys/types.h>

#include "base/diag.h"
#include "ports/service/session.h"

struct server_options {
	const char *path;
	mode_t mode;
	unsigned most_clients;
	struct service service; /* the server supplies the functions that are not libgr's */
};

/* Returns after SIGINT, SIGTERM or SIGHUP, with every session ended. Once in a process. */
bool server_run(const struct server_options *options, struct diag *diag);

#endif
