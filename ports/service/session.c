/* libgr sees only copies that the client cannot reach, so what it has checked stays as it is. */
#include "ports/service/session.h"

#include "gr/format.h"

/* Passes on the details of a call of libgr, and returns whether it succeeded. */
static bool report(struct session *session, struct gr_request *request, enum gr_status status)
{
	struct gr_fault fault = { .struct_size = sizeof(fault) };

	if (!status)
		return true;
	gr_get_fault(session->gr, &fault);
	session->reason = fault.reason;
	request->fault =
		(struct gr_service_fault){ status,     fault.entry,    fault.action, fault.port,
					   fault.reg,  fault.mask,     fault.offset, fault.address,
					   fault.size, fault.expected, fault.actual };
	return false;
}

static struct gr_summary summary_of(const struct session *session)
{
	struct gr_summary summary = { .struct_size = sizeof(summary) };

	if (session->gr)
		gr_get_summary(session->gr, &summary);
	return summary;
}

static bool reserve(struct session *session, struct gr_request *request, void **buffer,
		    uint64_t size)
{
	uint64_t cap = session->service->memory_cap;
	uint64_t held = session->own_bytes + summary_of(session).total_bytes;

	if (*buffer)
		return true;
	/* Something is left over, because to libgr a cap of 0 means its default. */
	if (size >= cap || held >= cap - size) {
		request_refuse(request, GR_E_MEMORY_CAP, cap, size >= cap ? size : held + size);
		return false;
	}
	*buffer = session->service->allocate_zeroed((size_t)size + 1);
	if (*buffer)
		session->own_bytes += size;
	else
		request_refuse(request, GR_E_NO_MEMORY, 0, size);
	return *buffer;
}

static bool receive(struct session *session, struct gr_request *request, void *data)
{
	if (session->service->receive(session, request, data))
		return true;
	request_refuse(request, GR_E_ARGUMENT, 0, 0);
	return false;
}

static bool take_gpu(struct session *session, struct gr_request *request)
{
	if (session->service->take_gpu(session))
		return true;
	request_refuse(request, GR_E_PREEMPTED, 0, 0);
	return false;
}

static bool start_libgr(struct session *session, struct gr_request *request)
{
	const struct service *service = session->service;
	const struct gr_options options = { .struct_size = sizeof(options),
					    .memory_cap = service->memory_cap - session->own_bytes,
					    .time_cap_ns = service->time_cap_ns };
	const struct gr_supervision supervision = { .struct_size = sizeof(supervision),
						    .retries = service->retries };
	void *ports = NULL;

	if (gr_init(&session->gr, service->backend, &service->platform, &options)) {
		request_refuse(request, GR_E_NO_MEMORY, 0, 0);
		return false;
	}
	/* Another user may have the GPU before the first replay, which must then reset it. */
	if (!report(session, request,
		    gr_load(session->gr, session->container, (size_t)request->size)) ||
	    !report(session, request, gr_supervise(session->gr, &supervision)) ||
	    !report(session, request, gr_yield(session->gr)) ||
	    !reserve(session, request, &ports, summary_of(session).ports * sizeof(*session->ports)))
		return false;
	session->ports = ports;
	session->port_count = summary_of(session).ports;
	return true;
}

static void load(struct session *session, struct gr_request *request)
{
	if (!reserve(session, request, &session->container, request->size) ||
	    !receive(session, request, session->container) || !take_gpu(session, request)) {
		session_end(session);
		return;
	}
	if (!start_libgr(session, request))
		session_end(session);
	session->service->give_gpu(session);
}

static bool describe_port(struct session *session, struct gr_request *request,
			  struct gr_port_info *info)
{
	if (!gr_get_port(session->gr, request->index, info))
		return true;
	request_refuse(request, GR_E_ARGUMENT, 0, 0);
	return false;
}

static bool measure_port(struct session *session, struct gr_request *request, uint64_t *size)
{
	struct gr_port_info info = { .struct_size = sizeof(info) };

	if (!describe_port(session, request, &info))
		return false;
	*size = info.size;
	return true;
}

static bool has_size(struct gr_request *request, uint64_t size)
{
	if (request->size != size)
		request_refuse(request, GR_E_ARGUMENT, size, request->size);
	return request->size == size;
}

static void find(struct session *session, struct gr_request *request)
{
	char name[GR_MAX_NAME + 1] = "";

	request->index = GR_NONE;
	if (request->size < sizeof(name) && receive(session, request, name))
		request->index = request->operation == GR_SERVICE_FIND_PORT
					 ? gr_find_port(session->gr, name)
					 : gr_find_entry(session->gr, name);
	if (request->index == GR_NONE)
		request_refuse(request, GR_E_ARGUMENT, 0, 0);
	else if (request->operation == GR_SERVICE_FIND_PORT)
		measure_port(session, request, &request->size);
}

/* This and the next unbind first, which refuses a port of the wrong role before it has a buffer. */
static void set_input(struct session *session, struct gr_request *request)
{
	uint64_t size;

	if (!measure_port(session, request, &size) || !has_size(request, size) ||
	    !report(session, request, gr_bind_input(session->gr, request->index, NULL, 0)))
		return;
	void **input = &session->ports[request->index].input;

	if (reserve(session, request, input, size) && receive(session, request, *input))
		report(session, request,
		       gr_bind_input(session->gr, request->index, *input, (size_t)size));
}

static void keep_output(struct session *session, struct gr_request *request)
{
	uint64_t size;

	if (!measure_port(session, request, &size) ||
	    !report(session, request, gr_bind_output(session->gr, request->index, NULL, 0)))
		return;
	void **output = &session->ports[request->index].output;

	if (reserve(session, request, output, size))
		report(session, request,
		       gr_bind_output(session->gr, request->index, *output, (size_t)size));
}

static const void *get_output(struct session *session, struct gr_request *request)
{
	struct gr_port_info info = { .struct_size = sizeof(info) };

	if (!describe_port(session, request, &info) || !has_size(request, info.size))
		return NULL;
	if (info.has_result)
		return session->ports[request->index].output;
	request_refuse(request,
		       session->ports[request->index].output ? GR_E_NO_RESULT : GR_E_UNBOUND, 0, 0);
	request->fault.port = request->index;
	return NULL;
}

/* A preempted replay waits for the GPU to come back, and carries on. */
static void replay(struct session *session, struct gr_request *request)
{
	enum gr_status status = GR_E_PREEMPTED;

	for (bool first = true; status == GR_E_PREEMPTED && take_gpu(session, request);
	     first = false) {
		status = first ? gr_replay(session->gr, request->index) : gr_resume(session->gr);
		if (status != GR_E_PREEMPTED)
			report(session, request, status);
		enum gr_status yielded = gr_yield(session->gr);

		if (!status)
			report(session, request, yielded);
		/* If only the flush failed, the GPU has been reset and a second call succeeds. */
		session->gpu_stuck = yielded && gr_yield(session->gr);
		session->service->give_gpu(session);
	}
}

static const void *get_statistics(struct session *session, struct gr_request *request)
{
	session->statistics = service_statistics_of(session->gr);
	return has_size(request, sizeof(session->statistics)) ? &session->statistics : NULL;
}

const void *session_serve(struct session *session, struct gr_request *request)
{
	bool in_turn = (request->operation == GR_SERVICE_LOAD) == !session->gr;

	request_refuse(request, GR_OK, 0, 0);
	if (request->operation == GR_SERVICE_GET_REASON) {
		request->index = session->reason;
		return NULL;
	}
	session->reason = GR_REASON_NONE;
	switch (in_turn ? request->operation : 0) {
	case GR_SERVICE_LOAD:
		load(session, request);
		break;
	case GR_SERVICE_FIND_PORT:
	case GR_SERVICE_FIND_ENTRY:
		find(session, request);
		break;
	case GR_SERVICE_SET_INPUT:
		set_input(session, request);
		break;
	case GR_SERVICE_DROP_INPUT:
		report(session, request, gr_bind_input(session->gr, request->index, NULL, 0));
		break;
	case GR_SERVICE_KEEP_OUTPUT:
		keep_output(session, request);
		break;
	case GR_SERVICE_REPLAY:
		replay(session, request);
		break;
	case GR_SERVICE_GET_OUTPUT:
		return get_output(session, request);
	case GR_SERVICE_GET_STATISTICS:
		return get_statistics(session, request);
	default:
		request_refuse(request, GR_E_ARGUMENT, 0, 0);
	}
	return NULL;
}

void session_end(struct session *session)
{
	const struct service *service = session->service;

	/* A GPU that ignored its reset may still use the pages, so they are given to no one. */
	if (!session->gpu_stuck)
		gr_cleanup(session->gr);
	for (uint32_t i = 0; i < session->port_count; i++) {
		service->release(session->ports[i].input);
		service->release(session->ports[i].output);
	}
	service->release(session->ports);
	service->release(session->container);
	*session = (struct session){ .service = service, .reason = session->reason };
}
