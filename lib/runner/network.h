/* A container on a device, with its failures in words and its times. */
#ifndef RUNNER_NETWORK_H
#define RUNNER_NETWORK_H

#include "gr-device.h"
#include "runner/stopwatch.h"

/* It must not move while it is open. */
struct timed_network {
	struct gr_network *network;
	struct vector_runner runner;
	struct recording recording; /* This is only an outline. */
	const char *service;        /* If a service replays, its failures start with this path. */
	struct stopwatch stopwatch;
	uint64_t load_ns, init_ns, run_ns; /* These add up, by the clock on the wall. */
};

/* Set `service` first. The bytes must outlive the network, which needs closing even if this fails.
 */
bool timed_network_open(struct timed_network *timed, struct gr_device *device, const char *name,
			const byte_array *bytes, const struct gr_network_options *options,
			struct diag *diag);
/* Takes the result of a call of libgr-device's. */
bool timed_network_check(const struct timed_network *timed, enum gr_status status,
			 struct diag *diag);
void timed_network_close(struct timed_network *timed);

#endif
