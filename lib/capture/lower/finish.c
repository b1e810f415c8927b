#include "capture/lower/finish.h"

#include "analysis/direct.h"
#include "analysis/needs.h"
#include "analysis/results.h"
#include "analysis/scratch.h"

static void bind_by_value(const struct capture *capture, struct recording *recording)
{
	for (size_t i = 0; i < recording->ports.count; i++)
		recording->ports.items[i].binding = capture->tensors.items[i].port.binding;
	ARRAY_FOR_EACH(entry, recording->entries) {
		size_t kept = 0;

		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode != GR_OP_COPY_IN ||
			    recording->ports.items[action->port].binding != GR_BY_VALUE)
				entry->actions.items[kept++] = *action;
		entry->actions.count = kept;
	}
}

/* Recovery from a fault puts state ports back as they were, so all state must be in one. */
static void add_state_ports(struct lowered *lowered)
{
	struct recording *recording = &lowered->recording;
	unsigned number = 0;

	ARRAY_FOR_EACH(buffer, recording->buffers) {
		struct port port = { .role = GR_ROLE_STATE,
				     .binding = GR_BY_VALUE,
				     .type = GR_TYPE_UINT8,
				     .stored_type = GR_TYPE_UINT8 };

		RANGES_FOR_EACH(part, ranges_first_inside, &lowered->state, buffer->address,
				buffer->address + buffer->size) {
			port.address = port.rank ? port.address : part.start;
			port.rank = 1;
			port.shape[0] = part.end - port.address;
		}
		while (port.rank && (!port.name || recording_find_port(recording, port.name))) {
			free(port.name);
			port.name = xasprintf("state%u", number++);
		}
		if (port.rank)
			ARRAY_PUSH(recording->ports, port);
	}
}

bool lowered_to_object(const struct capture *capture, struct lowered *lowered,
		       diag_listener *listener, struct recording *object, struct diag *diag)
{
	if (*lowered->why_fixed.text)
		diag_notify(listener, DIAG_WARNING, NULL, "the recording is fixed-address: %s",
			    lowered->why_fixed.text);
	for (size_t i = 0; i < capture->tensors.count; i++)
		lowered->recording.ports.items[i].domain = capture->tensors.items[i].port.domain;
	bind_by_value(capture, &lowered->recording);
	recording_find_needs(&lowered->recording, &lowered->footprints, &lowered->state);
	add_state_ports(lowered);
	recording_find_scratch(&lowered->recording, &lowered->footprints);
	recording_find_results(&lowered->recording, &lowered->footprints);
	recording_find_overwritten(&lowered->recording, &lowered->footprints);
	recording_find_direct_ports(&lowered->recording, &lowered->footprints);
	*object = lowered->recording;
	lowered->recording = (struct recording){ 0 };
	return recording_check(object, diag);
}
