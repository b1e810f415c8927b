#include "src/grverify/doubt.h"

#include "cli/bytes.h"

static bool is_writable(const struct recording *recording, uint64_t address)
{
	const struct region *mapping = regions_find(&recording->mappings, address);

	return mapping && mapping->access & GR_ACCESS_WRITE;
}

static void find_supplied(struct doubt *doubt)
{
	const struct recording *recording = doubt->recording;
	struct ranges ports = { 0 };

	ARRAY_FOR_EACH(port, recording->ports) {
		if (port->role == GR_ROLE_OUTPUT || port->binding == GR_BY_VALUE)
			continue;
		ranges_add(&ports, port->address, port_span(port));
		ranges_add(&doubt->supplied, port->address, port_span(port));
	}
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode == GR_OP_COPY &&
			    (is_writable(recording, action->source) ||
			     ranges_touch(&ports, action->source, action->size)))
				ranges_add(&doubt->supplied, action->address, action->size);
	ranges_free(&ports);
}

void doubt_start(struct doubt *doubt, const struct recording *recording)
{
	*doubt = (struct doubt){ .recording = recording };
	ARRAY_FOR_EACH(buffer, recording->buffers)
		ARRAY_PUSH(doubt->buffers, *buffer);
	regions_join_overlapping(&doubt->buffers);
	find_supplied(doubt);
}

void doubt_free(struct doubt *doubt)
{
	ARRAY_FREE(doubt->buffers);
	ranges_free(&doubt->supplied);
	ranges_free(&doubt->reached);
	ranges_free(&doubt->reached_now);
	ranges_free(&doubt->fresh);
}

void doubt_after_action(struct doubt *doubt, const struct walk *walk)
{
	if (doubt->entry != walk->entry)
		ranges_free(&doubt->fresh);
	doubt->entry = walk->entry;
	ranges_add_written(&doubt->fresh, walk->action);
}

static void reach_buffer(struct doubt *doubt, uint64_t address)
{
	if (!is_writable(doubt->recording, address))
		return;
	const struct region *buffer = regions_find(&doubt->buffers, address);

	if (!buffer)
		buffer = regions_find(&doubt->recording->mappings, address);
	ranges_add(&doubt->reached_now, buffer->address, buffer->size);
}

static void reach_through_uniforms(struct doubt *doubt, const struct walk *walk,
				   const struct gpu_pointer *uniforms)
{
	size_t width = doubt->recording->sku->family->pointer_size;
	uint8_t *bytes = xcalloc(uniforms->size, 1);

	image_read(&walk->image, uniforms->target, bytes, uniforms->size);
	for (size_t at = 0; at + width <= uniforms->size; at += sizeof(uint32_t))
		reach_buffer(doubt, load_le(bytes + at, width));
	free(bytes);
}

void doubt_after_job(struct doubt *doubt, const struct walk *walk, const struct gpu_job *job,
		     const struct gpu_pointer *pointers, size_t pointer_count)
{
	if (job->stream)
		reach_through_uniforms(
			doubt, walk,
			&(struct gpu_pointer){ .target = job->stream, .size = LONGEST_STREAM });
	for (size_t i = 0; i < pointer_count; i++) {
		const struct gpu_pointer *pointer = &pointers[i];

		if (pointer->kind == GPU_TARGET_UNIFORMS)
			reach_through_uniforms(doubt, walk, pointer);
		else if (pointer->kind == GPU_TARGET_DATA && job->shader)
			reach_buffer(doubt, pointer->target);
		else if (pointer->kind == GPU_TARGET_DATA &&
			 is_writable(doubt->recording, pointer->target))
			ranges_add(&doubt->reached_now, pointer->target, sizeof(uint64_t));
	}
}

void doubt_after_chain(struct doubt *doubt)
{
	ranges_merge(&doubt->reached_now);
	ranges_add_all(&doubt->reached, &doubt->reached_now);
	ranges_free(&doubt->reached_now);
	ranges_free(&doubt->fresh);
}

/* After `init`, the caller may run entries in any order. */
static void add_writes_of_other_entries(const struct doubt *doubt, struct ranges *written)
{
	if (entry_is_init(doubt->entry))
		return;
	ARRAY_FOR_EACH(entry, doubt->recording->entries)
		if (entry != doubt->entry && !entry_is_init(entry))
			ARRAY_FOR_EACH(action, entry->actions)
				ranges_add_written(written, action);
}

bool doubt_touches(struct doubt *doubt, struct ranges *bytes)
{
	struct ranges elsewhere = { 0 };
	bool touches = false;

	add_writes_of_other_entries(doubt, &elsewhere);
	ranges_merge(bytes);
	ARRAY_FOR_EACH(range, bytes->list) {
		uint64_t size = range->end - range->start;

		touches = touches || ranges_touch(&doubt->supplied, range->start, size) ||
			  ranges_touch(&doubt->reached_now, range->start, size);
		RANGES_FOR_EACH(old, ranges_first_outside, &doubt->fresh, range->start, range->end)
			touches = touches ||
				  ranges_touch(&doubt->reached, old.start, old.end - old.start) ||
				  ranges_touch(&elsewhere, old.start, old.end - old.start);
	}
	ranges_free(&elsewhere);
	return touches;
}
