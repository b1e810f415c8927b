/* zlib streams for uploads. libgr inflates in place, so every window size costs it the same. */
#include <zlib.h>

#include "base/bytes.h"
#include "base/progress.h"
#include "recording/elf/sections.h"

enum {
	DEFAULT_MEMORY_LEVEL = 8,
	/* zlib ends a block when its buffer fills, so this also sets the blocks' size. */
	SMALLEST_USEFUL_MEMORY_LEVEL = 3,
	/* Above this size the search takes long and gains next to nothing. */
	LARGEST_SEARCHED = 4 << 20,
	PIECE = 1 << 16 /* of zlib's output, between two reports of progress */
};

struct setting {
	int level, memory_level, strategy;
};

/* It is one of `tries` that share the progress through these bytes. */
static byte_array deflate_with(const uint8_t *bytes, size_t size, struct setting setting,
			       size_t tries)
{
	z_stream stream = { .next_in = (uint8_t *)bytes, .avail_in = (uInt)size };
	byte_array out = { 0 };

	if (deflateInit2(&stream, setting.level, Z_DEFLATED, MAX_WBITS, setting.memory_level,
			 setting.strategy) != Z_OK)
		out_of_memory();
	for (int status = Z_OK; status == Z_OK;) {
		uLong taken = stream.total_in;

		stream.avail_out = (uInt)MIN(size + GR_PAGE_SIZE, PIECE);
		stream.next_out = bytes_extend(&out, stream.avail_out);
		status = deflate(&stream, Z_FINISH);
		out.count -= stream.avail_out;
		progress_advance((stream.total_in - taken) / tries);
	}
	deflateEnd(&stream);
	return out;
}

static byte_array deflate_best(const uint8_t *bytes, size_t size, bool search)
{
	static const int strategies[] = { Z_DEFAULT_STRATEGY, Z_FILTERED };
	static const struct setting usual = { Z_DEFAULT_COMPRESSION, DEFAULT_MEMORY_LEVEL,
					      Z_DEFAULT_STRATEGY };
	size_t memory_levels = MAX_MEM_LEVEL - SMALLEST_USEFUL_MEMORY_LEVEL + 1;
	size_t others = search ? memory_levels * COUNT_OF(strategies) : 0;
	byte_array best = deflate_with(bytes, size, usual, 1 + others);

	for (size_t i = 0; i < others; i++) {
		struct setting setting = { Z_BEST_COMPRESSION,
					   SMALLEST_USEFUL_MEMORY_LEVEL +
						   (int)(i / COUNT_OF(strategies)),
					   strategies[i % COUNT_OF(strategies)] };
		byte_array other = deflate_with(bytes, size, setting, 1 + others);
		bool better = other.count < best.count;

		free(better ? best.items : other.items);
		if (better)
			best = other;
	}
	return best;
}

void pack_append(byte_array *out, const uint8_t *bytes, size_t size, enum gr_packing packing)
{
	byte_array best = deflate_best(bytes, size,
				       packing == GR_PACKING_BEST_ZLIB && size <= LARGEST_SEARCHED);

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
		uLong taken = stream.total_in;

		stream.avail_out = (uInt)MIN(size - out->count, PIECE);
		out->items =
			array_reserve(out->items, &out->capacity, out->count + stream.avail_out, 1);
		stream.next_out = out->items + out->count;
		status = inflate(&stream, Z_NO_FLUSH);
		out->count = stream.total_out;
		progress_advance(stream.total_in - taken);
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END && out->count == size;
}

const uint8_t *unpack(const uint8_t *packed, size_t packed_size, enum gr_packing packing,
		      uint64_t size, byte_array *room)
{
	*room = (byte_array){ 0 };
	if (packing == GR_PACKING_NONE) {
		progress_advance(packed_size);
		return packed_size == size ? packed : NULL;
	}
	return inflate_exactly(packed, packed_size, size, room) ? room->items : NULL;
}
