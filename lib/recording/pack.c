/* zlib streams for uploads. libgr inflates in place, so every window size costs it the same. */
#include <zlib.h>

#include "cli/bytes.h"
#include "recording/sections.h"

enum {
	DEFAULT_MEMORY_LEVEL = 8,
	/* zlib ends a block when its buffer fills, so the memory level also sets the blocks' size.
	 */
	SMALLEST_USEFUL_MEMORY_LEVEL = 3,
	/* Above this size the search takes long and gains next to nothing. */
	LARGEST_SEARCHED = 4 << 20,
	FIRST_ROOM = 1 << 16
};

static byte_array deflate_with(const uint8_t *bytes, size_t size, int level, int memory_level,
			       int strategy)
{
	z_stream stream = { .next_in = (uint8_t *)bytes, .avail_in = (uInt)size };
	byte_array out = { 0 };

	if (deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS, memory_level, strategy) != Z_OK)
		out_of_memory();
	for (int status = Z_OK; status == Z_OK;) {
		stream.avail_out = (uInt)(size / 2 + GR_PAGE_SIZE);
		stream.next_out = bytes_extend(&out, stream.avail_out);
		status = deflate(&stream, Z_FINISH);
		out.count -= stream.avail_out;
	}
	deflateEnd(&stream);
	return out;
}

static void try_other_settings(const uint8_t *bytes, size_t size, byte_array *best)
{
	static const int strategies[] = { Z_DEFAULT_STRATEGY, Z_FILTERED };

	for (int memory_level = SMALLEST_USEFUL_MEMORY_LEVEL; memory_level <= MAX_MEM_LEVEL;
	     memory_level++) {
		for (size_t i = 0; i < COUNT_OF(strategies); i++) {
			byte_array other = deflate_with(bytes, size, Z_BEST_COMPRESSION,
							memory_level, strategies[i]);
			bool better = other.count < best->count;

			free(better ? best->items : other.items);
			if (better)
				*best = other;
		}
	}
}

void pack_append(byte_array *out, const uint8_t *bytes, size_t size, enum gr_packing packing)
{
	if (packing == GR_PACKING_NONE) {
		bytes_append(out, bytes, size);
		return;
	}
	byte_array best = deflate_with(bytes, size, Z_DEFAULT_COMPRESSION, DEFAULT_MEMORY_LEVEL,
				       Z_DEFAULT_STRATEGY);

	if (packing == GR_PACKING_BEST_ZLIB && size <= LARGEST_SEARCHED)
		try_other_settings(bytes, size, &best);
	bytes_append(out, best.items, best.count);
	ARRAY_FREE(best);
}

/* Memory is taken as the bytes come, since the size is only what the file claims. */
static bool inflate_exactly(const uint8_t *packed, size_t packed_size, uint64_t size,
			    byte_array *out)
{
	z_stream stream = { .next_in = (uint8_t *)packed, .avail_in = (uInt)packed_size };
	int status = inflateInit(&stream);

	while (status == Z_OK) {
		out->capacity = MIN(size, MAX(2 * out->count, FIRST_ROOM));
		out->items = xreallocarray(out->items, out->capacity, 1);
		stream.next_out = out->items + out->count;
		stream.avail_out = (uInt)(out->capacity - out->count);
		status = inflate(&stream, Z_NO_FLUSH);
		out->count = stream.total_out;
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END && out->count == size;
}

bool unpack(const uint8_t *packed, size_t packed_size, enum gr_packing packing, uint64_t size,
	    byte_array *out)
{
	*out = (byte_array){ 0 };
	if (packing == GR_PACKING_NONE) {
		bytes_append(out, packed, packed_size);
		return packed_size == size;
	}
	return inflate_exactly(packed, packed_size, size, out);
}
