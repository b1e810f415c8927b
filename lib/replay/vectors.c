#include "replay/vectors.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "base/progress.h"
#include "base/random.h"
#include "recording/domain.h"
#include "recording/element.h"
#include "replay/rounded.h"

/* Small enough that a deep network's sums stay finite. gr-format(5) fixes these. */
#define INPUT_SCALE 1.0
#define WEIGHT_SCALE 0.0625
enum {
	HALF_SIGN = 0x8000,
	HALF_ONE = 0x3c00,
	HALF_SIXTEENTH = 0x2c00,
	INTEGER_LIMIT = 128
};

enum {
	PROGRESS_STEP = 1 << 20,
	LARGEST_EXPECTED_STATE = 1 << 20
};

static const struct vector_value *find_value(const struct vector *vector, size_t port,
					     bool expected)
{
	ARRAY_FOR_EACH(value, vector->values)
		if (value->port == port && value->expected == expected)
			return value;
	return NULL;
}

/* Plain bytes are taken for floats if they can be. */
static bool holds_float32(const struct port *port)
{
	return port->type == GR_TYPE_FLOAT32 ||
	       (port->type == GR_TYPE_BYTES && port_size(port) % sizeof(float) == 0);
}

static void draw_element(const struct port *port, uint64_t *state, uint8_t *data, size_t size,
			 bool as_float)
{
	bool is_weight = port->role != GR_ROLE_INPUT;

	if (as_float) {
		/* Weights are positive, since some stand for variances. */
		float value = (float)(is_weight ? random_unit(state) * WEIGHT_SCALE
						: (2 * random_unit(state) - 1) * INPUT_SCALE);

		memcpy(data, &value, sizeof(value));
	} else if (port->type == GR_TYPE_FLOAT16) {
		uint64_t bits = random_next(state);

		store_le(data, size,
			 is_weight ? bits % HALF_SIXTEENTH
				   : (bits & HALF_SIGN) | (bits >> 16) % HALF_ONE);
	} else {
		store_le(data, size,
			 random_next(state) % (port->type == GR_TYPE_BOOL ? 2 : INTEGER_LIMIT));
	}
}

/* From the part of the domain that is nearest to the usual values, and no wider than they are. */
static void redraw_outside_domain(const struct port *port, uint64_t *state, uint8_t *data)
{
	bool is_float = type_is_float(port->type);
	double low = element_from_bits(domain_low_bits(port), port->type);
	double high = element_from_bits(domain_high_bits(port), port->type);
	double width = is_float ? 2 * INPUT_SCALE : INTEGER_LIMIT - 1;
	double start = fmax(low, fmin(is_float ? -INPUT_SCALE : 0, high - width));

	width = fmin(width, high - start) + !is_float;
	for (uint64_t at = 0; at < port_size(port); at += type_size(port->type))
		if (!domain_holds(port, data + at))
			element_set(data + at, port->type,
				    fmin(start + random_unit(state) * width, high));
}

static void draw(const struct port *port, uint64_t state, uint8_t *data)
{
	bool as_float = holds_float32(port);
	size_t size = as_float ? sizeof(float) : type_size(port->type);
	uint64_t total = port_size(port);

	progress_begin("drawing test values", total);
	for (uint64_t at = 0; at < total; at += size) {
		draw_element(port, &state, data + at, size, as_float);
		if ((at + size) % PROGRESS_STEP == 0)
			progress_advance(PROGRESS_STEP);
	}
	if (port->domain.is_limited)
		redraw_outside_domain(port, &state, data);
	progress_end();
}

static const char *why_unused(const struct recording *recording, const struct vector *vector,
			      const struct vector_value *value, bool is_moved)
{
	const struct port *port = &recording->ports.items[value->port];

	if (find_value(vector, value->port, value->expected) != value)
		return "is given twice";
	if (value->expected)
		return is_moved && (port->role == GR_ROLE_OUTPUT || port->role == GR_ROLE_STATE)
			       ? NULL
			       : "is given out by no entry";
	if (port->role == GR_ROLE_OUTPUT)
		return "is an output, and cannot be supplied";
	if (port->binding == GR_BY_VALUE)
		return "is recorded by value, and cannot be supplied";
	return is_moved ? NULL : "is read by no entry";
}

static bool check_values(const struct recording *recording, const struct vector *vector,
			 const bool *read, const bool *written, struct diag *diag)
{
	ARRAY_FOR_EACH(value, vector->values) {
		/* Zeros are what vector_complete() expects of a port that is not given out. */
		bool is_moved = value->expected ? written[value->port] ||
							  all_zero(value->bytes, value->size)
						: read[value->port];
		const char *reason = why_unused(recording, vector, value, is_moved);

		if (reason)
			return diag_fail(diag, "port '%s' %s",
					 recording->ports.items[value->port].name, reason) ||
			       diag_at(diag, "test vector %td", vector - recording->vectors.items);
	}
	return true;
}

bool vectors_check_values(const struct recording *recording, struct diag *diag)
{
	bool *read = recording_ports_moved(recording, NULL, GR_OP_COPY_IN);
	bool *written = recording_ports_moved(recording, NULL, GR_OP_COPY_OUT);
	bool ok = true;

	ARRAY_FOR_EACH(vector, recording->vectors)
		ok = ok && check_values(recording, vector, read, written, diag);
	free(read);
	free(written);
	return ok;
}

/* Gives a buffer for each port, with the outputs in theirs. */
static bool run(const struct vector_runner *runner, const struct recording *recording,
		const struct vector *vector, uint8_t **buffers, struct diag *diag)
{
	uint64_t seeds = vector->seed;
	bool ok = true;

	for (uint32_t i = 0; i < recording->ports.count; i++) {
		const struct port *port = &recording->ports.items[i];
		const struct vector_value *given = find_value(vector, i, false);
		bool drawn =
			!given && port->role != GR_ROLE_OUTPUT && port->binding == GR_BY_ADDRESS;
		uint64_t seed = random_next(&seeds);

		buffers[i] =
			given ? xmemdup(given->bytes, given->size) : xcalloc(port_size(port), 1);
		if (drawn)
			draw(port, seed, buffers[i]);
		ok = ok &&
		     (port->role == GR_ROLE_OUTPUT ||
		      runner->bind(runner->context, i, true, given || drawn ? buffers[i] : NULL,
				   port_size(port), diag)) &&
		     (!gr_gives_output(port->role) ||
		      runner->bind(runner->context, i, false, buffers[i], port_size(port), diag));
	}
	for (uint32_t i = 0; i < recording->entries.count && ok; i++)
		ok = runner->replay(runner->context, i, diag);
	for (uint32_t i = 0; i < recording->ports.count; i++) {
		struct diag unused;

		runner->bind(runner->context, i, true, NULL, 0, &unused);
		runner->bind(runner->context, i, false, NULL, 0, &unused);
	}
	return ok;
}

static void free_buffers(const struct recording *recording, uint8_t **buffers)
{
	for (size_t i = 0; i < recording->ports.count; i++)
		free(buffers[i]);
	free(buffers);
}

/* A large state, such as a decoder's cache, is checked through the outputs, if there are any. */
static bool expects_state(const struct recording *recording)
{
	uint64_t size = 0;
	bool has_output = false;

	ARRAY_FOR_EACH(port, recording->ports) {
		size += port->role == GR_ROLE_STATE ? port_size(port) : 0;
		has_output |= port->role == GR_ROLE_OUTPUT;
	}
	return !has_output || size <= LARGEST_EXPECTED_STATE;
}

bool vector_complete(const struct vector_runner *runner, const struct recording *recording,
		     struct vector *vector, struct diag *diag)
{
	uint8_t **buffers = xcalloc(recording->ports.count, sizeof(*buffers));
	bool ok = run(runner, recording, vector, buffers, diag);
	bool with_state = expects_state(recording);

	for (size_t i = 0; i < recording->ports.count && ok; i++) {
		const struct port *port = &recording->ports.items[i];

		if ((port->role == GR_ROLE_OUTPUT || (port->role == GR_ROLE_STATE && with_state)) &&
		    !find_value(vector, i, true))
			ARRAY_PUSH(vector->values,
				   (struct vector_value){
					   i, true, port_size(port),
					   .bytes = xmemdup(buffers[i], port_size(port)) });
	}
	free_buffers(recording, buffers);
	return ok;
}

bool vector_store_outputs(const struct vector_runner *runner, const struct recording *recording,
			  struct vector *vector, struct diag *diag)
{
	size_t given = vector->values.count;

	if (!vector_complete(runner, recording, vector, diag))
		return false;
	for (size_t i = given; i < vector->values.count; i++)
		round_if_smaller(&recording->ports.items[vector->values.items[i].port],
				 &vector->values.items[i]);
	return true;
}

bool port_compare(const struct port *port, const uint8_t *expected, const uint8_t *actual,
		  double tolerance, struct diag *diag)
{
	enum gr_type shown = holds_float32(port) ? GR_TYPE_FLOAT32 : port->type;
	/* Plain bytes that only look like NaNs must not pass for equal. */
	size_t at = elements_find_difference(tolerance > 0 ? shown : port->type, expected, actual,
					     port_size(port), tolerance);
	size_t size = type_size(shown);

	if (at == port_size(port))
		return true;
	at -= at % size;
	diag_set(diag, "port '%s', byte %zu: expected 0x%" PRIx64 ", got 0x%" PRIx64, port->name,
		 at, load_le(expected + at, size), load_le(actual + at, size));
	if (type_is_float(shown))
		diag_append(diag, " (%.9g and %.9g)", element_get(expected + at, shown),
			    element_get(actual + at, shown));
	return false;
}

static bool value_compare(const struct port *port, const struct vector_value *expected,
			  const uint8_t *actual, double tolerance, struct diag *diag)
{
	return expected->is_rounded ? rounded_compare(port, expected, actual, tolerance, diag)
				    : port_compare(port, expected->bytes, actual, tolerance, diag);
}

bool vector_check(const struct vector_runner *runner, const struct recording *recording,
		  const struct vector *vector, double tolerance, struct diag *diag)
{
	uint8_t **buffers = xcalloc(recording->ports.count, sizeof(*buffers));
	bool ok = run(runner, recording, vector, buffers, diag);

	ARRAY_FOR_EACH(value, vector->values)
		if (ok && value->expected &&
		    !value_compare(&recording->ports.items[value->port], value,
				   buffers[value->port], tolerance, diag))
			ok = diag_at(diag, "test vector %td", vector - recording->vectors.items) ||
			     diag_in_file(diag, runner->name);
	free_buffers(recording, buffers);
	return ok;
}

bool vectors_check_all(const struct vector_runner *runner, const struct recording *recording,
		       double tolerance, struct diag *diag)
{
	if (!recording->vectors.count)
		return diag_fail_in(diag, runner->name, 0,
				    "it holds no test vector; add one with grlink --vector");
	ARRAY_FOR_EACH(vector, recording->vectors)
		if (!vector_check(runner, recording, vector, tolerance, diag))
			return false;
	return true;
}
