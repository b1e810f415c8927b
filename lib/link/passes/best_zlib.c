/* Asks for the shortest zlib stream where compression pays, and for none where it does not. */
#include "base/bytes.h"
#include "base/progress.h"
#include "link/passes/pass.h"
#include "recording/elf/sections.h"

/* Trained weights shrink by about 7%, which is not worth inflating them at every start. */
enum {
	SAMPLE_SIZE = 1 << 14,
	BLOCK_SIZE = 1 << 18,
	WORTHWHILE_PERCENT = 85,
	/* In all. The search compresses each byte many times, and gains little on long streams. */
	MOST_SEARCHED = 1 << 20
};

/* Bytes of uploads. */
struct tally {
	uint64_t done, total, searched;
};

static bool compresses(const uint8_t *bytes, size_t size)
{
	byte_array packed = { 0 };

	pack_append(&packed, bytes, size, GR_PACKING_ZLIB);
	bool worthwhile = packed.count * 100 < size * WORTHWHILE_PERCENT;

	ARRAY_FREE(packed);
	return worthwhile;
}

static enum gr_packing packing_for_small_extents(const struct action *upload)
{
	byte_array joined = { 0 };

	if (upload_size(upload) > SAMPLE_SIZE)
		return GR_PACKING_BEST_ZLIB;
	ARRAY_FOR_EACH(extent, upload->extents)
		bytes_append(&joined, extent->bytes, extent->size);
	bool worthwhile = compresses(joined.items, joined.count);

	ARRAY_FREE(joined);
	return worthwhile ? GR_PACKING_BEST_ZLIB : GR_PACKING_NONE;
}

static void choose(struct rewrite *rewrite, struct action *upload, void *context)
{
	struct tally *tally = context;
	struct action packed = upload_like(upload), plain = upload_like(upload);

	ARRAY_FOR_EACH(extent, upload->extents) {
		for (uint64_t at = 0; at < extent->size; at += BLOCK_SIZE) {
			uint64_t size = MIN(extent->size - at, BLOCK_SIZE);
			bool is_noise =
				size >= SAMPLE_SIZE &&
				!compresses(extent->bytes + at, SAMPLE_SIZE) &&
				!compresses(extent->bytes + at + size - SAMPLE_SIZE, SAMPLE_SIZE);

			upload_take(is_noise ? &plain : &packed, upload, extent,
				    (struct range){ extent->address + at,
						    extent->address + at + size });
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
	struct tally tally = { .total = recording_upload_size(context->recording) };

	ARRAY_FOR_EACH(entry, context->recording->entries)
		rewrite_uploads(entry, choose, &tally);
}
