/*
 * A Mali job indexes its stacks and workgroup memory by the number of the core, so a GPU with more
 * cores would overrun them. This moves such memory into buffers of its own, with free addresses
 * after each, which libgr makes as large as the GPU needs.
 */
#include "analysis/buffer_map.h"
#include "analysis/walk.h"
#include "base/bytes.h"
#include "base/keymap.h"
#include "link/passes/pass.h"

enum {
	/* The other passes need addresses below 4 GiB too. */
	MOST_ROOM = 1 << 29,
	MOST_AREAS = 64
};

/* An upload puts a pointer at some place. */
struct source {
	struct action *upload;
	struct relocation *relocation;
	size_t area; /* This counts from 1, and is 0 unless the pointer leads to scratch memory. */
};

struct area {
	uint64_t bytes;      /* Each core takes so many. */
	uint64_t old_target; /* The job that used it last had this address for it. */
	size_t last_job;     /* This counts from 1. */
	bool holds_stacks;
};

struct mover {
	struct recording *recording;
	struct keymap latest; /* By a pointer's place, this has its last source. */
	ARRAY(struct source) moved;
	ARRAY(struct area) areas;
};

/* Submissions never overlap, so they share areas. The jobs within one share only what they did. */
static size_t choose_area(struct mover *mover, size_t job, const struct gpu_pointer *pointer)
{
	struct area *chosen = NULL;

	ARRAY_FOR_EACH(area, mover->areas)
		if (area->holds_stacks == !!pointer->thread_bytes &&
		    (area->last_job == job ? area->old_target == pointer->target : !chosen))
			chosen = area;
	if (chosen)
		return (size_t)(chosen - mover->areas.items) + 1;
	ARRAY_PUSH(mover->areas, (struct area){ .holds_stacks = pointer->thread_bytes });
	return mover->areas.count;
}

static bool plan_pointer(struct mover *mover, size_t job, const struct gpu_pointer *pointer)
{
	const struct gpu_sku *sku = mover->recording->sku;
	struct source *source = keymap_find(&mover->latest, pointer->place);
	const uint8_t *bytes =
		source ? upload_pointer_at(mover->recording, source->upload, pointer->place) : NULL;

	if (!bytes ||
	    load_le(bytes, sku->interface->pointer_size) >> pointer->shift != pointer->target)
		return false;
	if (!source->area) {
		source->area = choose_area(mover, job, pointer);
		ARRAY_PUSH(mover->moved, *source);
	}
	struct area *area = &mover->areas.items[source->area - 1];

	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the area exists. */
	if (area->last_job == job && area->old_target != pointer->target)
		return false;
	area->last_job = job;
	area->old_target = pointer->target;
	area->bytes = MAX(area->bytes,
			  pointer->core_bytes + pointer->thread_bytes * sku->threads_per_core);
	return mover->areas.count <= MOST_AREAS && area->bytes <= MOST_ROOM;
}

static bool plan_chain(struct mover *mover, struct walk *walk)
{
	bool ok = walk->decoded && !walk->chain.is_steered;

	ARRAY_FOR_EACH(job, walk->chain.jobs)
		ok = ok && !(job->shader && walk_shader(walk, job)->measured.asks_for_core);
	ARRAY_FOR_EACH(pointer, walk->chain.pointers)
		if (pointer->thread_bytes || pointer->core_bytes)
			ok = ok && mover->recording->relocatable &&
			     plan_pointer(mover, walk->job_number + 1, pointer);
	return ok;
}

static bool plan(struct mover *mover)
{
	struct walk walk;
	bool ok = true;

	for (walk_start(&walk, mover->recording); ok && walk_next(&walk);) {
		if (walk.action->opcode == GR_OP_UPLOAD)
			ARRAY_FOR_EACH(relocation, walk.action->relocations)
				*(struct source *)keymap_get(&mover->latest, relocation->place,
							     sizeof(struct source)) =
					(struct source){ walk.action, relocation, 0 };
		ok = !walk.job_length || plan_chain(mover, &walk);
	}
	walk_free(&walk);
	return ok;
}

/* Returns how many cores there are addresses for, or 0. No area may cross a multiple of 4 GiB. */
static uint64_t count_cores(const struct mover *mover)
{
	const struct recording *recording = mover->recording;
	uint64_t bytes = 0, gaps = 2 * mover->areas.count * GR_PAGE_SIZE;

	ARRAY_FOR_EACH(area, mover->areas)
		bytes += area->bytes;
	if (!bytes)
		return GR_MAX_CORES;
	uint64_t cores = MIN(GR_MAX_CORES, MOST_ROOM / bytes),
		 start = spare_address(recording, bytes * cores + gaps);

	return cores >= gpu_core_range(recording->cores) && start &&
			       same_high_half(start, start + bytes * cores + gaps)
		       ? cores
		       : 0;
}

static bool is_fill_within(const struct action *action, const struct region *buffer)
{
	return action->opcode == GR_OP_FILL &&
	       range_within(action->address - buffer->address, action->size, buffer->size);
}

static void forget_span(struct gpu_span *span, struct ranges *gone)
{
	if (ranges_touch(gone, span->address, span->size))
		*span = (struct gpu_span){ 0 };
}

/* A buffer stays if anything but its own fills still uses it. */
static void keep_used(const struct recording *recording, bool *is_left, struct ranges *left)
{
	struct buffer_map map = buffer_map_of_movable(recording);
	bool *is_movable = xcalloc(recording->buffers.count, sizeof(bool));

	ARRAY_FOR_EACH(buffer, map.sorted)
		is_movable[buffer->index] = true;
	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			const struct placed_buffer *own = buffer_map_at(&map, action->address);
			struct ranges used = { 0 };

			ARRAY_FOR_EACH(relocation, action->relocations)
				is_movable[relocation->buffer] = false;
			if (!own || !is_fill_within(action, &recording->buffers.items[own->index]))
				ranges_add_written(&used, action);
			if (action->opcode == GR_OP_COPY)
				ranges_add(&used, action->source, action->size);
			buffer_map_clear(&map, &used, is_movable);
			ranges_free(&used);
		}
	}
	for (size_t i = 0; i < recording->buffers.count; i++) {
		is_left[i] &= is_movable[i];
		if (is_left[i])
			ranges_add(left, recording->buffers.items[i].address,
				   recording->buffers.items[i].size);
	}
	free(is_movable);
	ARRAY_FREE(map.sorted);
}

static void leave_old_buffers(struct recording *recording, bool *is_left, struct ranges *old)
{
	struct ranges left = { 0 };

	keep_used(recording, is_left, &left);
	ARRAY_FOR_EACH(entry, recording->entries) {
		struct rewrite rewrite = rewrite_start(entry);

		ARRAY_FOR_EACH(action, rewrite.old) {
			forget_span(&action->facts.overwrites, old);
			forget_span(&action->facts.writes_first, old);
			if (action->opcode == GR_OP_FILL &&
			    ranges_touch(&left, action->address, action->size))
				rewrite_drop(&rewrite, action);
			else
				rewrite_keep(&rewrite, *action);
		}
		rewrite_finish(&rewrite);
	}
	remove_buffers(recording, is_left);
	ranges_free(&left);
}

static void move(struct mover *mover)
{
	struct recording *recording = mover->recording;
	size_t first = recording->buffers.count;
	bool *is_left = xcalloc(first + mover->areas.count, sizeof(bool));
	struct ranges old = { 0 };

	ARRAY_FOR_EACH(area, mover->areas) {
		uint64_t address = spare_address(recording, 0);

		add_buffer(recording, address, area->bytes * gpu_core_range(recording->cores),
			   GR_ACCESS_WRITE);
		ARRAY_PUSH(recording->per_core, (struct per_core_memory){ address, area->bytes });
	}
	ARRAY_FOR_EACH(source, mover->moved) {
		struct relocation *pointer = source->relocation;
		const struct region *buffer = &recording->buffers.items[pointer->buffer];

		is_left[pointer->buffer] = true;
		ranges_add(&old, buffer->address, buffer->size);
		relocation_follow(recording, pointer,
				  upload_edit_pointer(recording, source->upload, pointer->place),
				  first + source->area - 1,
				  recording->per_core.items[source->area - 1].address -
					  (buffer->address + pointer->addend));
	}
	leave_old_buffers(recording, is_left, &old);
	ranges_free(&old);
	free(is_left);
}

void pass_any_cores(const struct pass_context *context)
{
	struct mover mover = { .recording = context->recording };
	struct recording *recording = context->recording;

	if (recording->most_cores || !recording->sku->cores_register)
		return;
	recording->most_cores = plan(&mover) ? count_cores(&mover) : 0;
	if (recording->most_cores && mover.areas.count)
		move(&mover);
	keymap_free(&mover.latest);
	ARRAY_FREE(mover.moved);
	ARRAY_FREE(mover.areas);
}
