/*
 * Inflating is several times slower than reading a file from the page cache, except for long runs.
 * So a small file is compressed whole, a large one only in its runs and its shaders, which are a
 * small part of it and shrink severalfold, and what each inference uploads not at all.
 */
#include <libdeflate.h>

#include "base/bytes.h"
#include "base/progress.h"
#include "link/passes/pass.h"
#include "recording/elf/sections.h"
#include "recording/regions.h"

/* Trained weights shrink by about 7%, which is not worth inflating them at every start. */
enum {
	SAMPLE_SIZE = 1 << 14,
	BLOCK_SIZE = 1 << 18,
	WORTHWHILE_PERCENT = 85,
	RUNS_PERCENT = 5,
	/* Whatever has such runs shrinks this far with the quickest compressor too. */
	QUICK_RUNS_PERCENT = 25,
	/* In all. The search compresses each byte many times, and gains little on long streams. */
	MOST_SEARCHED = 1 << 20,
	SMALL_FILE = 128 << 10
};

/* Bytes of uploads. */
struct tally {
	uint64_t done, total, searched;
	unsigned percent;    /* What is compressed must shrink to less than this. */
	region_array mapped; /* sorted and disjoint */
};

static size_t packed_size(const uint8_t *bytes, size_t size)
{
	byte_array packed = { 0 };

	pack_append(&packed, bytes, size, GR_PACKING_ZLIB);
	size = packed.count;
	ARRAY_FREE(packed);
	return size;
}

/* zlib is at its slowest on floats that were once bfloat16, as many language models' weights are.
 */
static bool may_have_runs(const uint8_t *bytes, size_t size)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
	uint8_t packed[SAMPLE_SIZE * QUICK_RUNS_PERCENT / 100];

	if (!compressor)
		out_of_memory();
	bool fits = libdeflate_deflate_compress(compressor, bytes, size, packed, sizeof(packed));

	libdeflate_free_compressor(compressor);
	return fits;
}

static bool compresses(const uint8_t *bytes, size_t size, unsigned percent)
{
	return percent && (percent != RUNS_PERCENT || may_have_runs(bytes, size)) &&
	       packed_size(bytes, size) * 100 < size * percent;
}

/* Small extents are compressed together, as they will be in the file. */
static bool is_small_when_packed(const struct recording *recording)
{
	byte_array block = { 0 };
	uint64_t size = 0;

	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			ARRAY_FOR_EACH(extent, action->extents) {
				for (uint64_t at = 0; at < extent->size && size <= SMALL_FILE;
				     at += BLOCK_SIZE) {
					bytes_append(&block, extent->bytes + at,
						     MIN(extent->size - at, BLOCK_SIZE));
					if (block.count >= BLOCK_SIZE) {
						size += packed_size(block.items, block.count);
						block.count = 0;
					}
				}
			}
		}
	}
	if (block.count)
		size += packed_size(block.items, block.count);
	ARRAY_FREE(block);
	return size <= SMALL_FILE;
}

static enum gr_packing packing_for_small_extents(const struct action *upload)
{
	byte_array joined = { 0 };

	if (upload_size(upload) > SAMPLE_SIZE)
		return GR_PACKING_BEST_ZLIB;
	ARRAY_FOR_EACH(extent, upload->extents)
		bytes_append(&joined, extent->bytes, extent->size);
	bool worthwhile = compresses(joined.items, joined.count, WORTHWHILE_PERCENT);

	ARRAY_FREE(joined);
	return worthwhile ? GR_PACKING_BEST_ZLIB : GR_PACKING_NONE;
}

/* A block is judged by its two ends. Small extents gain by each other's company. */
static bool is_worthwhile(const struct tally *tally, const uint8_t *bytes, size_t size)
{
	if (size < SAMPLE_SIZE)
		return tally->percent == WORTHWHILE_PERCENT;
	bool first = compresses(bytes, SAMPLE_SIZE, tally->percent);

	if (first == (tally->percent == WORTHWHILE_PERCENT))
		return first;
	return compresses(bytes + size - SAMPLE_SIZE, SAMPLE_SIZE, tally->percent);
}

static bool is_code(const struct tally *tally, uint64_t address, uint64_t size)
{
	const struct region *first = regions_find(&tally->mapped, address);
	const struct region *last = regions_find(&tally->mapped, address + size - 1);

	return first && last && first->access & last->access & GR_ACCESS_EXECUTE &&
	       !((first->access | last->access) & GR_ACCESS_WRITE);
}

static void choose(struct rewrite *rewrite, struct action *upload, void *context)
{
	struct tally *tally = context;
	struct action packed = upload_like(upload), plain = upload_like(upload);

	ARRAY_FOR_EACH(extent, upload->extents) {
		for (uint64_t at = 0; at < extent->size; at += BLOCK_SIZE) {
			uint64_t size = MIN(extent->size - at, BLOCK_SIZE);
			bool is_packed =
				(tally->percent && is_code(tally, extent->address + at, size)) ||
				is_worthwhile(tally, extent->bytes + at, size);

			upload_take(is_packed ? &packed : &plain, upload, extent,
				    (struct range){ extent->address + at,
						    extent->address + at + size });
			stores_note_read(size);
			tally->done += size;
			progress_show("sampling KiB of uploads", tally->done / 1024,
				      tally->total / 1024);
		}
	}
	packed.packing = packing_for_small_extents(&packed);
	if (upload_size(&packed) > MOST_SEARCHED - tally->searched &&
	    packed.packing == GR_PACKING_BEST_ZLIB)
		packed.packing = GR_PACKING_ZLIB;
	if (packed.packing == GR_PACKING_BEST_ZLIB)
		tally->searched += upload_size(&packed);
	plain.packing = GR_PACKING_NONE;
	rewrite_drop(rewrite, upload);
	rewrite_keep(rewrite, packed);
	rewrite_keep(rewrite, plain);
}

void pass_best_zlib(const struct pass_context *context)
{
	const struct recording *recording = context->recording;
	struct tally tally = { .total = recording_upload_size(recording),
			       .mapped = regions_ever_mapped(recording) };

	regions_unite(&tally.mapped);
	tally.percent = context->smallest || is_small_when_packed(recording) ? WORTHWHILE_PERCENT
									     : RUNS_PERCENT;
	ARRAY_FOR_EACH(entry, recording->entries) {
		if (entry != recording->entries.items && recording_has_init(recording) &&
		    !context->smallest)
			tally.percent = 0;
		rewrite_uploads(entry, choose, &tally);
	}
	ARRAY_FREE(tally.mapped);
}
