/* The caller's buffers for the ports. */
#include "gr/internal.h"

static gr_result bind(struct gr *gr, uint32_t index, void *data, size_t size, bool in)
{
	struct gr_port port;

	gr_clear_fault(gr);
	gr->fault.port = index;
	if (!gr->loaded)
		return GR_REASON_NOT_LOADED;
	if (gr_read_port(gr, index, &port))
		return GR_REASON_NO_SUCH_PORT;
	struct gr_binding_slot *slot = &gr->bindings[index];
	bool allowed = in ? port.info.role != GR_ROLE_OUTPUT && port.info.binding != GR_BY_VALUE
			  : port.info.role == GR_ROLE_OUTPUT || port.info.role == GR_ROLE_STATE;

	if (!allowed)
		return GR_REASON_PORT_ROLE;
	if (data) {
		/* Both of a port's buffers must have the size that is checked when data moves. */
		if (size != port.info.size || (slot->size && slot->size != size))
			return gr_fail_value(gr, GR_REASON_BUFFER_SIZE, port.info.size, size);
		slot->size = (uint32_t)size;
	}
	if (!in) {
		slot->output = data;
		slot->has_result = false;
		return GR_OK;
	}
	if (data != slot->input)
		slot->pending = data && port.info.role == GR_ROLE_WEIGHT && gr->init_only_copies;
	gr->has_pending |= slot->pending;
	slot->input = data;
	return GR_OK;
}

enum gr_status gr_bind_input(struct gr *gr, uint32_t port, const void *data, size_t size)
{
	return gr_report(gr, bind(gr, port, (void *)data, size, true));
}

enum gr_status gr_bind_output(struct gr *gr, uint32_t port, void *data, size_t size)
{
	return gr_report(gr, bind(gr, port, data, size, false));
}
