/*
 * All the ports that steer are tried together, each with values from its own interval. Intervals
 * start as the range of the sample, and grow one end at a time.
 */
#include "analysis/index_domain.h"

#include <math.h>
#include <string.h>

#include "analysis/index_probe.h"
#include "base/bytes.h"
#include "base/random.h"
#include "recording/domain.h"
#include "recording/element.h"

enum {
	/* Steps away from the sample grow by this, and are odd, since addresses wrap at even ones.
	 */
	GROWTH = 8,
	WIDEST_SPREAD_BITS = 40,
	/* A port with few elements gets more trials of random values, while they are cheap. */
	RANDOM_VALUES = 4096,
	RANDOM_WORK = 1 << 21
};

enum pattern {
	ALL_HIGH,
	ALL_LOW,
	EITHER_END,
	SPREAD /* and every later trial */
};

enum {
	LOW,
	HIGH
};

struct candidate {
	struct port *port;
	byte_array *value;
	double sample[2], tried[2], limit[2];
	bool tries_nan, may_allow_nan;
};

struct search {
	struct index_probe *probe;
	byte_array *values; /* by port */
	ARRAY(struct candidate) candidates;
	uint64_t trials;
	size_t last_step;
};

static double nearest_element(const struct port *port, double value)
{
	uint8_t element[sizeof(uint64_t)];

	element_set(element, port->type, value);
	return element_get(element, port->type);
}

/* Neighbouring values have neighbouring ranks. */
static double rank_of(const struct port *port, double value)
{
	uint8_t bits[sizeof(float)];

	if (!type_is_float(port->type))
		return value;
	element_set(bits, GR_TYPE_FLOAT32, fabs(value));
	return copysign(element_get(bits, GR_TYPE_UINT32), value);
}

static double value_at(const struct port *port, double rank)
{
	if (!type_is_float(port->type))
		return rank;
	double size = element_from_bits((uint64_t)fabs(rank), GR_TYPE_FLOAT32);

	return nearest_element(port, rank < 0 ? -size : size);
}

static double choose_value(const struct candidate *it, uint64_t trial, uint64_t *random)
{
	if (it->tries_nan && (trial == ALL_HIGH || random_next(random) % 2))
		return NAN;
	if (trial < SPREAD)
		return it->tried[trial == EITHER_END ? random_next(random) % 2 : trial == ALL_HIGH];
	double centre = fmin(fmax(0, it->tried[LOW]), it->tried[HIGH]);
	double radius = ldexp(1, (int)random_between(random, 0, WIDEST_SPREAD_BITS));
	double low = fmax(it->tried[LOW], centre - radius);
	double high = fmin(it->tried[HIGH], centre + radius);

	return low < high ? low + (high - low) * random_unit(random) : centre;
}

/* The first step that some values in the intervals fail at, or NO_STEP. */
static size_t try_intervals(struct search *search)
{
	size_t failed = NO_STEP;
	uint64_t random = 0;

	for (uint64_t trial = 0; failed == NO_STEP && trial < search->trials; trial++) {
		ARRAY_FOR_EACH(it, search->candidates)
			for (size_t at = 0; at < it->value->count; at += type_size(it->port->type))
				element_set(it->value->items + at, it->port->type,
					    choose_value(it, trial, &random));
		failed = index_probe_try(search->probe, search->values, search->last_step);
	}
	return failed;
}

/* Moves one end of an interval there, if that is safe. */
static bool try_end(struct search *search, struct candidate *it, int end, double rank)
{
	double before = it->tried[end];

	it->tried[end] = value_at(it->port, rank);
	if (it->tried[end] == before || try_intervals(search) == NO_STEP)
		return true;
	it->tried[end] = before;
	return false;
}

static void widen(struct search *search, struct candidate *it, int end)
{
	double good = rank_of(it->port, it->tried[end]), bad = rank_of(it->port, it->limit[end]);
	double step = 1;

	if (try_end(search, it, end, bad))
		return;
	for (;;) {
		double distance = fmin(step, floor(fabs(bad - good) / 2));
		double next = end == HIGH ? good + distance : good - distance;

		step = step * GROWTH + 1;
		if (distance < floor(fabs(bad - good) / 2) && next == good)
			continue;
		if (next == good || next == bad)
			return;
		*(try_end(search, it, end, next) ? &good : &bad) = next;
	}
}

static bool refuse(const struct search *search, struct diag *diag)
{
	const struct candidate *it = search->candidates.items;

	return diag_fail(diag,
			 "port '%s'%s feeds addresses, and no one range of values keeps them inside"
			 " their buffers: some elements cannot take all of the sample's %g to %g",
			 it->port->name, search->candidates.count > 1 ? ", with others," : "",
			 it->sample[LOW], it->sample[HIGH]);
}

/* Leaves limits that are safe as far as the last step. */
static bool narrow(struct search *search, struct diag *diag)
{
	ARRAY_FOR_EACH(it, search->candidates) {
		if (it->port->type == GR_TYPE_BYTES)
			return diag_fail(
				diag,
				"port '%s' feeds addresses, so its values need a range; give"
				" its type in a manifest",
				it->port->name);
		memcpy(it->tried, it->sample, sizeof(it->tried));
	}
	if (try_intervals(search) != NO_STEP)
		return refuse(search, diag);
	ARRAY_FOR_EACH(it, search->candidates) {
		widen(search, it, LOW);
		widen(search, it, HIGH);
		memcpy(it->limit, it->tried, sizeof(it->limit));
	}
	return true;
}

static void store_domain(struct search *search, struct candidate *it)
{
	struct port *port = it->port;

	it->tries_nan = it->may_allow_nan;
	bool allows_nan = it->tries_nan && try_intervals(search) == NO_STEP;

	it->tries_nan = false;
	if (allows_nan != it->may_allow_nan || it->limit[LOW] > nearest_element(port, -INFINITY) ||
	    it->limit[HIGH] < nearest_element(port, INFINITY))
		domain_intersect(&port->domain, &(struct domain){ true, allows_nan, it->limit[LOW],
								  it->limit[HIGH] });
}

/* The first job that fails is dealt with first, so most trials need not run the later ones. */
static bool find_domains(struct search *search, struct diag *diag)
{
	uint64_t fewest = RANDOM_VALUES;

	ARRAY_FOR_EACH(it, search->candidates)
		fewest = MIN(fewest, port_elements(it->port));
	search->trials = SPREAD + MAX(MIN(RANDOM_VALUES / fewest,
					  RANDOM_WORK / (index_probe_work(search->probe) + 1)),
				      1);
	for (;;) {
		search->last_step = NO_STEP;
		search->last_step = try_intervals(search);
		if (search->last_step == NO_STEP)
			break;
		if (!narrow(search, diag))
			return false;
	}
	ARRAY_FOR_EACH(it, search->candidates)
		store_domain(search, it);
	return true;
}

static void add_candidate(struct search *search, struct port *port, const byte_array *sample,
			  byte_array *value)
{
	const struct domain *domain = &port->domain;
	struct candidate it = {
		.port = port,
		.value = value,
		.sample = { NAN, NAN },
		.limit = { nearest_element(port, domain->is_limited ? domain->low : -INFINITY),
			   nearest_element(port, domain->is_limited ? domain->high : INFINITY) },
		.may_allow_nan =
			type_is_float(port->type) && (!domain->is_limited || domain->allows_nan),
	};

	for (size_t at = 0; at < sample->count; at += type_size(port->type)) {
		it.sample[LOW] = fmin(it.sample[LOW], element_get(sample->items + at, port->type));
		it.sample[HIGH] =
			fmax(it.sample[HIGH], element_get(sample->items + at, port->type));
	}
	for (int end = LOW; end <= HIGH; end++) {
		it.sample[end] =
			fmin(fmax(isnan(it.sample[end]) ? 0 : it.sample[end], it.limit[LOW]),
			     it.limit[HIGH]);
		it.tried[end] = it.limit[end];
	}
	bytes_extend(value, sample->count);
	ARRAY_PUSH(search->candidates, it);
}

bool index_domains_find(struct recording *recording, const footprint_array *footprints,
			const byte_array *samples, struct diag *diag)
{
	struct search search = { 0 };
	bool is_steered = false;

	ARRAY_FOR_EACH(footprint, *footprints)
		is_steered |= footprint->is_steered;
	if (!is_steered || !recording->ports.count)
		return true;
	search.probe = index_probe_new(recording, footprints, samples);
	search.values = xcalloc(recording->ports.count, sizeof(*search.values));
	for (size_t i = 0; i < recording->ports.count; i++)
		if (index_probe_steers(search.probe, i))
			add_candidate(&search, &recording->ports.items[i], &samples[i],
				      &search.values[i]);
	bool ok = !search.candidates.count ||
		  (index_probe_run_sample(search.probe, diag) && find_domains(&search, diag));

	ARRAY_FOR_EACH(it, search.candidates)
		ARRAY_FREE(*it->value);
	ARRAY_FREE(search.candidates);
	free(search.values);
	index_probe_free(search.probe);
	return ok;
}
