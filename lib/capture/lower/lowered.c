#include "capture/lower/lowered.h"

#include "recording/operands.h"

struct ranges lowered_all_state(const struct lowered *lowered)
{
	struct ranges state = { 0 };

	ranges_add_all(&state, &lowered->state);
	ARRAY_FOR_EACH(port, lowered->recording.ports)
		if (port->role == GR_ROLE_STATE)
			ranges_add(&state, port->address, port_span(port));
	return state;
}

void lowered_free(struct lowered *lowered)
{
	recording_free(&lowered->recording);
	footprints_free(&lowered->footprints);
	ranges_free(&lowered->state);
	ranges_free(&lowered->written);
	*lowered = (struct lowered){ 0 };
}
