#include "src/grrec-capture/check.h"

#include "ports/model/player.h"
#include "recording/element.h"

/* Between a chip's floats and the model's, as a fraction of the largest in the tensor. */
static const double chip_tolerance = 1e-2;

struct checker {
	const struct capture *capture;
	const struct recording *recording;
	struct player player;
	uint8_t **outputs; /* by port */
	struct diag *diag;
};

/* Under --warm-up a port may be only the end of its file. */
static const uint8_t *part_for(const struct port *port, const byte_array *value)
{
	return value->items + value->count - port_size(port);
}

static bool compare(const struct checker *checker, const struct port *port, const uint8_t *expected,
		    const uint8_t *actual)
{
	size_t at = elements_find_difference(port->type, expected, actual, port_size(port),
					     checker->capture->on_model ? 0 : chip_tolerance);

	return at == port_size(port) ||
	       diag_fail(
		       checker->diag,
		       "element %zu of port '%s' is %.9g, but the program gave %.9g. The "
		       "program's result depends on something that was not recorded: CPU work on "
		       "its input or between jobs, or what an earlier job left. Name every input, "
		       "and mark where an inference starts with grrec_entry()",
		       at / type_size(port->type), port->name, element_get(actual + at, port->type),
		       element_get(expected + at, port->type));
}

static void bind_ports(struct checker *checker, const struct trace *trace)
{
	for (uint32_t i = 0; i < checker->recording->ports.count; i++) {
		const struct port *port = &checker->recording->ports.items[i];
		const struct tensor *tensor = &checker->capture->tensors.items[i];
		/* The recorded values are put to the test where they should be the same. */
		bool recorded = trace->kind == TRACE_USER && port->binding != GR_BY_ADDRESS;

		if (tensor_is_in(tensor))
			gr_bind_input(checker->player.gr, i,
				      recorded ? NULL : part_for(port, &trace->values.items[i].in),
				      port_size(port));
		if (tensor_is_out(tensor))
			gr_bind_output(checker->player.gr, i, checker->outputs[i], port_size(port));
	}
}

static bool replay(struct checker *checker, const struct trace *trace, bool with_init)
{
	const struct recording *recording = checker->recording;

	bind_ports(checker, trace);
	for (uint32_t entry = !with_init; entry < recording->entries.count; entry++)
		if (!player_replay(&checker->player, entry, checker->diag))
			return false;
	for (size_t i = 0; i < recording->ports.count; i++) {
		const struct port *port = &recording->ports.items[i];

		if (tensor_is_out(&checker->capture->tensors.items[i]) &&
		    !compare(checker, port, part_for(port, &trace->values.items[i].out),
			     checker->outputs[i]))
			return diag_wrap(checker->diag, "the replay is wrong%s: ",
					 with_init ? "" : " when it is repeated");
	}
	return true;
}

bool check_recording(const struct capture *capture, const struct recording *recording,
		     struct diag *diag)
{
	struct checker checker = { capture, recording,
				   .outputs = xcalloc(recording->ports.count, sizeof(uint8_t *)),
				   .diag = diag };
	bool ok = player_open_recording(
		&checker.player, "the replay", recording,
		&(struct player_options){ .progress = "checking the replay, job" }, diag);

	for (size_t i = 0; i < recording->ports.count; i++)
		checker.outputs[i] = xcalloc(port_size(&recording->ports.items[i]), 1);
	for (size_t i = 0; ok && i < capture->trace_count; i++) {
		const struct trace *trace = &capture->traces[i];

		if (trace->kind == TRACE_USER || trace->kind == TRACE_CHECK)
			ok = replay(&checker, trace, !i || trace[-1].kind != TRACE_CHECK);
		/* In place of checks, it goes on from the user's run, unless it has other weights.
		 */
		else if (trace->kind == TRACE_MAGIC && !capture_find_trace(capture, TRACE_CHECK))
			ok = replay(&checker, trace, capture_has_weights(capture));
	}
	player_close(&checker.player);
	for (size_t i = 0; i < recording->ports.count; i++)
		free(checker.outputs[i]);
	free(checker.outputs);
	return ok;
}
