/*
 * The bytes of uploads. Weights are most of a recording, so extents share them, with each other and
 * with the file that they came from. Two extents that do so may be neighbours; a file has them as
 * one.
 */
#ifndef RECORDING_EXTENT_H
#define RECORDING_EXTENT_H

#include "base/ranges.h"
#include "base/store.h"

struct extent {
	uint64_t address, size;
	const uint8_t *bytes;
	struct store *store; /* It has the bytes. If it is NULL, the extent only points at them. */
};

typedef ARRAY(struct extent) extent_array;

/* Adds bytes above those that the list has. It shares them if they have a store, and are many. */
void extents_append(extent_array *extents, struct extent more);
void extents_free(extent_array *extents);

/* Gives the part that starts at an address. It is valid for as long as the whole is. */
struct extent extent_part(const struct extent *extent, uint64_t address, uint64_t size);
/* Gives the bytes from an address on, to be changed. They may first have to move. */
uint8_t *extent_edit(struct extent *extent, uint64_t address);

static inline struct range extent_range(const struct extent *extent)
{
	return (struct range){ extent->address, extent->address + extent->size };
}

static inline bool extent_leads_to(const struct extent *extent, uint64_t address)
{
	return extent->address + extent->size == address;
}

#endif
