#include "link/passes/pools.h"

#include "analysis/flow.h"
#include "base/bytes.h"

/* Adds what a clone would miss: changes by jobs and copies, and those of an earlier entry. */
static void add_changeable(const struct recording *recording, footprint_array *footprints,
			   struct ranges *rewritten, struct ranges *changeable)
{
	struct entry_flow *flows = flows_find(recording, footprints);
	struct ranges written = { 0 };

	ranges_add_all(&written, rewritten);
	ARRAY_FOR_EACH(footprint, *footprints) {
		ranges_add_all(changeable, touched_at_most(&footprint->writes));
		ranges_add_all(&written, &footprint->status);
	}
	ARRAY_FOR_EACH(entry, recording->entries) {
		ranges_add_common(changeable, &flows[entry - recording->entries.items].inherited,
				  &written);
		ARRAY_FOR_EACH(action, entry->actions) {
			if (action->opcode == GR_OP_COPY) {
				ranges_add(changeable, action->address, action->size);
				ranges_add(changeable, action->source, action->size);
			}
		}
	}
	ranges_free(&written);
	flows_free(flows, recording->entries.count);
}

void pools_find(struct pools *pools, const struct recording *recording, footprint_array *footprints)
{
	struct ranges rewritten = ranges_repeatedly_written(recording), changeable = { 0 };

	/* The spare flag is for the buffer that the clones go in. */
	*pools = (struct pools){ recording, buffer_map_of_movable(recording),
				 .is_pool = xcalloc(recording->buffers.count + 1, sizeof(bool)),
				 .all = xcalloc(recording->buffers.count, sizeof(struct pool)) };
	ARRAY_FOR_EACH(buffer, pools->map.sorted)
		pools->is_pool[buffer->index] =
			!(recording->buffers.items[buffer->index].access & GR_ACCESS_EXECUTE) &&
			ranges_touch(&rewritten, buffer->range.start,
				     buffer->range.end - buffer->range.start);
	add_changeable(recording, footprints, &rewritten, &changeable);
	buffer_map_clear(&pools->map, &changeable, pools->is_pool);
	ranges_free(&rewritten);
	ranges_free(&changeable);
}

void pools_restart(struct pools *pools)
{
	ARRAY_FOR_EACH(buffer, pools->map.sorted) {
		ARRAY_FREE(pools->all[buffer->index].pointers);
		pools->all[buffer->index] = (struct pool){ 0 };
	}
	byteset_free(&pools->statuses);
	pools->has_pinned = false;
}

void pools_pin(struct pools *pools, size_t buffer)
{
	pools->has_pinned |= pools->is_pool[buffer];
	pools->is_pool[buffer] = false;
}

const struct placed_buffer *pool_at(const struct pools *pools, uint64_t address)
{
	const struct placed_buffer *buffer = buffer_map_at(&pools->map, address);

	return buffer && pools->is_pool[buffer->index] ? buffer : NULL;
}

/* What is left of a pointer that is half overwritten can be neither moved nor left. */
static void overwrite(struct pools *pools, size_t buffer, struct range range)
{
	size_t size = pools->recording->sku->interface->pointer_size, kept = 0;
	struct pool *pool = &pools->all[buffer];

	pool->written += range.end - range.start;
	pools->steps += pool->pointers.count;
	ARRAY_FOR_EACH(pointer, pool->pointers) {
		if (pointer->place + size <= range.start || pointer->place >= range.end)
			pool->pointers.items[kept++] = *pointer;
		else if (pointer->place < range.start || pointer->place + size > range.end)
			pools_pin(pools, buffer);
	}
	pool->pointers.count = kept;
}

void pools_apply(struct pools *pools, const struct action *action)
{
	size_t size = pools->recording->sku->interface->pointer_size;
	struct ranges written = { 0 };

	ranges_add_written(&written, action);
	ranges_merge(&written);
	byteset_remove_all(&pools->statuses, &written);
	ARRAY_FOR_EACH(range, written.list)
		BUFFERS_IN(buffer, &pools->map, *range)
			if (pools->is_pool[buffer->index])
				overwrite(pools, buffer->index,
					  (struct range){ MAX(range->start, buffer->range.start),
							  MIN(range->end, buffer->range.end) });
	ARRAY_FOR_EACH(relocation, action->relocations) {
		const struct placed_buffer *holder = pool_at(pools, relocation->place);

		if (holder && holder->range.end - relocation->place >= size) {
			ARRAY_PUSH(pools->all[holder->index].pointers, *relocation);
			continue;
		}
		pools_pin(pools, relocation->buffer);
		if (holder)
			pools_pin(pools, holder->index);
	}
	ranges_free(&written);
}

void pools_free(struct pools *pools)
{
	pools_restart(pools);
	ARRAY_FREE(pools->map.sorted);
	free(pools->is_pool);
	free(pools->all);
}
