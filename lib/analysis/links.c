#include "analysis/links.h"

enum {
	PIECE_SIZE = 16 * GPU_PAGE_SIZE,
	BYTES_PER_STEP = 16,
	STEPS_PER_KEPT_ITEM = 8 /* a link or a range, which takes memory */
};

struct linked_buffer {
	target_array points_at, copied_from;
	size_t distinct;           /* how long `points_at` was when it last had no repeats */
	uint64_t expanded, listed; /* the last visits that did so */
	bool holds_only_data, has_closure;
	struct ranges closure;
};

static bool starts_below(const struct links *links, size_t index, uint64_t end)
{
	return index < links->targets->buffers.count &&
	       links->targets->buffers.items[index].address < end;
}

static void allow_addresses(struct links *links, uint64_t address, uint64_t size)
{
	for (size_t i = target_after(links->targets, address);
	     starts_below(links, i, address + size) && !targets_are_spent(links->targets); i++) {
		links->buffers[i].holds_only_data = false;
		links->targets->steps++;
	}
}

/*
 * Quantised weights are full of numbers that look like addresses, but have no relocations. A small
 * buffer is searched all the same, since XML may have been edited without adding them.
 */
static void find_data_buffers(struct links *links, const struct recording *recording)
{
	for (size_t i = 0; i < links->targets->buffers.count; i++)
		links->buffers[i].holds_only_data =
			links->targets->buffers.items[i].size > PIECE_SIZE;
	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			if (action->opcode == GR_OP_COPY)
				allow_addresses(links, action->address, action->size);
			if (action->opcode != GR_OP_UPLOAD)
				continue;
			ARRAY_FOR_EACH(relocation, action->relocations)
				allow_addresses(links, relocation->place, 1);
		}
	}
}

void links_start(struct links *links, struct targets *targets, const struct recording *recording)
{
	*links = (struct links){ .targets = targets,
				 .buffers =
					 xcalloc(targets->buffers.count, sizeof(*links->buffers)) };
	if (recording->relocatable)
		find_data_buffers(links, recording);
}

void links_free(struct links *links)
{
	for (size_t i = 0; i < links->targets->buffers.count; i++) {
		ARRAY_FREE(links->buffers[i].points_at);
		ARRAY_FREE(links->buffers[i].copied_from);
		ranges_free(&links->buffers[i].closure);
	}
	free(links->buffers);
}

static bool is_spent(const struct links *links)
{
	return targets_are_spent(links->targets);
}

static void add_links(struct links *links, struct linked_buffer *buffer, const target_array *found)
{
	ARRAY_FOR_EACH(index, *found)
		ARRAY_PUSH(buffer->points_at, *index);
	/* A pool is written for each job, with the same few addresses. */
	if (buffer->points_at.count > 2 * buffer->distinct) {
		targets_drop_repeats(&buffer->points_at);
		links->targets->steps +=
			(buffer->points_at.count - buffer->distinct) * STEPS_PER_KEPT_ITEM;
		buffer->distinct = buffer->points_at.count;
	}
}

/* A capture writes only the bytes that changed, which may be part of an address. */
static void note_written(struct links *links, const struct snapshot *snapshot, uint64_t address,
			 uint64_t size)
{
	uint64_t margin = links->targets->interface->pointer_size - 1,
		 start = address - MIN(address, margin), end = address + size;
	uint8_t bytes[PIECE_SIZE + sizeof(uint64_t)];
	target_array found = { 0 };

	for (size_t i = target_after(links->targets, address); starts_below(links, i, end); i++) {
		const struct region *buffer = &links->targets->buffers.items[i];
		uint64_t last = MIN(end, buffer->address + buffer->size);

		if (links->buffers[i].holds_only_data)
			continue;
		for (uint64_t at = MAX(start, buffer->address); at < last && !is_spent(links);
		     at += PIECE_SIZE) {
			struct extent piece = { at, MIN(last - at, PIECE_SIZE) + margin, bytes,
						NULL };

			snapshot_read(snapshot, at, bytes, piece.size);
			stores_note_read(piece.size);
			found.count = 0;
			if (!all_zero(bytes, piece.size))
				targets_of_data(links->targets, &piece, &found);
			add_links(links, &links->buffers[i], &found);
		}
	}
	ARRAY_FREE(found);
}

static void note_sources(struct links *links, const struct action *copy)
{
	for (size_t to = target_after(links->targets, copy->address);
	     starts_below(links, to, copy->address + copy->size) && !is_spent(links); to++) {
		for (size_t from = target_after(links->targets, copy->source);
		     starts_below(links, from, copy->source + copy->size); from++) {
			ARRAY_PUSH(links->buffers[to].copied_from, from);
			links->targets->steps += STEPS_PER_KEPT_ITEM;
		}
	}
}

void links_note(struct links *links, const struct snapshot *snapshot, const struct action *action,
		struct ranges *varying)
{
	ARRAY_FOR_EACH(extent, action->extents)
		note_written(links, snapshot, extent->address, extent->size);
	if (action->opcode == GR_OP_FILL && action->size) {
		note_written(links, snapshot, action->address, 1);
		note_written(links, snapshot, action->address + action->size - 1, 1);
	}
	if (action->opcode != GR_OP_COPY || is_spent(links))
		return;
	links->targets->steps += action->size / BYTES_PER_STEP;
	note_written(links, snapshot, action->address, action->size);
	if (ranges_touch(varying, action->source, action->size))
		note_sources(links, action);
}

static void push_to_expand(struct links *links, const target_array *more, target_array *pending)
{
	links->targets->steps += more->count;
	ARRAY_FOR_EACH(index, *more) {
		if (links->buffers[*index].expanded != links->visit)
			ARRAY_PUSH(*pending, *index);
		links->buffers[*index].expanded = links->visit;
	}
}

static void find_closure(struct links *links, size_t holder)
{
	struct linked_buffer *start = &links->buffers[holder];
	struct ranges reached = { 0 };
	target_array pending = { 0 };

	start->expanded = ++links->visit;
	ARRAY_PUSH(pending, holder);
	while (pending.count && !is_spent(links)) {
		struct linked_buffer *buffer = &links->buffers[pending.items[--pending.count]];

		if (buffer->has_closure) {
			ranges_add_all(&reached, &buffer->closure);
			links->targets->steps += buffer->closure.list.count * STEPS_PER_KEPT_ITEM;
			continue;
		}
		ARRAY_FOR_EACH(index, buffer->points_at) {
			const struct region *target = &links->targets->buffers.items[*index];

			if (links->buffers[*index].listed != links->visit)
				ranges_add(&reached, target->address, target->size);
			links->buffers[*index].listed = links->visit;
		}
		push_to_expand(links, &buffer->points_at, &pending);
		push_to_expand(links, &buffer->copied_from, &pending);
	}
	links->targets->steps += reached.list.count * STEPS_PER_KEPT_ITEM;
	ranges_merge(&reached);
	ranges_add_all(&start->closure, &reached);
	start->has_closure = true;
	ranges_free(&reached);
	ARRAY_FREE(pending);
}

void links_follow(struct links *links, const target_array *holders, struct ranges *reached)
{
	ARRAY_FOR_EACH(index, *holders) {
		struct linked_buffer *holder = &links->buffers[*index];

		if (!holder->has_closure)
			find_closure(links, *index);
		links->targets->steps += holder->closure.list.count * STEPS_PER_KEPT_ITEM;
		if (is_spent(links))
			return;
		ranges_add_all(reached, &holder->closure);
	}
}
