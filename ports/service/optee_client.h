/*
 * The normal world's side, through Linux's TEE device; gr_service_open() and gr_service_call() use
 * it. Each call sets errno if it fails.
 */
#ifndef PORTS_SERVICE_OPTEE_CLIENT_H
#define PORTS_SERVICE_OPTEE_CLIENT_H

#include <stdbool.h>
#include <stddef.h>

#include "gr-service.h"

/* Memory that both worlds can reach. */
struct gr_tee_buffer {
	void *bytes;
	size_t size;
	int id;
};

bool gr_tee_is_device(int descriptor);
/* Starts a session with the pseudo-TA, which lasts until the descriptor is closed. */
bool gr_tee_connect(int device);
/* Turns the request into its answer. */
bool gr_tee_call(int device, struct gr_request *request);

/* Likewise, but with the data in a buffer, and not where the request points. */
bool gr_tee_call_shared(int device, struct gr_request *request, const struct gr_tee_buffer *data);
bool gr_tee_buffer_new(int device, size_t size, struct gr_tee_buffer *buffer);
void gr_tee_buffer_free(const struct gr_tee_buffer *buffer);

#endif
