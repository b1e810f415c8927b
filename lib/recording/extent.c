#include "recording/extent.h"

enum {
	SMALLEST_SHARED = 4096,
	/* Smaller neighbours are copied into one extent, which the passes then see as a whole. */
	SMALLEST_APART = 64 << 10
};

static struct extent copy_of(const struct extent *extent)
{
	byte_array bytes = { 0 };

	bytes_append(&bytes, extent->bytes, extent->size);
	return (struct extent){ extent->address, extent->size, bytes.items, store_new(bytes) };
}

static bool is_alone_in_store(const struct extent *extent)
{
	return store_is_private(extent->store) && extent->store->bytes.count == extent->size;
}

static void unshare_bytes(struct extent *extent)
{
	struct store *shared = extent->store;

	*extent = copy_of(extent);
	store_release(shared);
}

static void grow(struct extent *extent, const struct extent *more)
{
	if (!is_alone_in_store(extent))
		unshare_bytes(extent);
	bytes_append(&extent->store->bytes, more->bytes, more->size);
	extent->bytes = extent->store->bytes.items;
	extent->size += more->size;
}

/* Tells whether joining the two would copy only a little that could be shared. */
static bool is_cheap_to_join(const struct extent *last, const struct extent *more)
{
	return (last->size < SMALLEST_APART || is_alone_in_store(last)) &&
	       (more->size < SMALLEST_APART || !more->store);
}

void extents_append(extent_array *extents, struct extent more)
{
	struct extent *last = extents->count ? &extents->items[extents->count - 1] : NULL;
	bool follows = last && extent_leads_to(last, more.address);

	if (!more.size)
		return;
	if (follows && more.store && more.store == last->store &&
	    last->bytes + last->size == more.bytes) {
		last->size += more.size;
	} else if (follows && is_cheap_to_join(last, &more)) {
		grow(last, &more);
	} else if (more.store && more.size >= SMALLEST_SHARED) {
		store_hold(more.store);
		ARRAY_PUSH(*extents, more);
	} else {
		ARRAY_PUSH(*extents, copy_of(&more));
	}
}

void extents_free(extent_array *extents)
{
	ARRAY_FOR_EACH(extent, *extents)
		store_release(extent->store);
	ARRAY_FREE(*extents);
}

struct extent extent_part(const struct extent *extent, uint64_t address, uint64_t size)
{
	return (struct extent){ address, size, extent->bytes + (address - extent->address),
				extent->store };
}

uint8_t *extent_edit(struct extent *extent, uint64_t address)
{
	if (!store_is_private(extent->store))
		unshare_bytes(extent);
	return (uint8_t *)extent->bytes + (address - extent->address);
}
