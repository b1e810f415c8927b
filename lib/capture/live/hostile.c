#include "capture/live/hostile.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "base/round.h"
#include "capture/live/traced_run.h"
#include "recording/element.h"

/* The most usual come first, and the zeros make a run. The last is netCDF's fill value. */
const double hostile_marks[] = { -1,    FLT_MAX, -FLT_MAX, -999, -9999, 255,    65535, 1,
				 0,     0,       0,        -100, 100,   -128,   127,   -32768,
				 32767, 999,     9999,     -99,  99,    -99999, 0.5,   1e-3,
				 1e-6,  1e-12,   1e9,      -1e9, 1e20,  1e30,   -1e30, 9.96921e36 };
const size_t hostile_mark_count = COUNT_OF(hostile_marks);

enum {
	/* After the marks come the whole numbers from here on, so no 8-bit value is left out. */
	FIRST_WHOLE = INT8_MIN,
	BYTE_VALUES = UINT8_MAX + 1 - INT8_MIN,
	TILE_ELEMENTS = 2048,
	MAX_TURNS = 8
};

static double within(const struct domain *domain, double value)
{
	return fmin(fmax(value, domain->low), domain->high);
}

double trial_value(const struct trial *trial, size_t tensor, const struct domain *domain)
{
	switch (trial->pattern) {
	case PATTERN_HIGH:
		return domain->high;
	case PATTERN_LOW:
		return domain->low;
	case PATTERN_NAN:
		return domain->allows_nan ? NAN : within(domain, 1);
	case PATTERN_OPPOSED:
		return (tensor >> trial->turn / 2 ^ trial->turn) & 1 ? domain->high : domain->low;
	case PATTERN_VALUE:
		return trial->value;
	default:
		return within(domain, 0);
	}
}

const char *trial_describe(const struct trial *trial)
{
	static const char *const descriptions[] = { [PATTERN_HIGH] = "the highest value throughout",
						    [PATTERN_LOW] = "the lowest value throughout",
						    [PATTERN_ZERO] = "zeros",
						    [PATTERN_NAN] = "NaN",
						    [PATTERN_OPPOSED] = "opposite extremes",
						    [PATTERN_GAPS] =
							    "extremes among ordinary values",
						    [PATTERN_VALUE] = "one value throughout",
						    [PATTERN_TINY] = "tiny values",
						    [PATTERN_MIXED] = "mixed values" };

	return descriptions[trial->pattern];
}

static double element_of(const struct trial *trial, size_t tensor, const struct domain *domain,
			 enum gr_type type, size_t index)
{
	double tiny = type == GR_TYPE_FLOAT16 ? 0x1p-24 : FLT_TRUE_MIN;

	if (trial->pattern == PATTERN_TINY)
		return within(domain, index % 2 ? -tiny : tiny);
	if (trial->pattern == PATTERN_GAPS) {
		const double gaps[] = { domain->allows_nan ? NAN : domain->high, domain->high,
					domain->low };

		return index % 2 ? gaps[index / 2 % COUNT_OF(gaps)] : within(domain, 1);
	}
	if (trial->pattern != PATTERN_MIXED)
		return trial_value(trial, tensor, domain);
	return within(domain, index < hostile_mark_count
				      ? hostile_marks[index]
				      : (double)(index - hostile_mark_count) + FIRST_WHOLE);
}

/* The bytes that repeat through a tensor with so many elements. */
static byte_array make_tile(const struct trial *trial, size_t tensor, const struct domain *domain,
			    enum gr_type type, uint64_t elements)
{
	byte_array tile = { 0 };

	for (size_t i = 0; i < TILE_ELEMENTS; i++)
		element_set(bytes_extend(&tile, type_size(type)), type,
			    element_of(trial, tensor, domain, type,
				       (i + trial->turn * elements) % TILE_ELEMENTS));
	return tile;
}

/* `phase` is the offset of the bytes in the tensor. */
static void spread(const byte_array *tile, uint64_t phase, uint8_t *bytes, uint64_t size)
{
	for (uint64_t done = 0, part; done < size; done += part) {
		size_t from = (phase + done) % tile->count;

		part = MIN(size - done, tile->count - from);
		memcpy(bytes + done, tile->items + from, part);
	}
}

static bool is_target(const struct trials *trials, const struct trial *trial, size_t index)
{
	const struct tensor *tensor = &trials->session->capture->tensors.items[index];

	return (trial->target == index || trial->target >= EVERYTHING) &&
	       (tensor->port.binding != GR_BY_VALUE || tensor_is_out(tensor));
}

static size_t count_mixed_turns(const struct trials *trials)
{
	size_t turns = 1;

	ARRAY_FOR_EACH(port, trials->lowered->recording.ports) {
		size_t values = hostile_mark_count + (type_size(port->type) == 1 ? BYTE_VALUES : 0);

		if (port->type != GR_TYPE_BOOL)
			turns = MAX(turns, divide_up(values, port_elements(port)));
	}
	return MIN(turns, MAX_TURNS);
}

/* Any two tensors differ in some bit of their indices, and each bit takes two turns. */
static size_t count_opposed_turns(const struct capture *capture)
{
	size_t inputs = 0, turns = 0;

	ARRAY_FOR_EACH(tensor, capture->tensors)
		inputs += tensor_is_in(tensor);
	while (inputs > 1 && (capture->tensors.count - 1) >> turns / 2)
		turns += 2;
	return turns;
}

size_t trials_count_turns(const struct trials *trials, enum pattern pattern)
{
	if (pattern == PATTERN_MIXED)
		return count_mixed_turns(trials);
	if (pattern == PATTERN_OPPOSED)
		return count_opposed_turns(trials->session->capture);
	return pattern == PATTERN_VALUE ? 0 : 1;
}

/* Where the bytes of an output are before they reach its port. */
struct outlet {
	struct range range;
	uint64_t phase;
	const byte_array *tile; /* empty if it keeps the sample's values */
};

struct forger {
	const struct lowered *lowered;
	byte_array *tiles; /* by tensor */
	byte_array other_results;
	ARRAY(struct outlet) outlets;
	byte_array kept;
};

static void add_outlets(struct forger *forger, const struct port *port, const byte_array *tile)
{
	uint64_t span = port_span(port);

	ARRAY_PUSH(forger->outlets,
		   (struct outlet){ { port->address, port->address + span }, 0, tile });
	ARRAY_FOR_EACH(entry, forger->lowered->recording.entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode == GR_OP_COPY && action->address - port->address < span)
				ARRAY_PUSH(forger->outlets,
					   (struct outlet){ { action->source,
							      action->source + action->size },
							    action->address - port->address,
							    tile });
}

static void forge_range(struct forger *forger, struct range range, uint8_t *bytes)
{
	forger->kept.count = 0;
	bytes_append(&forger->kept, bytes, range.end - range.start);
	if (forger->other_results.count)
		spread(&forger->other_results, range.start, bytes, range.end - range.start);
	ARRAY_FOR_EACH(outlet, forger->outlets) {
		uint64_t start = MAX(range.start, outlet->range.start);
		uint64_t end = MIN(range.end, outlet->range.end);

		if (start < end && outlet->tile->count)
			spread(outlet->tile, outlet->phase + (start - outlet->range.start),
			       bytes + (start - range.start), end - start);
		else if (start < end && forger->other_results.count)
			memcpy(bytes + (start - range.start),
			       forger->kept.items + (start - range.start), end - start);
	}
}

static void forge_results(void *context, size_t job, const struct trace_buffer *buffer,
			  uint8_t *bytes)
{
	struct forger *forger = context;
	const struct lowered *lowered = forger->lowered;

	if (job < lowered->first_job || job >= lowered->end_job)
		return;
	RANGES_FOR_EACH(part, ranges_first_inside,
			touched_at_most(&lowered_footprint(lowered, job)->writes), buffer->address,
			buffer->address + buffer->size)
		forge_range(forger, part, bytes + (part.start - buffer->address));
}

static struct forger make_forger(const struct trials *trials, const struct trial *trial)
{
	static const struct domain any = { true, true, -INFINITY, INFINITY };
	const struct capture *capture = trials->session->capture;
	struct forger forger = { trials->lowered,
				 .tiles = xcalloc(capture->tensors.count, sizeof(byte_array)) };

	if (trial->target == EVERYTHING)
		forger.other_results = make_tile(trial, 0, &any, GR_TYPE_FLOAT32, 0);
	for (size_t i = 0; i < capture->tensors.count; i++) {
		const struct port *port = &trials->lowered->recording.ports.items[i];

		if (!tensor_is_out(&capture->tensors.items[i]))
			continue;
		if (is_target(trials, trial, i))
			forger.tiles[i] = make_tile(trial, i, &trials->allowed[i],
						    port->stored_type, port_elements(port));
		add_outlets(&forger, port, &forger.tiles[i]);
	}
	return forger;
}

static void forger_free(struct forger *forger, size_t tensors)
{
	for (size_t i = 0; i < tensors; i++)
		ARRAY_FREE(forger->tiles[i]);
	free(forger->tiles);
	ARRAY_FREE(forger->other_results);
	ARRAY_FREE(forger->outlets);
	ARRAY_FREE(forger->kept);
}

/* Of a file with a tensor for each inference of the warm-up, only the last one changes. */
static void choose_inputs(const struct trials *trials, const struct trial *trial,
			  struct trace *trace)
{
	const struct capture *capture = trials->session->capture;

	for (size_t i = 0; i < capture->tensors.count; i++) {
		const struct port *port = &trials->lowered->recording.ports.items[i];
		const byte_array *sample = &capture->traces[0].values.items[i].in;
		struct tensor_value *value = &trace->values.items[i];

		if (!sample->count || !is_target(trials, trial, i)) {
			tensor_value_lend(value, sample);
			continue;
		}
		byte_array tile =
			make_tile(trial, i, &trials->allowed[i], port->type, port_elements(port));

		bytes_append(&value->in, sample->items, sample->count - port_size(port));
		spread(&tile, 0, bytes_extend(&value->in, port_size(port)), port_size(port));
		ARRAY_FREE(tile);
	}
}

void domain_take_in(struct domain *domain, enum gr_type type, const byte_array *values)
{
	for (size_t at = 0, size = type_size(type); at < values->count; at += size) {
		double value = element_get(values->items + at, type);

		domain->allows_nan |= isnan(value);
		domain->low = fmin(domain->low, value);
		domain->high = fmax(domain->high, value);
	}
}

/* If a port is the end of its file, the rest must be from the warm-up, which a trial leaves alone.
 */
static bool keeps_earlier_outputs(struct trials *trials, const struct trace *trace)
{
	const struct capture *capture = trials->session->capture;

	for (size_t i = 0; i < capture->tensors.count; i++) {
		const struct port *port = &trials->lowered->recording.ports.items[i];
		const byte_array *ours = &trace->values.items[i].out;

		if (ours->count > port_size(port) &&
		    memcmp(ours->items, capture->traces[0].values.items[i].out.items,
			   ours->count - port_size(port)) != 0)
			return diag_fail(&trials->failure,
					 "only the end of port '%s' is as the GPU left it",
					 port->name);
	}
	return true;
}

bool trial_passes(struct trials *trials, const struct trial *trial)
{
	struct capture *capture = trials->session->capture;
	struct trace *trace = capture_add_trace(capture, TRACE_PROBE);
	struct forger forger = make_forger(trials, trial);
	struct probe *probe = trials->runs_jobs ? NULL : probe_new_echo(capture, capture->traces);

	if (probe)
		probe_forge(probe, forge_results, &forger);
	trace->other_calls = CALLS_REPEAT;
	choose_inputs(trials, trial, trace);
	bool ran = live_run(trials->session, trace, probe, &trials->failure);

	trials->was_rejected = !ran && !(probe && probe_strayed(probe));
	trials->departure = (struct departure){ 0 };
	bool ok = !trials->was_rejected &&
		  follow_trace(capture, trials->lowered, trace, &trials->departure,
			       &trials->failure) &&
		  ran && (trials->runs_jobs || keeps_earlier_outputs(trials, trace));

	for (size_t i = 0; ok && trials->runs_jobs && i < capture->tensors.count; i++)
		if (capture->tensors.items[i].port.role == GR_ROLE_OUTPUT)
			domain_take_in(&trials->seen[i], capture->tensors.items[i].port.type,
				       &trace->values.items[i].out);
	if (probe)
		probe_free(probe);
	forger_free(&forger, capture->tensors.count);
	capture_remove_last_trace(capture);
	return ok;
}
