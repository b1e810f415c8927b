#include "src/grlink/passes/reach.h"

#include <limits.h>
#include <string.h>

#include "cli/bytes.h"
#include "cli/progress.h"
#include "recording/activity.h"
#include "recording/walk.h"

enum {
	PACKED_SHIFT = 8, /* how far a pointer is shifted, in the descriptors that pack them */
	LARGEST_DESCRIPTOR_WRITE = 1 << 20
};

typedef ARRAY(size_t) buffer_indices;

struct node {
	buffer_indices points_at; /* buffers whose addresses some upload puts in this one */
	bool exposed;
	size_t last_job; /* to be given it, counted from 1 */
};

struct shader_use {
	uint64_t generation; /* of the code when it was measured; 0 if it never was */
	uint64_t start, size;
	buffer_indices given; /* by its constants */
};

struct finder {
	struct reach *reach;
	const struct recording *recording;
	region_array buffers; /* sorted; those that overlap are joined */
	struct node *nodes;
	ARRAY(uint64_t) high_halves; /* of the buffers' addresses */
	buffer_indices pending;
	buffer_indices given; /* to the job being visited */
	ARRAY(buffer_indices) given_to_jobs;
	struct keymap shaders;
	uint64_t generation;
	struct ranges code;               /* that has been measured in this generation */
	struct ranges repeatedly_written; /* by an entry other than `init` */
	struct image own;                 /* nonzero where the current entry has written */
};

static void list_buffers(struct finder *finder)
{
	const struct recording *recording = finder->recording;
	region_array all = { 0 };
	struct ranges known = { 0 };

	ARRAY_FOR_EACH(buffer, recording->buffers) {
		ARRAY_PUSH(all, *buffer);
		ranges_add(&known, buffer->address, buffer->size);
	}
	ARRAY_FOR_EACH(mapping, recording->mappings)
		RANGES_FOR_EACH(part, ranges_first_outside, &known, mapping->address,
				mapping->address + mapping->size)
			ARRAY_PUSH(all, (struct region){ part.start, part.end - part.start,
							 mapping->access });
	regions_join_overlapping(&all);
	finder->buffers = all;
	ARRAY_FOR_EACH(buffer, finder->buffers)
		for (uint64_t high = buffer->address >> 32;
		     high <= (buffer->address + buffer->size - 1) >> 32; high++)
			if (!finder->high_halves.count ||
			    finder->high_halves.items[finder->high_halves.count - 1] != high)
				ARRAY_PUSH(finder->high_halves, high);
	finder->nodes = xcalloc(finder->buffers.count, sizeof(struct node));
	ranges_free(&known);
}

/* SIZE_MAX if none. An address just past a buffer counts as its own, if no other starts there. */
static size_t buffer_at(const struct finder *finder, uint64_t address)
{
	const struct region *buffer = regions_find(&finder->buffers, address);

	buffer = buffer || address % GR_PAGE_SIZE ? buffer
						  : regions_find(&finder->buffers, address - 1);
	return buffer ? (size_t)(buffer - finder->buffers.items) : SIZE_MAX;
}

static void expose_buffer(struct finder *finder, size_t index)
{
	if (index == SIZE_MAX)
		return;
	ARRAY_PUSH(finder->given, index);
	if (finder->nodes[index].exposed)
		return;
	finder->nodes[index].exposed = true;
	ARRAY_PUSH(finder->pending, index);
}

static void expose(struct finder *finder, uint64_t address, uint64_t size)
{
	size_t index = buffer_at(finder, address);

	for (;
	     index < finder->buffers.count && finder->buffers.items[index].address < address + size;
	     index++)
		expose_buffer(finder, index);
}

/* Compilers pass the halves of an address apart, so a low half alone counts as one. */
static void expose_by_low_half(struct finder *finder, uint32_t low)
{
	ARRAY_FOR_EACH(high, finder->high_halves)
		expose_buffer(finder, buffer_at(finder, *high << 32 | low));
}

static void link_pointers(struct finder *finder, const struct extent *extent)
{
	const struct gpu_family *family = finder->recording->sku->family;
	size_t size = family->pointer_size, spare_bits = size * CHAR_BIT - family->address_bits;

	for (uint64_t at = -extent->address % sizeof(uint32_t); at + size <= extent->size;
	     at += sizeof(uint32_t)) {
		uint64_t word = load_le(extent->bytes + at, size);

		for (unsigned shift = 0; word && shift <= MIN(PACKED_SHIFT, spare_bits);
		     shift += PACKED_SHIFT) {
			size_t to = word >> shift >> family->address_bits
					    ? SIZE_MAX
					    : buffer_at(finder, word >> shift);
			size_t from =
				to == SIZE_MAX ? SIZE_MAX : buffer_at(finder, extent->address + at);

			if (from != SIZE_MAX)
				ARRAY_PUSH(finder->nodes[from].points_at, to);
		}
	}
}

/* Of what memory now holds there, and in the pointers that the range only reaches into. */
static void link_in_image(struct finder *finder, const struct walk *walk, uint64_t address,
			  uint64_t size)
{
	uint64_t margin = finder->recording->sku->family->pointer_size - 1,
		 start = address - MIN(address, margin);
	struct extent around = { start, address - start + size + margin, NULL };

	around.bytes = xcalloc(around.size, 1);
	image_read(&walk->image, around.address, around.bytes, around.size);
	link_pointers(finder, &around);
	free(around.bytes);
}

static void use_shader(struct finder *finder, const struct walk *walk, uint64_t entry,
		       struct ranges *used)
{
	struct shader_use *use = keymap_get(&finder->shaders, entry, sizeof(*use));

	if (use->generation != finder->generation) {
		struct gpu_shader shader;
		struct diag unused;
		size_t first = finder->given.count;

		if (!finder->recording->sku->family->decoder->measure_shader(&walk->memory, entry,
									     &shader, &unused) ||
		    !shader.extent_known) {
			expose(finder, entry, 1);
			ranges_add(&finder->code, 0, UINT64_MAX);
		}
		ARRAY_FOR_EACH(constant, shader.constants)
			expose_by_low_half(finder, (uint32_t)*constant);
		ARRAY_FREE(shader.constants);
		ARRAY_FREE(use->given);
		ranges_add(&finder->code, shader.start, shader.size);
		*use = (struct shader_use){ finder->generation, shader.start, shader.size, { 0 } };
		for (size_t i = first; i < finder->given.count; i++)
			ARRAY_PUSH(use->given, finder->given.items[i]);
	} else {
		ARRAY_FOR_EACH(index, use->given)
			ARRAY_PUSH(finder->given, *index);
	}
	ranges_add(used, use->start, use->size);
}

/* Bytes that other entries write, and this one has not, depend on the order of the entries. */
static void expose_if_inherited(struct finder *finder, struct range range)
{
	RANGES_FOR_EACH(part, ranges_first_inside, &finder->repeatedly_written, range.start,
			range.end) {
		uint8_t *written = xcalloc(part.end - part.start, 1);

		image_read(&finder->own, part.start, written, part.end - part.start);
		if (memchr(written, 0, part.end - part.start))
			expose(finder, part.start, part.end - part.start);
		free(written);
	}
}

static void visit_job(struct finder *finder, const struct walk *walk)
{
	struct ranges used = { 0 };

	finder->given.count = 0;
	ARRAY_FOR_EACH(pointer, walk->chain.pointers) {
		ranges_add(&used, pointer->target, pointer->size);
		if (pointer->kind == GPU_TARGET_SHADER)
			use_shader(finder, walk,
				   gpu_job_entry(&walk->chain.jobs.items[pointer->job]), &used);
		else if (pointer->kind == GPU_TARGET_DATA)
			expose(finder, pointer->target, 1);
		if (pointer->kind != GPU_TARGET_UNIFORMS)
			continue;
		uint32_t *words = xcalloc(pointer->size, 1);

		image_read(&walk->image, pointer->target, words, pointer->size);
		for (size_t i = 0; i < pointer->size / sizeof(*words); i++)
			expose_by_low_half(finder, (uint32_t)load_le(&words[i], sizeof(*words)));
		free(words);
	}
	ranges_merge(&used);
	ARRAY_FOR_EACH(range, used.list)
		if (!entry_is_init(walk->entry))
			expose_if_inherited(finder, *range);
	ARRAY_PUSH(finder->reach->jobs, used);
	ARRAY_PUSH(finder->given_to_jobs, finder->given);
	finder->given = (buffer_indices){ 0 };
}

static int compare_indices(const void *a, const void *b)
{
	return COMPARE(*(const size_t *)a, *(const size_t *)b);
}

/* A buffer that is uploaded for each job would else be followed as many times for each. */
static void drop_repeats(buffer_indices *indices)
{
	size_t kept = 0;

	ARRAY_SORT(*indices, compare_indices);
	ARRAY_FOR_EACH(index, *indices)
		if (!kept || indices->items[kept - 1] != *index)
			indices->items[kept++] = *index;
	indices->count = kept;
}

/* Follows the addresses in the buffers that a job is given, and empties their list. */
static void add_job_buffers(struct finder *finder, buffer_indices *given)
{
	size_t job = finder->reach->job_buffers.count + 1;
	struct ranges buffers = { 0 };

	while (given->count) {
		size_t index = given->items[--given->count];

		if (finder->nodes[index].last_job == job)
			continue;
		finder->nodes[index].last_job = job;
		ranges_add(&buffers, finder->buffers.items[index].address,
			   finder->buffers.items[index].size);
		ARRAY_FOR_EACH(target, finder->nodes[index].points_at)
			ARRAY_PUSH(*given, *target);
	}
	ARRAY_FREE(*given);
	ARRAY_PUSH(finder->reach->job_buffers, buffers);
}

/* The bytes may hold addresses, which then can be found from either end. */
static void visit_copy(struct finder *finder, const struct walk *walk, const struct action *copy)
{
	size_t from = buffer_at(finder, copy->source), to = buffer_at(finder, copy->address);

	expose(finder, copy->source, copy->size);
	if ((copy->address ^ copy->source) % sizeof(uint32_t) &&
	    copy->size <= LARGEST_DESCRIPTOR_WRITE)
		link_in_image(finder, walk, copy->address, copy->size);
	if (from != SIZE_MAX && to != SIZE_MAX)
		ARRAY_PUSH(finder->nodes[to].points_at, from);
}

static void visit_write(struct finder *finder, const struct walk *walk, uint64_t address,
			uint64_t size)
{
	/* A capture writes only the bytes that changed, which may be part of a pointer. */
	link_in_image(finder, walk, address, 0);
	link_in_image(finder, walk, address + size, 0);
	if (ranges_touch(&finder->code, address, size)) {
		finder->generation++;
		ranges_free(&finder->code);
	}
	/* A larger one is a tensor. Leaving it unmarked only errs towards keeping bytes. */
	if (!entry_is_init(walk->entry) && size <= LARGEST_DESCRIPTOR_WRITE)
		image_set(&finder->own, address, 1, size);
}

static bool visit_actions(struct finder *finder)
{
	struct activity activity = { .family = finder->recording->sku->family };
	size_t bracket_end = 0;
	struct walk walk;
	bool ok = true;

	progress_begin("following pointers",
		       recording_action_count(finder->recording) +
			       recording_upload_size(finder->recording) / GR_PAGE_SIZE);
	for (walk_start(&walk, finder->recording); ok && walk_next(&walk);) {
		const struct action *action = walk.action;

		if (action == walk.entry->actions.items)
			image_free(&finder->own);
		ARRAY_FOR_EACH(extent, action->extents) {
			link_pointers(finder, extent);
			progress_advance(extent->size / GR_PAGE_SIZE);
			visit_write(finder, &walk, extent->address, extent->size);
		}
		if (action->opcode == GR_OP_FILL || action->opcode == GR_OP_COPY)
			visit_write(finder, &walk, action->address, action->size);
		if (action->opcode == GR_OP_COPY)
			visit_copy(finder, &walk, action);
		if (walk.job_length && walk.decoded)
			visit_job(finder, &walk);
		bracket_end = walk.job_length ? walk.action_number + walk.job_length : bracket_end;
		activity_apply(&activity, action);
		ok = (!walk.job_length || walk.decoded) &&
		     (walk.action_number < bracket_end ||
		      !activity_is_busy(&activity, GPU_UNIT_JOB));
	}
	progress_end();
	walk_free(&walk);
	return ok;
}

static void expose_what_is_pointed_at(struct finder *finder)
{
	for (size_t i = 0; i < finder->buffers.count; i++)
		drop_repeats(&finder->nodes[i].points_at);
	while (finder->pending.count) {
		size_t index = finder->pending.items[--finder->pending.count];

		ranges_add(&finder->reach->exposed, finder->buffers.items[index].address,
			   finder->buffers.items[index].size);
		ARRAY_FOR_EACH(target, finder->nodes[index].points_at)
			expose_buffer(finder, *target);
	}
}

static void finder_free(struct finder *finder)
{
	ARRAY_FREE(finder->given_to_jobs);
	ARRAY_FREE(finder->given);
	ARRAY_FOR_EACH(entry, finder->shaders.keys)
		ARRAY_FREE(((struct shader_use *)keymap_find(&finder->shaders, *entry))->given);
	for (size_t i = 0; i < finder->buffers.count; i++)
		ARRAY_FREE(finder->nodes[i].points_at);
	free(finder->nodes);
	ARRAY_FREE(finder->buffers);
	ARRAY_FREE(finder->high_halves);
	ARRAY_FREE(finder->pending);
	keymap_free(&finder->shaders);
	ranges_free(&finder->code);
	ranges_free(&finder->repeatedly_written);
	image_free(&finder->own);
}

bool reach_find(struct reach *reach, const struct recording *recording)
{
	struct finder finder = { .reach = reach, .recording = recording, .generation = 1 };

	*reach = (struct reach){ 0 };
	list_buffers(&finder);
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (!entry_is_init(entry))
				ranges_add_written(&finder.repeatedly_written, action);
	ARRAY_FOR_EACH(port, recording->ports)
		expose(&finder, port->address, port_span(port));
	bool ok = visit_actions(&finder);

	expose_what_is_pointed_at(&finder);
	ARRAY_FOR_EACH(given, finder.given_to_jobs)
		add_job_buffers(&finder, given);
	finder_free(&finder);
	return ok;
}

void reach_free(struct reach *reach)
{
	ARRAY_FOR_EACH(used, reach->jobs)
		ranges_free(used);
	ARRAY_FREE(reach->jobs);
	ARRAY_FOR_EACH(buffers, reach->job_buffers)
		ranges_free(buffers);
	ARRAY_FREE(reach->job_buffers);
	ranges_free(&reach->exposed);
}
