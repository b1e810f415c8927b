#include "capture/live/guards.h"

#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "capture/live/hostile.h"
#include "capture/live/magic.h"
#include "recording/domain.h"
#include "recording/element.h"

enum {
	/* Each narrowing may uncover another guard, but a program has only a few. */
	MAX_NARROWINGS_EACH = 12
};

static double nearest(enum gr_type type, double value)
{
	uint8_t element[sizeof(uint64_t)];

	element_set(element, type, value);
	return element_get(element, type);
}

/* Numbers the values of a type in order, so that halving a gap between floats soon ends. */
static double rank_of(enum gr_type type, double value)
{
	uint8_t element[sizeof(uint64_t)];

	if (!type_is_float(type))
		return value;
	element_set(element, type, fabs(value));
	return copysign((double)load_le(element, type_size(type)), value);
}

static double value_of(enum gr_type type, double rank)
{
	return type_is_float(type) ? copysign(element_from_bits((uint64_t)fabs(rank), type), rank)
				   : rank;
}

static struct domain whole_type(enum gr_type type)
{
	return (struct domain){ true, type_is_float(type), nearest(type, -INFINITY),
				nearest(type, INFINITY) };
}

static enum gr_type type_of(const struct trials *trials, size_t index)
{
	return trials->session->capture->tensors.items[index].port.type;
}

static bool value_passes(struct trials *trials, size_t index, double value)
{
	return trial_passes(trials, &(struct trial){ PATTERN_VALUE, index, value, 0 });
}

/* A clamp tells its limit, so that and the value beyond it are tried first. */
static double find_limit(struct trials *trials, size_t index, double good, double bad)
{
	enum gr_type type = type_of(trials, index);
	double hint = trials->departure.is_of_port && !isnan(trials->departure.to)
			      ? rank_of(type, trials->departure.to)
			      : NAN;

	good = rank_of(type, good);
	bad = rank_of(type, bad);
	for (double outward = bad > good ? 1 : -1;;) {
		double middle = good == hint ? hint + outward : hint;

		if (!((middle - good) * outward > 0 && (bad - middle) * outward > 0))
			middle = floor(good / 2 + bad / 2);
		if (middle == good || middle == bad)
			return value_of(type, good);
		*(value_passes(trials, index, value_of(type, middle)) ? &good : &bad) = middle;
	}
}

/* False if real runs have had values on both sides of it. */
static bool exclude(struct trials *trials, size_t index, double value)
{
	struct domain *allowed = &trials->allowed[index];
	const struct domain *seen = &trials->seen[index];

	if (isnan(value) && !seen->allows_nan)
		allowed->allows_nan = false;
	else if (value > seen->high)
		allowed->high = find_limit(trials, index, seen->high, value);
	else if (value < seen->low)
		allowed->low = find_limit(trials, index, seen->low, value);
	else
		return false;
	return true;
}

static bool exclude_if_guarded(struct trials *trials, size_t index, double value)
{
	const struct domain *allowed = &trials->allowed[index], *seen = &trials->seen[index];

	value = nearest(type_of(trials, index), value);
	return value >= allowed->low && value <= allowed->high &&
	       (value < seen->low || value > seen->high) && !value_passes(trials, index, value) &&
	       exclude(trials, index, value);
}

/* A gap shows a guard only among other values, so it is not tried alone. */
static bool exclude_gap(struct trials *trials, size_t index)
{
	const struct domain *allowed = &trials->allowed[index];
	double value = trials->departure.from;

	if (!trials->departure.is_of_port)
		value = allowed->allows_nan ? NAN : isinf(allowed->high) ? INFINITY : -INFINITY;
	if (isinf(value) && (value == allowed->high || value == allowed->low)) {
		enum gr_type type = type_of(trials, index);

		*(value > 0 ? &trials->allowed[index].high : &trials->allowed[index].low) =
			value_of(type, rank_of(type, value) - copysign(1, value));
		return true;
	}
	return isnan(value) && allowed->allows_nan && exclude(trials, index, value);
}

/* After the trial has failed for this port alone. False if no one value is at fault. */
static bool narrow_port(struct trials *trials, const struct trial *trial)
{
	size_t index = trial->target;

	if (trial->pattern < PATTERN_TINY)
		return exclude(trials, index, trial_value(trial, index, &trials->allowed[index]));
	if (trial->pattern == PATTERN_GAPS)
		return exclude_gap(trials, index);
	if (trials->departure.is_of_port &&
	    exclude_if_guarded(trials, index, trials->departure.from))
		return true;
	for (size_t i = 0; !trials->runs_jobs && i < hostile_mark_count; i++)
		if (exclude_if_guarded(trials, index, hostile_marks[i]))
			return true;
	return false;
}

/* For a guard on several values together. It closes in on the range that is known to pass. */
static bool shrink_port(struct trials *trials, size_t index)
{
	static const double margins[] = { 64, 8, 1, 0 };
	struct domain *allowed = &trials->allowed[index];
	const struct domain *seen = &trials->seen[index];

	for (size_t i = 0; i < COUNT_OF(margins); i++) {
		double margin = margins[i] ? margins[i] * (seen->high - seen->low) : 0;
		struct domain shrunk = { true, seen->allows_nan,
					 nearest(type_of(trials, index), seen->low - margin),
					 nearest(type_of(trials, index), seen->high + margin) };

		if (shrunk.low > allowed->low || shrunk.high < allowed->high ||
		    shrunk.allows_nan < allowed->allows_nan) {
			domain_intersect(allowed, &shrunk);
			return true;
		}
	}
	return false;
}

/* Leaves in `trial` the first that fails. */
static bool all_pass(struct trials *trials, size_t target, struct trial *trial)
{
	for (enum pattern pattern = PATTERN_HIGH; pattern <= PATTERN_MIXED; pattern++) {
		for (size_t turn = 0; turn < trials_count_turns(trials, pattern); turn++) {
			*trial = (struct trial){ pattern, target, .turn = turn };
			if (!trial_passes(trials, trial))
				return false;
		}
	}
	return true;
}

static bool refuse(const struct trial *trial, const struct diag *failure, const char *whose,
		   struct diag *diag)
{
	return diag_fail(
		diag,
		"with %s %s, %s. So the CPU does more than copy, as with a mask, a check or "
		"a branch, and a replay can't redo CPU work. Move it to the GPU, or outside "
		"grrec_input() and grrec_output()",
		trial_describe(trial), whose, diag_message(failure).text);
}

/* A program that checks its results gets real ones. */
static bool check_seen_values(struct trials *trials, struct diag *diag)
{
	struct domain *allowed = trials->allowed;
	struct trial trial;

	trials->allowed = trials->seen;
	bool ok = all_pass(trials, EVERY_PORT, &trial);

	/* A self-test may pass by chance when inputs and results have the same value. */
	for (size_t i = 0;
	     ok && trials->session->rejects_probes && i < trials->session->capture->tensors.count;
	     i++) {
		trial = (struct trial){ PATTERN_HIGH, .target = i };
		ok = trial_passes(trials, &trial);
	}
	if (!ok && trials->was_rejected) {
		trials->runs_jobs = true;
		ok = all_pass(trials, EVERY_PORT, &trial);
	}
	trials->allowed = allowed;
	return ok || refuse(&trial, &trials->failure, "within the ports' own ranges", diag);
}

static bool can_narrow(const struct trials *trials, size_t index)
{
	return !trials->runs_jobs || tensor_is_in(&trials->session->capture->tensors.items[index]);
}

static bool shrink_ports(struct trials *trials, bool inputs)
{
	const struct capture *capture = trials->session->capture;
	bool shrunk = false;

	for (size_t i = 0; i < capture->tensors.count; i++)
		if (tensor_is_in(&capture->tensors.items[i]) == inputs && shrink_port(trials, i))
			shrunk = true;
	return shrunk;
}

static bool narrow_ports(struct trials *trials, struct trial trial, struct diag *diag)
{
	size_t count = trials->session->capture->tensors.count;
	struct diag failure = trials->failure;
	bool narrowed = false;

	for (trial.target = 0; trial.target < count; trial.target++) {
		if (!can_narrow(trials, trial.target) || trial_passes(trials, &trial))
			continue;
		failure = trials->failure;
		if (!narrow_port(trials, &trial) && !shrink_port(trials, trial.target))
			return refuse(&trial, &failure, "in a port", diag);
		narrowed = true;
	}
	if (narrowed)
		return true;
	trial.target = EVERY_PORT;
	if (trial_passes(trials, &trial))
		return refuse(&trial, &failure, "between the jobs", diag);
	return shrink_ports(trials, true) || (!trials->runs_jobs && shrink_ports(trials, false)) ||
	       refuse(&trial, &failure, "in the ports", diag);
}

static void find_seen_values(struct trials *trials)
{
	const struct capture *capture = trials->session->capture;

	for (size_t i = 0; i < capture->tensors.count; i++) {
		struct domain *seen = &trials->seen[i];

		*seen = capture->tensors.items[i].port.role == GR_ROLE_INPUT
				? magic_range(trials->session, i)
				: (struct domain){ true, false, INFINITY, -INFINITY };
		for (const struct trace *trace = capture->traces;
		     trace < capture->traces + capture->trace_count; trace++) {
			if (trace->kind == TRACE_PROBE || trace->kind == TRACE_MOVED)
				continue;
			domain_take_in(seen, type_of(trials, i), &trace->values.items[i].in);
			domain_take_in(seen, type_of(trials, i), &trace->values.items[i].out);
		}
		if (seen->low > seen->high)
			seen->low = seen->high = 0;
		seen->low = fmin(fmax(seen->low, trials->allowed[i].low), trials->allowed[i].high);
		seen->high = fmax(fmin(seen->high, trials->allowed[i].high), seen->low);
	}
}

static bool search(struct trials *trials, struct diag *diag)
{
	size_t narrowings = MAX_NARROWINGS_EACH * trials->session->capture->tensors.count;
	struct trial trial;

	if (all_pass(trials, EVERYTHING, &trial))
		return true;
	find_seen_values(trials);
	if (!check_seen_values(trials, diag))
		return false;
	while (!all_pass(trials, EVERYTHING, &trial)) {
		if (!narrowings--)
			return refuse(&trial, &trials->failure, "in a port", diag);
		if (!narrow_ports(trials, trial, diag))
			return false;
	}
	return true;
}

bool guards_find_domains(struct session *session, struct lowered *lowered, struct diag *diag)
{
	size_t count = session->capture->tensors.count;
	struct domain *domains = xcalloc(2 * count, sizeof(*domains));
	struct trials trials = { session, lowered, .allowed = domains, .seen = domains + count };

	for (size_t i = 0; i < count; i++) {
		domains[i] = whole_type(type_of(&trials, i));
		domain_intersect(&domains[i], &session->capture->tensors.items[i].port.domain);
		domains[i].low = nearest(type_of(&trials, i), domains[i].low);
		domains[i].high = nearest(type_of(&trials, i), domains[i].high);
	}
	bool ok = search(&trials, diag);

	for (size_t i = 0; ok && i < count; i++) {
		struct port *port = &session->capture->tensors.items[i].port;
		struct domain whole = whole_type(port->type);
		const struct domain *found = trials.runs_jobs && port->role == GR_ROLE_OUTPUT
						     ? &trials.seen[i]
						     : &domains[i];

		if (found->low > whole.low || found->high < whole.high ||
		    found->allows_nan != whole.allows_nan)
			domain_intersect(&port->domain, found);
	}
	free(domains);
	return ok;
}
