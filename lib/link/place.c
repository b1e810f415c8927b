/* Finds addresses for the memory of a recording that is being merged. */
#include "gpu/chain.h"
#include "link/merge.h"

/* Moving by a multiple of this keeps the alignment that drivers give to shader code. */
enum {
	MOVE_ALIGNMENT = 1 << 24
};

static uint64_t end_of_memory(const struct recording *recording)
{
	uint64_t end = 0;

	ARRAY_FOR_EACH(mapping, recording->mappings)
		end = MAX(end, mapping->address + mapping->size);
	return end;
}

static bool place_above(struct merger *merger)
{
	const struct recording *from = merger->from;
	uint64_t lowest = from->mappings.count ? from->mappings.items[0].address : 0;

	merger->distance =
		(end_of_memory(merger->into) / MOVE_ALIGNMENT + 1 - lowest / MOVE_ALIGNMENT) *
		MOVE_ALIGNMENT;
	/* A compiler whose driver stays below 4 GiB may count on it. */
	return end_of_memory(from) > UINT32_MAX ||
	       end_of_memory(from) + merger->distance <= UINT32_MAX ||
	       diag_fail(merger->diag,
			 "there is no room for them below 4 GiB; link fewer inputs together");
}

/* Memory that is contiguous must stay so, and a null pointer must stay unmapped. */
static bool fits(const struct merger *merger, const struct ranges *moving, struct ranges *taken)
{
	ARRAY_FOR_EACH(range, moving->list) {
		uint64_t start = merger_move(merger, range->start),
			 size = range->end - range->start;

		if (start < MOVE_ALIGNMENT || !same_high_half(range->start, range->end - 1) ||
		    !same_high_half(start, start + size - 1) || ranges_touch(taken, start, size))
			return false;
	}
	return true;
}

/* Only the low half of each address changes. What passes the bottom comes in at the top. */
static bool place_within_high_half(struct merger *merger)
{
	struct ranges taken = { 0 }, moving = { 0 };
	bool found = false;

	ARRAY_FOR_EACH(mapping, merger->into->mappings)
		ranges_add(&taken, mapping->address, mapping->size);
	ARRAY_FOR_EACH(mapping, merger->from->mappings)
		RANGES_FOR_EACH(part, ranges_first_outside, &merger->shared, mapping->address,
				mapping->address + mapping->size)
			ranges_add_range(&moving, part);
	ranges_merge(&moving);
	merger->kept_bits = ~(uint64_t)UINT32_MAX;
	for (uint64_t drop = 0; !found && drop <= UINT32_MAX; drop += MOVE_ALIGNMENT) {
		merger->distance = -drop;
		found = fits(merger, &moving, &taken);
	}
	ranges_free(&taken);
	ranges_free(&moving);
	return found || diag_fail(merger->diag, "there is no room for them in the 4 GiB that they "
						"lie in; link fewer inputs together");
}

bool find_room(struct merger *merger)
{
	return (merger->into->sku->decoder->splits_pointers ? place_within_high_half(merger)
							    : place_above(merger)) ||
	       diag_at(merger->diag, "mappings");
}
