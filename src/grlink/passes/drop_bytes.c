/* Drops uploaded bytes that nothing can read before they are written again. */
#include <string.h>

#include "recording/image.h"
#include "recording/operands.h"
#include "recording/walk.h"
#include "src/grlink/passes/pass.h"
#include "src/grlink/passes/reach.h"

/* A shorter run of dead bytes is cheaper as zeros than as a break between two extents. */
enum {
	SHORTEST_BREAK = 384
};

struct sweep {
	struct reach reach;
	struct image live; /* nonzero where a later job reads, with no write before it */
	struct ranges wanted_at_start; /* by some entry other than `init` */
};

static void keep(struct action *kept, const struct action *upload, const struct extent *extent,
		 struct range range)
{
	static const uint8_t zeros[SHORTEST_BREAK];
	const struct extent *last =
		kept->extents.count ? &kept->extents.items[kept->extents.count - 1] : NULL;
	uint64_t end = last ? last->address + last->size : 0;

	if (end > extent->address && range.start - end < SHORTEST_BREAK)
		upload_append(kept, end, zeros, range.start - end);
	upload_take(kept, upload, extent, range);
}

static void add_nonzero(struct ranges *ranges, const struct image *image, struct range range)
{
	uint64_t size = range.end - range.start;
	uint8_t *flags = xcalloc(size, 1);

	image_read(image, range.start, flags, size);
	for (uint64_t at = 0, end; at < size; at = end + 1) {
		const uint8_t *dead = memchr(flags + at, 0, size - at);

		end = dead ? (uint64_t)(dead - flags) : size;
		ranges_add(ranges, range.start + at, end - at);
	}
	free(flags);
}

static void trim(struct sweep *sweep, struct action *upload)
{
	struct action kept = upload_like(upload);

	ARRAY_FOR_EACH(extent, upload->extents) {
		uint64_t end = extent->address + extent->size;
		struct ranges needed = { 0 };

		RANGES_FOR_EACH(part, ranges_first_inside, &sweep->reach.exposed, extent->address,
				end)
			ranges_add_range(&needed, part);
		RANGES_FOR_EACH(part, ranges_first_outside, &sweep->reach.exposed, extent->address,
				end)
			add_nonzero(&needed, &sweep->live, part);
		RANGES_FOR_EACH(part, ranges_first_inside, &needed, extent->address, end)
			keep(&kept, upload, extent, part);
		ranges_free(&needed);
	}
	kept.delay_ns = upload->delay_ns;
	action_free(upload);
	*upload = kept;
}

static void mark_live(struct sweep *sweep, struct ranges *ranges)
{
	ranges_merge(ranges);
	ARRAY_FOR_EACH(range, ranges->list)
		RANGES_FOR_EACH(part, ranges_first_outside, &sweep->reach.exposed, range->start,
				range->end)
			image_set(&sweep->live, part.start, 1, part.end - part.start);
}

/* Goes backwards through an entry whose last job is `jobs_so_far - 1`. */
static void sweep_entry(struct sweep *sweep, struct entry *entry, size_t jobs_so_far, bool trimming)
{
	for (size_t i = entry->actions.count; i--;) {
		struct action *action = &entry->actions.items[i];
		struct ranges written = { 0 };

		if (action_is_job(action))
			mark_live(sweep, &sweep->reach.jobs.items[--jobs_so_far]);
		ranges_add_written(&written, action);
		if (trimming && action->opcode == GR_OP_UPLOAD)
			trim(sweep, action);
		ARRAY_FOR_EACH(range, written.list)
			image_zero(&sweep->live, range->start, range->end - range->start);
		ranges_free(&written);
	}
}

static void remove_empty_uploads(struct entry *entry)
{
	struct rewrite rewrite = rewrite_start(entry);

	ARRAY_FOR_EACH(action, rewrite.old)
		rewrite_keep(&rewrite, *action);
	rewrite_finish(&rewrite);
}

/* One round finds what entries need from before them; the next keeps that alive after each. */
static void sweep_all(struct sweep *sweep, struct recording *recording, bool trimming)
{
	size_t jobs = 0;

	ARRAY_FOR_EACH(entry, recording->entries) {
		jobs += entry_job_count(entry);
		if (trimming)
			mark_live(sweep, &sweep->wanted_at_start);
		sweep_entry(sweep, entry, jobs, trimming);
		if (trimming)
			remove_empty_uploads(entry);
		else if (!entry_is_init(entry))
			ARRAY_FOR_EACH(page, sweep->live.pages.keys)
				add_nonzero(&sweep->wanted_at_start, &sweep->live,
					    (struct range){ *page, *page + GPU_PAGE_SIZE });
		image_free(&sweep->live);
	}
}

void pass_drop_bytes(const struct pass_context *context)
{
	struct sweep sweep = { 0 };

	if (reach_find(&sweep.reach, context->recording)) {
		sweep_all(&sweep, context->recording, false);
		sweep_all(&sweep, context->recording, true);
	}
	reach_free(&sweep.reach);
	ranges_free(&sweep.wanted_at_start);
}
