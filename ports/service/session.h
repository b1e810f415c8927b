/* One client of a service. Freestanding: the kernel module, the daemon and OP-TEE share it. */
#ifndef PORTS_SERVICE_SESSION_H
#define PORTS_SERVICE_SESSION_H

#include <stdbool.h>

#include "gr-service.h"
#include "gr.h"

#define SERVICE_DEFAULT_MEMORY_MB 256
#define SERVICE_DEFAULT_RETRIES 3

struct session;

struct service {
	gr_backend_function *backend;
	struct gr_platform platform; /* used only while the GPU is held, and by session_end() */
	uint64_t memory_cap;         /* on all that one session holds */
	uint64_t time_cap_ns;
	uint32_t retries;

	/* Waits for the sole use of the GPU. False if the client or the GPU went away. */
	bool (*take_gpu)(struct session *session);
	void (*give_gpu)(struct session *session);
	/* Copies the data of the request from the client. */
	bool (*receive)(struct session *session, const struct gr_request *request, void *data);
	void *(*allocate_zeroed)(size_t size);
	void (*release)(void *data);
};

/* Starts zeroed, but for `service`. */
struct session {
	const struct service *service;
	struct gr *gr;
	void *container;
	struct session_port {
		void *input, *output;
	} * ports;
	uint32_t port_count;
	uint64_t own_bytes;    /* These copies have this size together. */
	enum gr_reason reason; /* The last request failed for this reason. */
	bool gpu_stuck;        /* The GPU ignored its last reset. */
	struct gr_service_statistics statistics;
};

static inline bool request_brings_data(const struct gr_request *request)
{
	return request->operation < GR_SERVICE_KEEP_OUTPUT;
}

static inline bool request_wants_data(const struct gr_request *request)
{
	return request->operation >= GR_SERVICE_GET_OUTPUT;
}

/* For a failure that has no place in the container. */
static inline void request_refuse(struct gr_request *request, enum gr_status status,
				  uint64_t expected, uint64_t actual)
{
	request->fault = (struct gr_service_fault){ .status = status,
						    .entry = GR_NONE,
						    .action = GR_NONE,
						    .port = GR_NONE,
						    .reg = GR_NONE,
						    .expected = expected,
						    .actual = actual };
}

static inline struct gr_service_statistics service_statistics_of(const struct gr *gr)
{
	struct gr_statistics all = { .struct_size = sizeof(all) };
	struct gr_summary summary = { .struct_size = sizeof(summary) };

	gr_get_statistics(gr, &all);
	gr_get_summary(gr, &summary);
	return (struct gr_service_statistics){ all.jobs,     all.register_accesses,
					       all.delay_ns, summary.gpu_bytes,
					       all.retries,  all.preemptions };
}

/* Turns the request into its answer. Returns `size` bytes to give the client, or NULL. */
const void *session_serve(struct session *session, struct gr_request *request);
/* Does not touch the GPU, which is reset after every request. */
void session_end(struct session *session);

#endif
