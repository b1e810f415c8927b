#include "src/grdump/flow.h"

#include "cli/bytes.h"
#include "recording/walk.h"

enum {
	MOST_SCANNED = 4096 /* bytes of uniforms */
};

struct finder {
	struct flow *flow;
	const struct recording *recording;
	region_array ports; /* sorted; each one's `access` is its index */
	region_array buffers, mappings;
	struct ranges streams; /* the first bytes of uniforms whose length is not known */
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

static bool is_stream(const struct gpu_pointer *pointer)
{
	return pointer->kind == GPU_TARGET_DATA && !pointer->place;
}

/* A stream is taken to end where another job's begins. */
static uint64_t scanned_size(struct finder *finder, const struct gpu_pointer *pointer)
{
	if (!is_stream(pointer))
		return pointer->kind == GPU_TARGET_UNIFORMS ? MIN(pointer->size, MOST_SCANNED) : 0;
	struct range next = ranges_first_inside(&finder->streams, pointer->target + 1,
						pointer->target + MOST_SCANNED);

	return next.start < next.end ? next.start - pointer->target : MOST_SCANNED;
}

static void add_job(struct finder *finder, const struct walk *walk)
{
	size_t width = finder->recording->sku->family->pointer_size;
	uint8_t word[sizeof(uint64_t)];

	ARRAY_FOR_EACH(pointer, walk->chain.pointers) {
		uint64_t size = scanned_size(finder, pointer);

		if (pointer->kind == GPU_TARGET_DATA && !is_stream(pointer))
			add_use(finder, pointer->target, walk->job_number);
		for (uint64_t at = 0; at + width <= size; at += sizeof(uint32_t)) {
			image_read(&walk->image, pointer->target + at, word, width);
			add_use(finder, load_le(word, width), walk->job_number);
		}
	}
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
	for (walk_start(&walk, recording); walk_next(&walk);)
		ARRAY_FOR_EACH(pointer, walk.chain.pointers)
			if (is_stream(pointer))
				ranges_add(&finder.streams, pointer->target, 1);
	walk_free(&walk);
	for (walk_start(&walk, recording); walk_next(&walk);) {
		if (walk.job_length)
			ARRAY_PUSH(flow->labels, walk.job.label);
		add_job(&finder, &walk);
	}
	walk_free(&walk);
	keymap_free(&finder.indices);
	ranges_free(&finder.streams);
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
