/*
 * The pseudo-TA. The normal world can change shared memory at any time, so each request and its
 * data are copied to secure memory first, and read only there.
 */
#include <kernel/pseudo_ta.h>
#include <malloc.h>
#include <string.h>

#include "ports/optee/secure.h"
#include "ports/service/optee_protocol.h"
#include "ports/service/session.h"

struct client {
	struct session session;  /* first, so that a session is its client */
	const void *shared_data; /* during a request */
};

/* OP-TEE lets one call at a time into a TA that is not marked as concurrent. */
static bool take_gpu(struct session *session __unused)
{
	return true;
}

static void give_gpu(struct session *session __unused)
{
}

static bool receive(struct session *session, const struct gr_request *request, void *data)
{
	if (request->size)
		memcpy(data, ((struct client *)session)->shared_data, request->size);
	return true;
}

static struct service service = {
	.backend = gr_mali,
	.memory_cap = CFG_GPUREPLAY_MEMORY_SIZE,
	.retries = SERVICE_DEFAULT_RETRIES,
	.take_gpu = take_gpu,
	.give_gpu = give_gpu,
	.receive = receive,
	.allocate_zeroed = secure_pages_new,
	.release = secure_pages_free,
};

static TEE_Result open_session(uint32_t types __unused,
			       TEE_Param parameters[TEE_NUM_PARAMS] __unused, void **context)
{
	if (!service.platform.struct_size && !secure_platform_fill(&service.platform))
		return TEE_ERROR_OUT_OF_MEMORY;
	struct client *client = calloc(1, sizeof(*client));

	if (!client)
		return TEE_ERROR_OUT_OF_MEMORY;
	client->session.service = &service;
	*context = client;
	return TEE_SUCCESS;
}

static void close_session(void *context)
{
	session_end(context);
	free(context);
}

static const void *serve(struct client *client, struct gr_request *request)
{
	if (request->operation != GR_SERVICE_LOAD || request->size <= CFG_GPUREPLAY_CONTAINER_SIZE)
		return session_serve(&client->session, request);
	request_refuse(request, GR_E_MEMORY_CAP, CFG_GPUREPLAY_CONTAINER_SIZE, request->size);
	return NULL;
}

static TEE_Result invoke(void *context, uint32_t command, uint32_t types,
			 TEE_Param parameters[TEE_NUM_PARAMS])
{
	const TEE_Param *shared_request = &parameters[0], *shared_data = &parameters[1];
	struct client *client = context;
	struct gr_request request;

	if (command != GR_OPTEE_REQUEST ||
	    types != TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INOUT, TEE_PARAM_TYPE_MEMREF_INOUT,
				     TEE_PARAM_TYPE_NONE, TEE_PARAM_TYPE_NONE) ||
	    !shared_request->memref.buffer || shared_request->memref.size != sizeof(request))
		return TEE_ERROR_BAD_PARAMETERS;
	memcpy(&request, shared_request->memref.buffer, sizeof(request));
	if ((request_brings_data(&request) || request_wants_data(&request)) && request.size &&
	    (!shared_data->memref.buffer || request.size > shared_data->memref.size))
		return TEE_ERROR_BAD_PARAMETERS;
	client->shared_data = shared_data->memref.buffer;
	const void *answer = serve(client, &request);

	if (answer && request.size)
		memcpy(shared_data->memref.buffer, answer, request.size);
	memcpy(shared_request->memref.buffer, &request, sizeof(request));
	return TEE_SUCCESS;
}

pseudo_ta_register(.uuid = GR_OPTEE_UUID, .name = "gpureplay", .flags = PTA_DEFAULT_FLAGS,
		   .open_session_entry_point = open_session,
		   .close_session_entry_point = close_session,
		   .invoke_command_entry_point = invoke);
