/* Moves to `init` the uploads of repeated entries that nothing can ever overwrite. */
#include "recording/image.h"
#include "recording/operands.h"
#include "src/grlink/passes/pass.h"
#include "src/grlink/passes/reach.h"

static void note_conflicts(struct ranges *changing, struct image *values, struct image *seen,
			   const struct extent *extent, struct range range)
{
	uint64_t size = range.end - range.start;
	const uint8_t *bytes = extent->bytes + (range.start - extent->address);
	uint8_t *before = xcalloc(size, 1), *written = xcalloc(size, 1);

	image_read(values, range.start, before, size);
	image_read(seen, range.start, written, size);
	for (uint64_t i = 0; i < size; i++) {
		if (written[i] && before[i] != bytes[i]) {
			ranges_add(changing, range.start, size);
			break;
		}
	}
	image_write(values, range.start, bytes, size);
	image_set(seen, range.start, 1, size);
	free(before);
	free(written);
}

/* What the GPU or the caller may write, or repeated entries give more than one value. */
static struct ranges find_changing(const struct recording *recording)
{
	struct ranges writable = { 0 }, changing = { 0 };
	struct image values = { 0 }, seen = { 0 };

	ARRAY_FOR_EACH(mapping, recording->mappings)
		if (mapping->access & GR_ACCESS_WRITE)
			ranges_add(&writable, mapping->address, mapping->size);
	ranges_add_all(&changing, &writable);
	ARRAY_FOR_EACH(port, recording->ports)
		ranges_add(&changing, port->address, port_span(port));
	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			if (!entry_is_init(entry) && action->opcode != GR_OP_UPLOAD)
				ranges_add_written(&changing, action);
			ARRAY_FOR_EACH(extent, action->extents)
				RANGES_FOR_EACH(part, ranges_first_outside, &writable,
						extent->address, extent->address + extent->size)
					note_conflicts(&changing, &values, &seen, extent, part);
		}
	}
	ranges_free(&writable);
	image_free(&values);
	image_free(&seen);
	return changing;
}

static void add_not_uploaded(struct ranges *early, struct ranges *uploaded, struct range read)
{
	RANGES_FOR_EACH(part, ranges_first_outside, uploaded, read.start, read.end)
		ranges_add_range(early, part);
}

/* Bytes that an entry may read before it uploads them must keep their old value until then. */
static void find_early_reads(const struct entry *entry, struct reach *reach,
			     struct ranges *changing, struct ranges *early)
{
	struct ranges uploaded = { 0 };
	bool job_seen = false;

	ARRAY_FOR_EACH(action, entry->actions) {
		ARRAY_FOR_EACH(extent, action->extents)
			RANGES_FOR_EACH(part, ranges_first_outside, changing, extent->address,
					extent->address + extent->size)
				ranges_add_range(&uploaded, part);
		if (action->opcode == GR_OP_COPY)
			add_not_uploaded(
				early, &uploaded,
				(struct range){ action->source, action->source + action->size });
		if (job_seen || !action_is_job(action))
			continue;
		job_seen = true;
		ARRAY_FOR_EACH(range, reach->exposed.list)
			add_not_uploaded(early, &uploaded, *range);
	}
	ranges_free(&uploaded);
}

/* False if it is not known what the jobs read. */
static bool add_early_reads(const struct recording *recording, struct ranges *changing)
{
	struct ranges early = { 0 };
	struct reach reach;
	bool known = reach_find(&reach, recording);

	ARRAY_FOR_EACH(entry, recording->entries)
		if (!entry_is_init(entry))
			find_early_reads(entry, &reach, changing, &early);
	ranges_add_all(changing, &early);
	ranges_free(&early);
	reach_free(&reach);
	return known;
}

struct hoister {
	struct entry *init;
	struct ranges changing;
};

static void hoist(struct rewrite *rewrite, struct action *upload, void *context)
{
	struct hoister *hoister = context;
	struct action stays = upload_like(upload), moves = upload_like(upload);

	ARRAY_FOR_EACH(extent, upload->extents) {
		uint64_t end = extent->address + extent->size;

		RANGES_FOR_EACH(part, ranges_first_inside, &hoister->changing, extent->address, end)
			upload_take(&stays, upload, extent, part);
		RANGES_FOR_EACH(part, ranges_first_outside, &hoister->changing, extent->address,
				end)
			upload_take(&moves, upload, extent, part);
	}
	if (moves.extents.count)
		entry_add(hoister->init, moves);
	rewrite_drop(rewrite, upload);
	rewrite_keep(rewrite, stays);
}

void pass_hoist_uploads(const struct pass_context *context)
{
	struct recording *recording = context->recording;
	struct entry *init = recording_find_entry(recording, INIT_ENTRY);

	if (!init)
		return;
	struct hoister hoister = { init, find_changing(recording) };

	if (add_early_reads(recording, &hoister.changing))
		for (struct entry *entry = init + 1; entry < init + recording->entries.count;
		     entry++)
			rewrite_uploads(entry, hoist, &hoister);
	ranges_free(&hoister.changing);
}
