/* Copies a state port out on request, so that a large one need not move after every entry. */
#include "gr/internal.h"

static gr_result read_state(struct gr *gr, uint32_t index, void *data, size_t size)
{
	struct gr_port port;
	struct gr_walk walk;

	GR_TRY(gr_begin_call(gr));
	gr->fault.port = index;
	if (gr_read_port(gr, index, &port))
		return GR_REASON_NO_SUCH_PORT;
	if (port.info.role != GR_ROLE_STATE)
		return GR_REASON_PORT_ROLE;
	if (!data || size != port.info.size)
		return gr_fail_value(gr, GR_REASON_BUFFER_SIZE, port.info.size, data ? size : 0);
	if (gr->supervisor.paused)
		return GR_REASON_PAUSED;
	if (gr_has_init(gr) && !gr->initialised)
		return GR_REASON_INIT_NOT_RUN;
	struct gr_binding_slot *slot = &gr->bindings[index];
	uint8_t *output = slot->output;
	uint32_t bound_size = slot->size;
	bool has_result = slot->has_result;

	gr_zero(&walk, sizeof(walk));
	walk.action.opcode = GR_OP_COPY_OUT;
	walk.action.port = index;
	slot->output = data;
	slot->size = (uint32_t)size;
	gr_result result = gr_act_on_memory(gr, &walk);

	slot->output = output;
	slot->size = bound_size;
	slot->has_result = has_result;
	return result;
}

enum gr_status gr_read_state(struct gr *gr, uint32_t port, void *data, size_t size)
{
	return gr_report(gr, read_state(gr, port, data, size));
}
