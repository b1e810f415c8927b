#include "analysis/byteset.h"

#include <string.h>

#include "cli/bytes.h"

enum {
	WORD_BITS = 64,
	PAGE_WORDS = GR_PAGE_SIZE / WORD_BITS
};

/* Most pages are wholly inside the set or outside it, and need no bits. */
struct byteset_page {
	uint64_t *bits;
	bool is_full;
};

static uint64_t page_end(uint64_t address, uint64_t end)
{
	return address + MIN(end - address, GR_PAGE_SIZE - address % GR_PAGE_SIZE);
}

static void change_page(struct byteset_page *page, size_t start, size_t end, bool inside)
{
	if (end - start == GR_PAGE_SIZE) {
		free(page->bits);
		*page = (struct byteset_page){ .is_full = inside };
		return;
	}
	if (!page->bits && page->is_full == inside)
		return;
	if (!page->bits) {
		page->bits = xcalloc(PAGE_WORDS, sizeof(*page->bits));
		memset(page->bits, page->is_full ? UINT8_MAX : 0, PAGE_WORDS * sizeof(*page->bits));
	}
	for (size_t at = start, count; at < end; at += count) {
		count = MIN(end - at, WORD_BITS - at % WORD_BITS);
		uint64_t mask = UINT64_MAX >> (WORD_BITS - count) << at % WORD_BITS;
		uint64_t *word = &page->bits[at / WORD_BITS];

		*word = inside ? *word | mask : *word & ~mask;
	}
}

static void change(struct byteset *set, struct range range, bool inside)
{
	for (uint64_t at = range.start; at < range.end; at = page_end(at, range.end)) {
		uint64_t first = at - at % GR_PAGE_SIZE;
		struct byteset_page *page = inside ? keymap_get(&set->pages, first, sizeof(*page))
						   : keymap_find(&set->pages, first);

		if (page)
			change_page(page, at - first, page_end(at, range.end) - first, inside);
	}
}

void byteset_add(struct byteset *set, struct range range)
{
	change(set, range, true);
}

void byteset_remove(struct byteset *set, struct range range)
{
	change(set, range, false);
}

void byteset_add_all(struct byteset *set, const struct ranges *ranges)
{
	ARRAY_FOR_EACH(range, ranges->list)
		byteset_add(set, *range);
}

void byteset_remove_all(struct byteset *set, const struct ranges *ranges)
{
	for (size_t i = 0; set->pages.keys.count && i < ranges->list.count; i++)
		byteset_remove(set, ranges->list.items[i]);
}

void byteset_free(struct byteset *set)
{
	ARRAY_FOR_EACH(key, set->pages.keys)
		free(((struct byteset_page *)keymap_find(&set->pages, *key))->bits);
	keymap_free(&set->pages);
}

/* The first offset from `at` on that is inside the set, or outside it; else the page's size. */
static size_t find_in_page(const struct byteset_page *page, size_t at, bool inside)
{
	if (!page || !page->bits)
		return (page && page->is_full) == inside ? at : GR_PAGE_SIZE;
	for (; at < GR_PAGE_SIZE; at += WORD_BITS - at % WORD_BITS) {
		uint64_t word = page->bits[at / WORD_BITS];

		word = (inside ? word : ~word) >> at % WORD_BITS;
		if (word)
			return at + (size_t)__builtin_ctzll(word);
	}
	return GR_PAGE_SIZE;
}

static uint64_t find(const struct byteset *set, uint64_t start, uint64_t end, bool inside)
{
	if (!set->pages.keys.count)
		return inside ? end : MIN(start, end);
	for (uint64_t at = start; at < end; at = page_end(at, end)) {
		uint64_t first = at - at % GR_PAGE_SIZE;
		size_t offset = find_in_page(keymap_find(&set->pages, first), at - first, inside);

		if (offset < GR_PAGE_SIZE)
			return MIN(first + offset, end);
	}
	return end;
}

struct range byteset_first_inside(const struct byteset *set, uint64_t start, uint64_t end)
{
	start = find(set, start, end, true);
	return (struct range){ start, find(set, start, end, false) };
}

struct range byteset_first_outside(const struct byteset *set, uint64_t start, uint64_t end)
{
	start = find(set, start, end, false);
	return (struct range){ start, find(set, start, end, true) };
}

bool byteset_touches(const struct byteset *set, struct range range)
{
	return find(set, range.start, range.end, true) < range.end;
}

struct range byteset_first_among(const struct byteset *set, const struct ranges *ranges)
{
	ARRAY_FOR_EACH(range, ranges->list)
		if (byteset_touches(set, *range))
			return byteset_first_inside(set, range->start, range->end);
	return (struct range){ 0, 0 };
}
