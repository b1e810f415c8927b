#include "analysis/index_probe.h"

#include <string.h>

#include "analysis/observed_replay.h"
#include "analysis/targets.h"
#include "recording/describe.h"
#include "recording/element.h"
#include "recording/operands.h"

enum {
	/* A trial may take this many times the sample's work, and a little more. */
	WORK_MARGIN = 16,
	SPARE_WORK = 1 << 26
};

/* An action, in the order of a run. */
struct step {
	const struct entry *entry;
	const struct action *action;
	struct footprint *footprint; /* NULL unless it is a job */
	size_t job_number;
	bool is_repeat; /* of the second inference */
	bool is_steered, is_affected;
	struct action results; /* of a job that is not affected, as an upload */
	struct keymap sites;   /* of a steered job, with a target_array for each */
};

struct index_probe {
	const struct recording *recording;
	const byte_array *samples;
	ARRAY(struct step) steps;
	size_t first_step; /* that brings a port that steers */
	bool *steers;      /* by port */
	struct targets targets;
	struct observed_replay replay;
	uint64_t sample_work;

	struct step *running;
	bool is_sample, has_strayed;
	ARRAY(target_array *) new_sites; /* in this trial */
};

static void add_steps(struct index_probe *probe, const footprint_array *footprints, bool is_repeat)
{
	size_t job = 0;

	ARRAY_FOR_EACH(entry, probe->recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			struct step step = { entry, action, .job_number = job,
					     .is_repeat = is_repeat };

			if (action_is_job(action))
				step.footprint = &footprints->items[job++];
			if (!is_repeat || !entry_is_init(entry))
				ARRAY_PUSH(probe->steps, step);
		}
	}
}

static void copy_in(struct snapshot *snapshot, const struct port *port, const byte_array *value)
{
	size_t size = type_size(port->type), stored_size = type_size(port->stored_type);
	uint8_t stored[sizeof(uint64_t)];

	if (!port->loop_count && size == stored_size) {
		snapshot_write(snapshot, port->address, value->items, value->count);
		return;
	}
	for (size_t i = 0; i < value->count / size; i++) {
		memcpy(stored, value->items + i * size, size);
		if (size != stored_size)
			element_set(stored, port->stored_type, element_get(stored, port->type));
		snapshot_write(snapshot, port->address + port_element_offset(port, i), stored,
			       stored_size);
	}
}

/* Both arrays are by port, and may be NULL. Returns whether a job may have touched anything. */
static bool run_step(struct index_probe *probe, const struct step *step, const byte_array *values,
		     const bool *dependent)
{
	struct observed_replay *replay = &probe->replay;
	const struct action *action = step->action;
	bool is_port = action->opcode == GR_OP_COPY_IN;

	replay->expected = step->footprint;
	if (step->footprint)
		observed_run_job(replay, step->entry, action,
				 dependent ? touched_at_most(&step->footprint->writes)
					   : &(struct ranges){ 0 });
	else
		observed_apply(replay, action,
			       is_port && dependent && dependent[action->port] && !step->is_repeat);
	if (is_port)
		copy_in(&replay->snapshot, &probe->recording->ports.items[action->port],
			values && values[action->port].count ? &values[action->port]
							     : &probe->samples[action->port]);
	return replay->observer.reads_anywhere || replay->observer.writes_anywhere ||
	       replay->observer.is_exhausted;
}

static bool wrote_dependent(struct observed_replay *replay)
{
	struct ranges written = { 0 };

	observed_list(replay, SHADOW_WRITTEN, SHADOW_DEPENDENT, &written);
	observed_list(replay, SHADOW_MAYBE_WRITTEN, SHADOW_MAYBE_WRITTEN, &written);
	bool found = written.list.count;

	ranges_free(&written);
	return found;
}

/*
 * Returns whether some ports steer any job, and if so notes the jobs that they steer or affect. The
 * second inference shows what they steer through state.
 */
static bool follow_ports(struct index_probe *probe, const size_t *ports, size_t count)
{
	bool *dependent = xcalloc(probe->recording->ports.count, sizeof(*dependent));
	bool steers = false;

	for (size_t i = 0; i < count; i++)
		dependent[ports[i]] = true;
	observed_start(&probe->replay, probe->recording);
	ARRAY_FOR_EACH(step, probe->steps) {
		step->is_steered = run_step(probe, step, NULL, dependent) && step->footprint;
		step->is_affected = step->is_steered || wrote_dependent(&probe->replay);
		steers |= step->is_steered;
	}
	observed_free(&probe->replay);
	free(dependent);
	return steers;
}

/* By halves, since a model may have hundreds of ports for its weights. */
static void find_steering(struct index_probe *probe, const size_t *ports, size_t count)
{
	if (!count || !follow_ports(probe, ports, count))
		return;
	if (count == 1) {
		probe->steers[*ports] = true;
		return;
	}
	find_steering(probe, ports, count / 2);
	find_steering(probe, ports + count / 2, count - count / 2);
}

static bool is_steered(const struct step *step)
{
	return step->is_steered;
}

static bool may_be_steered(const struct step *step)
{
	return step->footprint && step->footprint->is_steered;
}

static void end_with_last(struct index_probe *probe, bool (*is_wanted)(const struct step *step))
{
	while (probe->steps.count && !is_wanted(&probe->steps.items[probe->steps.count - 1]))
		probe->steps.count--;
}

static void plan(struct index_probe *probe)
{
	ARRAY(size_t) ports = { 0 };
	size_t steering = 0;

	for (size_t port = 0; port < probe->recording->ports.count; port++)
		if (probe->samples[port].count)
			ARRAY_PUSH(ports, port);
	end_with_last(probe, may_be_steered);
	find_steering(probe, ports.items, ports.count);
	ARRAY_FOR_EACH(port, ports)
		if (probe->steers[*port])
			ports.items[steering++] = *port;
	if (steering && ports.count > 1)
		follow_ports(probe, ports.items, steering);
	end_with_last(probe, is_steered);
	for (size_t i = probe->steps.count; i--;) {
		const struct action *action = probe->steps.items[i].action;

		if (action->opcode == GR_OP_COPY_IN && probe->steers[action->port])
			probe->first_step = i;
	}
	ARRAY_FREE(ports);
}

struct index_probe *index_probe_new(const struct recording *recording,
				    const footprint_array *footprints, const byte_array *samples)
{
	struct index_probe *probe = xcalloc(1, sizeof(*probe));

	probe->recording = recording;
	probe->samples = samples;
	probe->steers = xcalloc(recording->ports.count + 1, sizeof(*probe->steers));
	targets_start_recorded(&probe->targets, recording);
	add_steps(probe, footprints, false);
	add_steps(probe, footprints, true);
	plan(probe);
	observed_start(&probe->replay, recording);
	return probe;
}

void index_probe_free(struct index_probe *probe)
{
	ARRAY_FOR_EACH(step, probe->steps) {
		ARRAY_FOR_EACH(site, step->sites.keys)
			ARRAY_FREE(*(target_array *)keymap_find(&step->sites, *site));
		keymap_free(&step->sites);
		action_free(&step->results);
	}
	ARRAY_FREE(probe->steps);
	ARRAY_FREE(probe->new_sites);
	observed_free(&probe->replay);
	targets_free(&probe->targets);
	free(probe->steers);
	free(probe);
}

bool index_probe_steers(const struct index_probe *probe, size_t port)
{
	return probe->steers[port];
}

uint64_t index_probe_work(const struct index_probe *probe)
{
	return probe->sample_work;
}

/* An instruction that the sample did not reach is held to the buffer of its first access. */
static void check_access(void *context, uint64_t site, uint64_t address, uint64_t size)
{
	struct index_probe *probe = context;
	const region_array *buffers = &probe->targets.buffers;
	target_array *used = keymap_get(&probe->running->sites, site, sizeof(*used));
	const struct region *buffer;

	ARRAY_FOR_EACH(index, *used)
		if (range_within(address - buffers->items[*index].address, size,
				 buffers->items[*index].size))
			return;
	buffer = regions_find(buffers, address);
	if (!buffer || (used->count && !probe->is_sample)) {
		probe->has_strayed = true;
		return;
	}
	if (!probe->is_sample)
		ARRAY_PUSH(probe->new_sites, used);
	ARRAY_PUSH(*used, (size_t)(buffer - buffers->items));
}

static void keep_results(struct index_probe *probe, struct step *step)
{
	struct ranges written = { 0 };

	observed_list(&probe->replay, SHADOW_WRITTEN, SHADOW_WRITTEN, &written);
	step->results.opcode = GR_OP_UPLOAD;
	ARRAY_FOR_EACH(range, written.list)
		snapshot_to_upload(&probe->replay.snapshot, range->start, range->end - range->start,
				   &step->results);
	ranges_free(&written);
}

static size_t run_steps(struct index_probe *probe, const byte_array *values, size_t first,
			size_t last)
{
	struct observer *observer = &probe->replay.observer;

	observer->is_concrete = true;
	observer->listener = probe;
	probe->has_strayed = false;
	for (size_t i = first; i <= last && i < probe->steps.count; i++) {
		struct step *step = probe->running = &probe->steps.items[i];
		bool is_fixed = step->footprint && !step->is_affected && i >= probe->first_step;

		if (probe->is_sample && i == probe->first_step)
			observed_checkpoint(&probe->replay);
		observer->listen = step->is_steered ? check_access : NULL;
		if (is_fixed && !probe->is_sample)
			observed_apply(&probe->replay, &step->results, false);
		else if (run_step(probe, step, values, NULL) || probe->has_strayed)
			return i;
		else if (is_fixed)
			keep_results(probe, step);
	}
	return NO_STEP;
}

bool index_probe_run_sample(struct index_probe *probe, struct diag *diag)
{
	probe->is_sample = true;
	size_t failed = run_steps(probe, NULL, 0, NO_STEP);

	probe->is_sample = false;
	probe->sample_work = probe->replay.observer.work;
	probe->replay.observer.most_work = probe->sample_work * WORK_MARGIN + SPARE_WORK;
	return failed == NO_STEP ||
	       diag_fail(diag,
			 "%s faults or takes too long on the software GPU, so the values that keep "
			 "a port's addresses inside their buffers cannot be found",
			 job_name(probe->running->job_number, probe->running->action->label).text);
}

size_t index_probe_try(struct index_probe *probe, const byte_array *values, size_t last)
{
	observed_roll_back(&probe->replay);
	probe->new_sites.count = 0;
	size_t failed = run_steps(probe, values, probe->first_step, last);

	ARRAY_FOR_EACH(used, probe->new_sites)
		if (failed != NO_STEP)
			(*used)->count = 0;
	return failed;
}
