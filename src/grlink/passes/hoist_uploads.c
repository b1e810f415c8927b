/* Moves to `init` the uploads of repeated entries that nothing can ever overwrite. */
#include <string.h>

#include "recording/image.h"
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
	ARRAY_FOR_EACH(range, writable.list)
		ranges_add(&changing, range->start, range->end - range->start);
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
		ranges_add(early, part.start, part.end - part.start);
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
				ranges_add(&uploaded, part.start, part.end - part.start);
		if (action->opcode == GR_OP_COPY)
			add_not_uploaded(
				early, &uploaded,
				(struct range){ action->source, action->source + action->size });
		if (job_seen ||
		    (action->opcode != GR_OP_RUN_JOB && action->opcode != GR_OP_BEGIN_JOB))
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
	ARRAY_FOR_EACH(range, early.list)
		ranges_add(changing, range->start, range->end - range->start);
	ranges_free(&early);
	reach_free(&reach);
	return known;
}

void pass_hoist_uploads(const struct pass_context *context)
{
	struct entry *init = recording_find_entry(context->recording, INIT_ENTRY);

	if (!init)
		return;
	struct ranges changing = find_changing(context->recording);

	if (!add_early_reads(context->recording, &changing)) {
		ranges_free(&changing);
		return;
	}
	for (struct entry *entry = init + 1; entry < init + context->recording->entries.count;
	     entry++) {
		struct rewrite rewrite = rewrite_start(entry);

		ARRAY_FOR_EACH(action, rewrite.old) {
			if (action->opcode != GR_OP_UPLOAD) {
				rewrite_keep(&rewrite, *action);
				continue;
			}
			struct action stays = upload_like(action), moves = upload_like(action);

			ARRAY_FOR_EACH(extent, action->extents) {
				RANGES_FOR_EACH(part, ranges_first_inside, &changing,
						extent->address, extent->address + extent->size)
					upload_take(&stays, action, extent, part);
				RANGES_FOR_EACH(part, ranges_first_outside, &changing,
						extent->address, extent->address + extent->size)
					upload_take(&moves, action, extent, part);
			}
			if (moves.extents.count)
				entry_add(init, moves);
			rewrite_drop(&rewrite, action);
			rewrite_keep(&rewrite, stays);
		}
		rewrite_finish(&rewrite);
	}
	ranges_free(&changing);
}
