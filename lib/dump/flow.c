#include "dump/flow.h"

#include "analysis/targets.h"
#include "analysis/walk.h"

enum {
	STEPS_PER_USE = 16
};

struct finder {
	struct flow *flow;
	const struct recording *recording;
	region_array ports; /* sorted; each one's `access` is its index */
	region_array buffers, mappings;
	struct targets pieces; /* the ports, and the parts of buffers outside them */
	struct keymap indices; /* of places, counted from 1, by their address and kind */
};

static void add_use(struct finder *finder, uint64_t address, size_t job)
{
	const struct region *in_port = regions_find(&finder->ports, address), *region = in_port;

	if (!region)
		region = regions_find(&finder->buffers, address);
	if (!region)
		region = regions_find(&finder->mappings, address);
	if (!region || (!in_port && region->access & GR_ACCESS_EXECUTE))
		return;
	size_t *index =
		keymap_get(&finder->indices, 2 * region->address + !in_port, sizeof(*index));

	if (!*index) {
		ARRAY_PUSH(finder->flow->places,
			   (struct flow_place){
				   .region = *region,
				   .port = in_port ? &finder->recording->ports.items[region->access]
						   : NULL });
		*index = finder->flow->places.count;
	}
	struct flow_place *place = &finder->flow->places.items[*index - 1];

	if (!place->jobs.count || place->jobs.items[place->jobs.count - 1] != job)
		ARRAY_PUSH(place->jobs, job);
}

static void add_job(struct finder *finder, struct walk *walk)
{
	struct gpu_memory memory = snapshot_memory(&walk->snapshot);
	target_array found = { 0 };

	ARRAY_FOR_EACH(pointer, walk->chain.pointers) {
		const struct gpu_job *job = &walk->chain.jobs.items[pointer->job];
		uint64_t size = pointer->kind == GPU_TARGET_UNIFORMS ? pointer->size : 0;

		if (pointer->kind == GPU_TARGET_DATA && pointer->target == job->stream)
			size = walk_shader(walk, job)->measured.stream_size;
		else if (pointer->kind == GPU_TARGET_DATA)
			add_use(finder, pointer->target, walk->job_number);
		found.count = 0;
		targets_of_uniforms(&finder->pieces, &memory, pointer->target, size, &found);
		finder->pieces.steps += found.count * STEPS_PER_USE;
		ARRAY_FOR_EACH(index, found)
			add_use(finder, finder->pieces.buffers.items[*index].address,
				walk->job_number);
	}
	ARRAY_FREE(found);
}

static void list_pieces(struct finder *finder)
{
	struct ranges in_ports = { 0 };
	region_array pieces = { 0 };
	struct targets whole;

	ARRAY_FOR_EACH(port, finder->ports) {
		ARRAY_PUSH(pieces, *port);
		ranges_add(&in_ports, port->address, port->size);
	}
	targets_start_recorded(&whole, finder->recording);
	ARRAY_FOR_EACH(buffer, whole.buffers)
		RANGES_FOR_EACH(part, ranges_first_outside, &in_ports, buffer->address,
				buffer->address + buffer->size)
			ARRAY_PUSH(pieces, (struct region){ .address = part.start,
							    .size = part.end - part.start });
	targets_start(&finder->pieces, whole.interface, pieces);
	targets_free(&whole);
	ranges_free(&in_ports);
}

static void list_places(struct finder *finder)
{
	const struct recording *recording = finder->recording;

	for (size_t i = 0; i < recording->ports.count; i++)
		ARRAY_PUSH(finder->ports,
			   (struct region){ recording->ports.items[i].address,
					    port_span(&recording->ports.items[i]), i });
	regions_sort(&finder->ports);
	ARRAY_FOR_EACH(buffer, recording->buffers)
		ARRAY_PUSH(finder->buffers, *buffer);
	regions_sort(&finder->buffers);
	finder->mappings = regions_ever_mapped(recording);
	regions_unite(&finder->mappings);
}

void flow_find(struct flow *flow, const struct recording *recording)
{
	struct finder finder = { .flow = flow, .recording = recording };
	struct walk walk;

	*flow = (struct flow){ 0 };
	list_places(&finder);
	list_pieces(&finder);
	for (walk_start(&walk, recording); walk_next(&walk);) {
		if (walk.job_length)
			ARRAY_PUSH(flow->labels, walk.job.label);
		add_job(&finder, &walk);
	}
	walk_free(&walk);
	keymap_free(&finder.indices);
	flow->is_cut_short = targets_are_spent(&finder.pieces);
	targets_free(&finder.pieces);
	ARRAY_FREE(finder.mappings);
	ARRAY_FREE(finder.buffers);
	ARRAY_FREE(finder.ports);
}

void flow_free(struct flow *flow)
{
	ARRAY_FOR_EACH(place, flow->places)
		ARRAY_FREE(place->jobs);
	ARRAY_FREE(flow->places);
	ARRAY_FREE(flow->labels);
}
