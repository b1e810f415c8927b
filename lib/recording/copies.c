#include "recording/copies.h"

#include "cli/bytes.h"
#include "cli/limits.h"
#include "cli/number.h"
#include "gpu/memory.h"
#include "recording/ranges.h"

struct tally {
	struct ranges held; /* the pages that an image would hold */
	uint64_t filled, moved;
};

static void add_pages(struct ranges *ranges, uint64_t address, uint64_t size)
{
	uint64_t first = address - address % GPU_PAGE_SIZE;
	uint64_t last = add_saturating(address, size - 1);

	if (size)
		ranges_add(ranges, first, last - last % GPU_PAGE_SIZE - first + GPU_PAGE_SIZE);
}

static void tally_copy(struct tally *tally, const struct action *copy)
{
	struct ranges reached = { 0 }, fresh = { 0 };

	RANGES_FOR_EACH(part, ranges_first_inside, &tally->held, copy->source,
			copy->source + copy->size)
		add_pages(&reached, copy->address + (part.start - copy->source),
			  part.end - part.start);
	ranges_merge(&reached);
	ARRAY_FOR_EACH(range, reached.list) {
		tally->moved += range->end - range->start;
		RANGES_FOR_EACH(part, ranges_first_outside, &tally->held, range->start,
				range->end) {
			tally->filled += part.end - part.start;
			ranges_add_range(&fresh, part);
		}
	}
	ranges_add_all(&tally->held, &fresh);
	ranges_free(&fresh);
	ranges_free(&reached);
}

static uint64_t size_of_copies(const struct recording *recording)
{
	uint64_t size = 0;

	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			size = add_saturating(size,
					      action->opcode == GR_OP_COPY ? action->size : 0);
	return size;
}

static bool within_limits(const struct tally *tally, struct diag *diag)
{
	bool fills = tally->filled > LIMIT_COPIES_FILL;

	return (!fills && tally->moved <= LIMIT_COPIES_MOVE) ||
	       diag_fail(diag,
			 "the copies so far %s more than the limit of %s of recorded bytes; copy "
			 "less [too-large]",
			 fills ? "spread" : "move",
			 number_format_size(fills ? LIMIT_COPIES_FILL : LIMIT_COPIES_MOVE).text);
}

bool recording_check_copies(const char *name, const struct recording *recording, struct diag *diag)
{
	struct tally tally = { 0 };
	size_t number = 0;
	bool ok = true;

	if (size_of_copies(recording) <= LIMIT_COPIES_FILL)
		return true;
	/* Taking every upload as done at the start can only count more, and sorts them once. */
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			ARRAY_FOR_EACH(extent, action->extents)
				add_pages(&tally.held, extent->address, extent->size);
	ARRAY_FOR_EACH(entry, recording->entries) {
		for (size_t i = 0; ok && i < entry->actions.count; i++, number++) {
			if (entry->actions.items[i].opcode != GR_OP_COPY)
				continue;
			tally_copy(&tally, &entry->actions.items[i]);
			ok = within_limits(&tally, diag) ||
			     diag_wrap(diag, "%s: action %zu: ", name, number);
		}
	}
	ranges_free(&tally.held);
	return ok;
}
