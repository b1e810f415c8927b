#include "analysis/scratch.h"

#include "analysis/buffer_map.h"
#include "analysis/flow.h"
#include "base/bytes.h"
#include "recording/edit.h"
#include "recording/operands.h"

enum {
	/* Placing takes time by the square of the count, so only the largest are placed. */
	MOST_PLACED = 2048
};

struct scratch {
	struct range range;
	size_t index;
	/* For each entry that uses it, the numbers of the actions from its first use to its last.
	 */
	struct ranges life;
	const struct entry *last_user;
	uint64_t offset;
};

struct sharer {
	struct recording *recording;
	struct buffer_map map;
	bool *is_scratch; /* These two are by the index of the buffer. */
	struct scratch *buffers;
	ARRAY(struct scratch *) placed;
	uint64_t base, size;
};

static void note_use(struct sharer *sharer, const struct entry *entry, uint64_t action,
		     const struct ranges *used)
{
	ARRAY_FOR_EACH(range, used->list) {
		BUFFERS_IN(buffer, &sharer->map, *range) {
			struct scratch *scratch = &sharer->buffers[buffer->index];

			if (scratch->last_user == entry)
				scratch->life.list.items[scratch->life.list.count - 1].end =
					action + 1;
			else
				ARRAY_PUSH(scratch->life.list,
					   (struct range){ action, action + 1 });
			scratch->last_user = entry;
		}
	}
}

static bool is_fill_of_one_buffer(const struct sharer *sharer, const struct action *action)
{
	const struct placed_buffer *buffer = buffer_map_at(&sharer->map, action->address);

	return action->opcode == GR_OP_FILL && buffer &&
	       action->size <= buffer->range.end - action->address;
}

/* Only the pointers in uploads are followed, so what a job starts from must stay. */
static void follow_action(struct sharer *sharer, const struct entry *entry,
			  const struct action *action, uint64_t number, struct footprint *job)
{
	struct effects effects = effects_of(sharer->recording, action, job);
	bool is_job = action_is_job(action), is_init = entry_is_init(entry);

	if (is_job) {
		buffer_map_clear(&sharer->map, &job->control, sharer->is_scratch);
		ARRAY_FOR_EACH(relocation, action->relocations)
			sharer->is_scratch[relocation->buffer] = false;
	}
	ranges_add_all(&effects.reads, &effects.writes);
	if (!is_init && (is_job || is_fill_of_one_buffer(sharer, action)))
		note_use(sharer, entry, number, &effects.reads);
	else
		buffer_map_clear(&sharer->map, &effects.reads, sharer->is_scratch);
	effects_free(&effects);
}

static void mark_listed(const struct recording *recording, const struct buffer_map *map,
			bool *flags)
{
	ARRAY_FOR_EACH(address, recording->scratch) {
		const struct placed_buffer *buffer = buffer_map_at(map, *address);

		if (buffer && buffer->range.start == *address)
			flags[buffer->index] = true;
	}
}

void recording_find_scratch(struct recording *recording, footprint_array *footprints)
{
	struct entry_flow *flows = flows_find(recording, footprints);
	struct buffer_map map = buffer_map_of_movable(recording);
	bool *is_scratch = xcalloc(recording->buffers.count, sizeof(bool));
	struct ranges by_jobs = { 0 };

	for (size_t i = 0; i < recording->entries.count; i++)
		ranges_add_all(&by_jobs, &flows[i].by_jobs);
	ARRAY_FOR_EACH(buffer, map.sorted)
		is_scratch[buffer->index] = ranges_touch(&by_jobs, buffer->range.start,
							 buffer->range.end - buffer->range.start);
	for (size_t i = 0; i < recording->entries.count; i++)
		buffer_map_clear(&map, &flows[i].inherited, is_scratch);
	ARRAY_FOR_EACH(job, *footprints)
		buffer_map_clear(&map, &job->control, is_scratch);
	mark_listed(recording, &map, is_scratch);
	recording->scratch.count = 0;
	ARRAY_FOR_EACH(buffer, map.sorted)
		if (is_scratch[buffer->index])
			ARRAY_PUSH(recording->scratch, buffer->range.start);
	ranges_free(&by_jobs);
	free(is_scratch);
	ARRAY_FREE(map.sorted);
	flows_free(flows, recording->entries.count);
}

static void find_lives(struct sharer *sharer, footprint_array *footprints)
{
	const struct recording *recording = sharer->recording;
	struct footprint *job = footprints->items;
	uint64_t number = 0;

	mark_listed(recording, &sharer->map, sharer->is_scratch);
	ARRAY_FOR_EACH(buffer, sharer->map.sorted) {
		sharer->buffers[buffer->index] =
			(struct scratch){ buffer->range, .index = buffer->index };
		sharer->is_scratch[buffer->index] &=
			recording->buffers.items[buffer->index].access == GR_ACCESS_WRITE &&
			same_high_half(buffer->range.start, sharer->base);
	}
	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			follow_action(sharer, entry, action, number++,
				      action_is_job(action) ? job++ : NULL);
			ARRAY_FOR_EACH(relocation, action->relocations)
				if (!upload_pointer_at(sharer->recording, action,
						       relocation->place))
					sharer->is_scratch[relocation->buffer] = false;
		}
	}
}

static uint64_t size_of(const struct scratch *scratch)
{
	return scratch->range.end - scratch->range.start;
}

static int largest_first(const void *a, const void *b)
{
	const struct scratch *first = *(struct scratch *const *)a,
			     *second = *(struct scratch *const *)b;

	return size_of(first) == size_of(second) ? COMPARE(first->index, second->index)
						 : COMPARE(size_of(second), size_of(first));
}

/* Each goes at the lowest offset that the larger ones leave free during its life. */
static void place(struct sharer *sharer, size_t count)
{
	struct scratch *scratch = sharer->placed.items[count];
	struct ranges taken = { 0 };

	for (size_t i = 0; i < count; i++)
		if (ranges_meet(&scratch->life, &sharer->placed.items[i]->life))
			ranges_add(&taken, sharer->placed.items[i]->offset,
				   size_of(sharer->placed.items[i]));
	RANGES_FOR_EACH(gap, ranges_first_outside, &taken, 0, UINT64_MAX) {
		scratch->offset = gap.start;
		if (gap.end - gap.start >= size_of(scratch))
			break;
	}
	sharer->size = MAX(sharer->size, scratch->offset + size_of(scratch));
	ranges_free(&taken);
}

/* Returns whether the new buffer saves memory, and has room. */
static bool plan(struct sharer *sharer)
{
	uint64_t apart = 0;

	for (size_t i = 0; i < sharer->recording->buffers.count; i++) {
		if (sharer->is_scratch[i] && sharer->buffers[i].life.list.count)
			ARRAY_PUSH(sharer->placed, &sharer->buffers[i]);
		sharer->is_scratch[i] = false;
	}
	ARRAY_SORT(sharer->placed, largest_first); /* NOLINT(bugprone-sizeof-expression) */
	sharer->placed.count = MIN(sharer->placed.count, MOST_PLACED);
	for (size_t i = 0; i < sharer->placed.count; i++) {
		place(sharer, i);
		apart += size_of(sharer->placed.items[i]);
		sharer->is_scratch[sharer->placed.items[i]->index] = true;
	}
	return sharer->size < apart && spare_address(sharer->recording, sharer->size) &&
	       same_high_half(sharer->base, sharer->base + sharer->size);
}

static uint64_t distance_of(const struct sharer *sharer, size_t buffer)
{
	return sharer->base + sharer->buffers[buffer].offset - sharer->buffers[buffer].range.start;
}

static void move_action(struct sharer *sharer, struct action *action, size_t shared)
{
	const struct placed_buffer *filled = buffer_map_at(&sharer->map, action->address);

	if (action->opcode == GR_OP_FILL && filled && sharer->is_scratch[filled->index])
		action->address += distance_of(sharer, filled->index);
	ARRAY_FOR_EACH(relocation, action->relocations)
		if (sharer->is_scratch[relocation->buffer])
			relocation_follow(
				sharer->recording, relocation,
				upload_edit_pointer(sharer->recording, action, relocation->place),
				shared, distance_of(sharer, relocation->buffer));
}

/* Returns the buffer that it lay in, if that moves. A span that leaves its buffer is cut short. */
static const struct scratch *move_span(const struct sharer *sharer, struct gpu_span *span)
{
	const struct placed_buffer *buffer =
		span->size ? buffer_map_at(&sharer->map, span->address) : NULL;

	BUFFERS_IN(next, &sharer->map,
		   ((struct range){ span->address, span->address + span->size }))
		if (next != buffer && sharer->is_scratch[next->index])
			span->size = next->range.start - span->address;
	if (!buffer || !sharer->is_scratch[buffer->index])
		return NULL;
	span->size = MIN(span->size, buffer->range.end - span->address);
	span->address += distance_of(sharer, buffer->index);
	return &sharer->buffers[buffer->index];
}

/* A job is no longer the first in pages that another buffer had earlier in its entry. */
static void move_facts(const struct sharer *sharer, struct job_facts *facts, struct range earlier)
{
	move_span(sharer, &facts->overwrites);
	const struct scratch *own = move_span(sharer, &facts->writes_first);
	struct ranges taken = { 0 };

	if (!own)
		return;
	ARRAY_FOR_EACH(other, sharer->placed)
		if (*other != own &&
		    ranges_touch(&(*other)->life, earlier.start, earlier.end - earlier.start))
			ranges_add(&taken, sharer->base + (*other)->offset, size_of(*other));
	struct range first =
		ranges_first_outside(&taken, facts->writes_first.address,
				     facts->writes_first.address + facts->writes_first.size);

	facts->writes_first = first.start < first.end
				      ? (struct gpu_span){ first.start, first.end - first.start }
				      : (struct gpu_span){ 0 };
	ranges_free(&taken);
}

static void move_all(struct sharer *sharer, footprint_array *footprints)
{
	struct recording *recording = sharer->recording;
	size_t shared = recording->buffers.count;
	struct range earlier = { 0 }; /* These are the numbers of the entry's actions so far. */

	add_buffer(recording, sharer->base, sharer->size, GR_ACCESS_WRITE);
	ARRAY_FOR_EACH(entry, recording->entries) {
		earlier.start = earlier.end;
		ARRAY_FOR_EACH(action, entry->actions) {
			move_action(sharer, action, shared);
			move_facts(sharer, &action->facts, earlier);
			earlier.end++;
		}
	}
	ARRAY_FOR_EACH(footprint, *footprints)
		ARRAY_FOR_EACH(scratch, sharer->placed)
			footprint_move(footprint, (*scratch)->range,
				       distance_of(sharer, (*scratch)->index));
	remove_buffers(recording, sharer->is_scratch);
}

void recording_share_scratch(struct recording *recording, footprint_array *footprints)
{
	size_t count = recording->buffers.count;
	struct sharer sharer = { recording, buffer_map_of_movable(recording),
				 .is_scratch = xcalloc(count + 1, sizeof(bool)),
				 .buffers = xcalloc(count, sizeof(struct scratch)),
				 .base = spare_address(recording, 0) };

	if (recording->scratch.count) {
		find_lives(&sharer, footprints);
		if (plan(&sharer))
			move_all(&sharer, footprints);
	}
	recording->scratch.count = 0;
	for (size_t i = 0; i < count; i++)
		ranges_free(&sharer.buffers[i].life);
	ARRAY_FREE(sharer.map.sorted);
	ARRAY_FREE(sharer.placed);
	free(sharer.is_scratch);
	free(sharer.buffers);
}
