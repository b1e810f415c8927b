/*
 * Drivers reuse the memory of descriptors from job to job, so an entry has to upload them between
 * its jobs. This gives each job a clone of what it reads from such pools, in a buffer that `init`
 * uploads once. All that is left for each run is to zero the jobs' statuses.
 */
#include "analysis/walk.h"
#include "base/bytes.h"
#include "link/passes/pass.h"
#include "link/passes/pools.h"
#include "recording/operands.h"

enum {
	/* No descriptor needs more. A clone of a page or more may be an image, and keeps its page.
	 */
	DESCRIPTOR_ALIGNMENT = 256,
	/* Clones may take this many times what is written to a pool, and so much more for each job.
	 */
	GROWTH = 4,
	JOB_ALLOWANCE = 2 * GR_PAGE_SIZE,
	LARGEST_BUFFER = 1 << 28
};

struct clone {
	size_t job, pool;
	struct range hull;
	uint64_t distance;
};

struct cloner {
	struct pools pools;
	footprint_array *footprints;
	uint64_t base; /* The new buffer starts here. */
	byte_array bytes;
	ARRAY(struct relocation) pointers; /* Their places are new, and all else is as it was. */
	ARRAY(size_t) pointer_clones;      /* Each leads into this clone, or is SIZE_MAX. */
	ARRAY(struct clone) clones;        /* They are in the order of the jobs. */
};

/* Searches one job's clones, which start at `first`. It returns SIZE_MAX if the pool has none. */
static size_t find_clone(const struct cloner *cloner, size_t first, size_t pool)
{
	for (size_t i = first; i < cloner->clones.count &&
			       cloner->clones.items[i].job == cloner->clones.items[first].job;
	     i++)
		if (cloner->clones.items[i].pool == pool)
			return i;
	return SIZE_MAX;
}

static void cover(struct cloner *cloner, size_t job, size_t first, size_t pool, struct range range)
{
	size_t index = find_clone(cloner, first, pool);

	cloner->pools.steps += cloner->clones.count - first;
	if (index == SIZE_MAX) {
		ARRAY_PUSH(cloner->clones, (struct clone){ job, pool, range, 0 });
		return;
	}
	struct range *hull = &cloner->clones.items[index].hull;

	*hull = (struct range){ MIN(hull->start, range.start), MAX(hull->end, range.end) };
}

/* A pointer that nothing follows must still lead into the clone, since a chip may look ahead. */
static void cover_target(struct cloner *cloner, size_t job, size_t first,
			 const struct relocation *pointer)
{
	const struct region *buffer = &cloner->pools.recording->buffers.items[pointer->buffer];
	uint64_t target = buffer->address + pointer->addend;

	if (pointer->addend > buffer->size)
		pools_pin(&cloner->pools, pointer->buffer);
	if (cloner->pools.is_pool[pointer->buffer])
		cover(cloner, job, first, pointer->buffer, (struct range){ target, target + 1 });
}

/* Returns the bytes of pools that a job reads, with the whole of each pointer among them. */
static struct ranges find_read(struct cloner *cloner, const struct walk *walk, size_t first)
{
	struct footprint *footprint = &cloner->footprints->items[walk->job_number];
	struct ranges all = { 0 }, read = { 0 };
	struct pools *pools = &cloner->pools;
	size_t size = walk->recording->sku->interface->pointer_size;

	ranges_add_all(&all, &footprint->control);
	ranges_add_all(&all, touched_at_most(&footprint->reads));
	ranges_merge(&all);
	ARRAY_FOR_EACH(range, all.list) {
		BUFFERS_IN(buffer, &pools->map, *range) {
			struct range part = { MAX(range->start, buffer->range.start),
					      MIN(range->end, buffer->range.end) };

			if (!pools->is_pool[buffer->index])
				continue;
			if (walk->action->opcode != GR_OP_RUN_JOB ||
			    byteset_touches(&pools->statuses, part))
				pools_pin(pools, buffer->index);
			ranges_add_range(&read, part);
			cover(cloner, walk->job_number, first, buffer->index, part);
		}
	}
	for (size_t i = first, end = cloner->clones.count; i < end; i++) {
		size_t pool = cloner->clones.items[i].pool;

		pools->steps += pools->all[pool].pointers.count;
		ARRAY_FOR_EACH(pointer, pools->all[pool].pointers) {
			if (!ranges_touch(&all, pointer->place, size))
				continue;
			ranges_add(&read, pointer->place, size);
			cover(cloner, walk->job_number, first, pool,
			      (struct range){ pointer->place, pointer->place + size });
			cover_target(cloner, walk->job_number, first, pointer);
		}
	}
	ranges_free(&all);
	return read;
}

static void make_clone(struct cloner *cloner, const struct walk *walk, struct clone *clone,
		       struct ranges *read)
{
	struct pool *pool = &cloner->pools.all[clone->pool];
	uint64_t size = clone->hull.end - clone->hull.start;
	uint64_t alignment = size < GR_PAGE_SIZE ? DESCRIPTOR_ALIGNMENT : GR_PAGE_SIZE;

	pool->cloned += size - MIN(size, JOB_ALLOWANCE);
	if (pool->cloned > GROWTH * pool->written ||
	    cloner->bytes.count + size > LARGEST_BUFFER / 2 ||
	    !same_high_half(clone->hull.start, cloner->base + LARGEST_BUFFER)) {
		pools_pin(&cloner->pools, clone->pool);
		return;
	}
	bytes_extend(&cloner->bytes, (clone->hull.start - cloner->bytes.count) % alignment);
	clone->distance = cloner->base + cloner->bytes.count - clone->hull.start;
	uint8_t *bytes = bytes_extend(&cloner->bytes, size);

	cloner->pools.steps += size / sizeof(uint64_t);
	RANGES_FOR_EACH(part, ranges_first_inside, read, clone->hull.start, clone->hull.end)
		snapshot_read(&walk->snapshot, part.start, bytes + (part.start - clone->hull.start),
			      part.end - part.start);
}

static void clone_pointers(struct cloner *cloner, size_t first, const struct clone *clone,
			   struct ranges *read)
{
	ARRAY_FOR_EACH(pointer, cloner->pools.all[clone->pool].pointers) {
		struct relocation moved = *pointer;

		if (!ranges_cover(read, pointer->place,
				  cloner->pools.recording->sku->interface->pointer_size))
			continue;
		moved.place += clone->distance;
		ARRAY_PUSH(cloner->pointers, moved);
		ARRAY_PUSH(cloner->pointer_clones, find_clone(cloner, first, pointer->buffer));
		/* Its neighbours have been taken whole, and so it too, though the job does not read
		 * it. */
		if (cloner->pools.is_pool[pointer->buffer] &&
		    find_clone(cloner, first, pointer->buffer) == SIZE_MAX)
			pools_pin(&cloner->pools, pointer->buffer);
	}
}

/* Code may hold addresses of its own, and a status that is not zero could not be filled in. */
static void pin_unclonable(struct pools *pools, const struct walk *walk)
{
	ARRAY_FOR_EACH(job, walk->chain.jobs) {
		const struct placed_buffer *code = pool_at(pools, job->shader),
					   *header = pool_at(pools, job->address);

		if (code)
			pools_pin(pools, code->index);
		if (header && !snapshot_is_zero(&walk->snapshot, job->address, job->status_size))
			pools_pin(pools, header->index);
	}
	ARRAY_FOR_EACH(relocation, walk->action->relocations)
		if (walk->action->opcode != GR_OP_RUN_JOB)
			pools_pin(pools, relocation->buffer);
}

static void clone_job(struct cloner *cloner, const struct walk *walk)
{
	size_t first = cloner->clones.count;

	pin_unclonable(&cloner->pools, walk);
	struct ranges read = find_read(cloner, walk, first);

	ARRAY_FOR_EACH(relocation, walk->action->relocations)
		cover_target(cloner, walk->job_number, first, relocation);
	for (size_t i = first; i < cloner->clones.count; i++)
		make_clone(cloner, walk, &cloner->clones.items[i], &read);
	for (size_t i = first; i < cloner->clones.count; i++)
		clone_pointers(cloner, first, &cloner->clones.items[i], &read);
	byteset_add_all(&cloner->pools.statuses,
			&cloner->footprints->items[walk->job_number].status);
	ranges_free(&read);
}

/* A buffer that is pinned may point into others, so the work starts again until none is. */
static bool clone_all(struct cloner *cloner)
{
	struct pools *pools = &cloner->pools;
	struct walk walk;
	bool is_whole;

	do {
		pools_restart(pools);
		cloner->bytes.count = cloner->pointers.count = cloner->pointer_clones.count =
			cloner->clones.count = 0;
		walk_start(&walk, pools->recording);
		while ((is_whole = pools->steps + walk.steps <= walk.most_steps) &&
		       walk_next(&walk)) {
			if (action_is_job(walk.action))
				clone_job(cloner, &walk);
			else
				pools_apply(pools, walk.action);
		}
		pools->steps += walk.steps + walk.actions_seen;
		walk_free(&walk);
	} while (is_whole && pools->has_pinned);
	return is_whole && cloner->clones.count;
}

static void keep_outside(struct rewrite *rewrite, struct action *action, struct ranges *pools)
{
	struct action kept = upload_like(action);

	if (action->opcode == GR_OP_FILL) {
		rewrite->delay_ns += action->delay_ns;
		RANGES_FOR_EACH(part, ranges_first_outside, pools, action->address,
				action->address + action->size)
			rewrite_keep(rewrite, (struct action){ .opcode = GR_OP_FILL,
							       .origin = action->origin,
							       .address = part.start,
							       .size = part.end - part.start });
		return;
	}
	bool touches = false;

	ARRAY_FOR_EACH(extent, action->extents)
		touches |= ranges_touch(pools, extent->address, extent->size);
	if (!touches) {
		rewrite_keep(rewrite, *action);
		return;
	}
	upload_sort_relocations(action);
	ARRAY_FOR_EACH(extent, action->extents)
		RANGES_FOR_EACH(part, ranges_first_outside, pools, extent->address,
				extent->address + extent->size)
			upload_take(&kept, action, extent, part);
	rewrite_drop(rewrite, action);
	rewrite_keep(rewrite, kept);
}

/* Goes through the jobs in order, with `next` at the first clone that is still to come. */
static void move_job(struct cloner *cloner, struct action *job, size_t number, size_t *next,
		     size_t buffer)
{
	ARRAY_FOR_EACH(relocation, job->relocations)
		if (cloner->pools.is_pool[relocation->buffer])
			job_relocation_follow(
				cloner->pools.recording, job, relocation, buffer,
				cloner->clones.items[find_clone(cloner, *next, relocation->buffer)]
					.distance);
	for (; *next < cloner->clones.count && cloner->clones.items[*next].job == number; ++*next)
		footprint_move(&cloner->footprints->items[number], cloner->clones.items[*next].hull,
			       cloner->clones.items[*next].distance);
}

static void zero_statuses(const struct cloner *cloner, struct rewrite *rewrite,
			  struct footprint *job)
{
	ARRAY_FOR_EACH(action, rewrite->old) {
		if (!action_is_job(action))
			continue;
		RANGES_FOR_EACH(status, ranges_first_inside, &job->status, cloner->base, UINT64_MAX)
			rewrite_keep(rewrite, (struct action){ .opcode = GR_OP_FILL,
							       .origin = action->origin,
							       .address = status.start,
							       .size = status.end - status.start });
		job++;
	}
}

static struct action upload_of_clones(struct cloner *cloner, size_t buffer)
{
	struct action upload = { .opcode = GR_OP_UPLOAD, .packing = GR_PACKING_ZLIB };

	for (size_t i = 0; i < cloner->pointers.count; i++) {
		struct relocation *pointer = &cloner->pointers.items[i];
		size_t clone = cloner->pointer_clones.items[i];

		if (clone != SIZE_MAX)
			relocation_follow(cloner->pools.recording, pointer,
					  cloner->bytes.items + (pointer->place - cloner->base),
					  buffer, cloner->clones.items[clone].distance);
		ARRAY_PUSH(upload.relocations, *pointer);
	}
	upload_append(&upload, cloner->base, cloner->bytes.items, cloner->bytes.count);
	upload_sort_relocations(&upload);
	return upload;
}

static void use_clones(struct cloner *cloner, struct recording *recording)
{
	size_t buffer = recording->buffers.count, job = 0, next = 0;
	struct ranges pools = { 0 };

	ARRAY_FOR_EACH(placed, cloner->pools.map.sorted)
		if (cloner->pools.is_pool[placed->index])
			ranges_add_range(&pools, placed->range);
	/* A chip may read a little past the last clone. */
	add_buffer(recording, cloner->base, cloner->bytes.count + DESCRIPTOR_ALIGNMENT,
		   GR_ACCESS_WRITE);
	ARRAY_FOR_EACH(entry, recording->entries) {
		struct rewrite rewrite = rewrite_start(entry);
		size_t first_job = job;

		ARRAY_FOR_EACH(action, rewrite.old)
			if (action_is_job(action))
				move_job(cloner, action, job++, &next, buffer);
		if (entry_is_init(entry))
			rewrite_keep(&rewrite, upload_of_clones(cloner, buffer));
		else
			zero_statuses(cloner, &rewrite, cloner->footprints->items + first_job);
		ARRAY_FOR_EACH(action, rewrite.old)
			keep_outside(&rewrite, action, &pools);
		rewrite_finish(&rewrite);
	}
	remove_buffers(recording, cloner->pools.is_pool);
	ranges_free(&pools);
}

void pass_own_descriptors(const struct pass_context *context)
{
	struct recording *recording = context->recording;
	struct cloner cloner = { .base = spare_address(recording, LARGEST_BUFFER) };

	if (!recording->relocatable || !recording_has_init(recording) || !cloner.base ||
	    !(cloner.footprints = footprints_of(context)))
		return;
	pools_find(&cloner.pools, recording, cloner.footprints);
	if (clone_all(&cloner))
		use_clones(&cloner, recording);
	pools_free(&cloner.pools);
	ARRAY_FREE(cloner.bytes);
	ARRAY_FREE(cloner.pointers);
	ARRAY_FREE(cloner.pointer_clones);
	ARRAY_FREE(cloner.clones);
}
