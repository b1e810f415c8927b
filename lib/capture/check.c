#include "capture/check.h"

#include <string.h>

#include "grrec.h"
#include "recording/element.h"
#include "replay/player.h"

/* A chip's floats may differ from the model's by this much. */
static const double chip_tolerance = 1e-2;

struct checker {
	const struct capture *capture;
	const struct lowered *lowered;
	const struct recording *recording;
	struct player player;
	/* These three are by port. An expected value is NULL if the program gave none. */
	uint8_t **outputs;
	const uint8_t **inputs;
	const uint8_t **expected;
	bool has_moved_on; /* The state is no longer as the last recorded inference left it. */
	struct diag *diag;
};

double check_tolerance(const struct capture *capture)
{
	return capture->on_model ? 0 : chip_tolerance;
}

static bool compare(const struct checker *checker, size_t index)
{
	const struct port *port = &checker->recording->ports.items[index];
	const uint8_t *expected = checker->expected[index], *actual = checker->outputs[index];
	size_t at = elements_find_difference(port->type, expected, actual, port_size(port),
					     check_tolerance(checker->capture));

	return at == port_size(port) ||
	       diag_fail(
		       checker->diag, "element %zu of port '%s' is %.9g, but the program gave %.9g",
		       at / type_size(port->type), port->name, element_get(actual + at, port->type),
		       element_get(expected + at, port->type));
}

static void bind_ports(struct checker *checker, const struct trace *trace)
{
	for (uint32_t i = 0; i < checker->recording->ports.count; i++) {
		const struct port *port = &checker->recording->ports.items[i];
		const struct tensor *tensor = &checker->capture->tensors.items[i];
		/* The recorded values are put to the test where they should be the same. */
		bool recorded = trace->kind == TRACE_USER && port->binding != GR_BY_ADDRESS &&
				checker->inputs[i] == last_part(port, &trace->values.items[i].in);

		if (tensor_is_in(tensor))
			gr_bind_input(checker->player.gr, i, recorded ? NULL : checker->inputs[i],
				      port_size(port));
		if (tensor_is_out(tensor))
			gr_bind_output(checker->player.gr, i, checker->outputs[i], port_size(port));
	}
}

/* Finds a port's value in one inference, from a file that has them all or from an annotation. */
static const uint8_t *find_value(const struct checker *checker, const struct trace *trace,
				 size_t index, size_t inference, bool is_input)
{
	const struct port *port = &checker->recording->ports.items[index];
	const struct tensor_value *value = &trace->values.items[index];
	const byte_array *whole = is_input ? &value->in : &value->out;
	size_t recorded = capture_recorded_inference(checker->capture), size = port_size(port);

	if (inference == recorded)
		return whole->count ? last_part(port, whole) : NULL;
	if (inference < recorded && whole->count > size && !checker->capture->skip)
		return whole->items + inference * size;
	ARRAY_FOR_EACH(call, trace->calls)
		if (call->inference == inference && call->is_input == is_input &&
		    call->bytes.count == size && !strcmp(call->name, port->name))
			return call->bytes.items;
	return NULL;
}

static void choose_values(struct checker *checker, const struct trace *trace, size_t inference)
{
	for (size_t i = 0; i < checker->recording->ports.count; i++) {
		const uint8_t *input = find_value(checker, trace, i, inference, true);

		checker->inputs[i] = input ? input : checker->inputs[i];
		checker->expected[i] = find_value(checker, trace, i, inference, false);
	}
}

static bool explain(const struct checker *checker, size_t inference, bool with_init)
{
	const struct capture *capture = checker->capture;
	size_t recorded = capture_recorded_inference(capture);

	if (inference > recorded)
		return diag_fail(
			checker->diag,
			"the replay is wrong in inference %zu of the loop: %s. The CPU carries "
			"something from one inference to the next, which a replay can't; keep "
			"that state on the GPU, or mark it as an output and an input",
			inference, diag_message(checker->diag).text);
	if (recorded && checker->lowered->state.list.count)
		return diag_fail(
			checker->diag,
			"the replay is wrong: %s. State passes from one inference to the next, "
			"and the early ones give it a start that a replay can't; leave out "
			"--warm-up and --skip, and make the first inference like the others",
			diag_message(checker->diag).text);
	return diag_fail(
		checker->diag,
		"the replay is wrong%s: %s. The program's result depends on something that "
		"was not recorded: CPU work on its input or between jobs, or what an earlier "
		"job left. Name every input, and mark where an inference starts with "
		"grrec_entry()",
		with_init ? "" : " when it is repeated", diag_message(checker->diag).text);
}

/* State starts as it does in the program, so the replay must go through the early inferences. */
static size_t first_inference(const struct checker *checker)
{
	const struct capture *capture = checker->capture;
	bool replays_early =
		capture->found_warm_up || (checker->lowered->state.list.count &&
					   (capture->skip || checker->lowered->dropped_warm_up));

	return replays_early ? 0 : capture_recorded_inference(capture);
}

static bool replay(struct checker *checker, const struct trace *trace, bool with_init)
{
	const struct capture *capture = checker->capture;
	size_t recorded = capture_recorded_inference(capture), first = first_inference(checker);
	/* The user says that a warm-up is not like the rest, but nobody said so of these. */
	size_t first_compared = capture->found_warm_up || capture->skip ? first : recorded;

	with_init = with_init || checker->has_moved_on;
	choose_values(checker, trace, recorded);
	for (size_t inference = first; inference <= recorded + trace->later_kept; inference++) {
		choose_values(checker, trace, inference);
		bind_ports(checker, trace);
		for (uint32_t entry = !with_init || inference > first;
		     entry < checker->recording->entries.count; entry++)
			if (!player_replay(&checker->player, entry, checker->diag))
				return false;
		for (size_t i = 0;
		     inference >= first_compared && i < checker->recording->ports.count; i++)
			if (checker->expected[i] && !compare(checker, i))
				return explain(checker, inference, with_init);
	}
	checker->has_moved_on =
		checker->lowered->state.list.count ||
		(trace->later_kept && capture_roles(capture) & ROLE_BIT(GR_ROLE_STATE));
	return true;
}

/* A raw trace has no values of the annotated inferences that came before the recorded one. */
static bool has_values(const struct checker *checker, const struct trace *trace)
{
	bool is_annotated = false;

	ARRAY_FOR_EACH(mark, checker->capture->traces[0].marks)
		is_annotated |= mark->kind == GRREC_INPUT;
	return trace->keeps_calls || !is_annotated ||
	       first_inference(checker) == capture_recorded_inference(checker->capture);
}

static bool is_replayed(const struct capture *capture, const struct trace *trace)
{
	return trace->kind == TRACE_USER ||
	       (capture->checks.count ? capture_is_check(capture, trace)
				      : trace->kind == TRACE_MAGIC);
}

bool check_recording(const struct capture *capture, const struct lowered *lowered,
		     struct diag *diag)
{
	const struct recording *recording = &lowered->recording;
	size_t ports = recording->ports.count;
	struct checker checker = { capture,
				   lowered,
				   recording,
				   .outputs = xcalloc(ports, sizeof(uint8_t *)),
				   .inputs = xcalloc(ports, sizeof(uint8_t *)),
				   .expected = xcalloc(ports, sizeof(uint8_t *)),
				   .diag = diag };
	bool ok = player_open_recording(
		&checker.player, "the replay", recording,
		&(struct player_options){ .progress = "checking the replay, job" }, diag);

	for (size_t i = 0; i < ports; i++)
		checker.outputs[i] = xcalloc(port_size(&recording->ports.items[i]), 1);
	for (size_t i = 0; ok && i < capture->trace_count; i++) {
		const struct trace *trace = &capture->traces[i];

		if (is_replayed(capture, trace) && has_values(&checker, trace))
			ok = replay(&checker, trace, !trace->continues);
	}
	player_close(&checker.player);
	for (size_t i = 0; i < ports; i++)
		free(checker.outputs[i]);
	free(checker.outputs);
	free(checker.inputs);
	free(checker.expected);
	return ok;
}
