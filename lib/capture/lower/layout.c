/*
 * Loops are found from the inside out. The elements placed so far form a block. Wherever the next
 * block is gives a stride, and the blocks that follow at that stride give a count.
 */
#include "capture/lower/layout.h"

#include <string.h>

#include "base/bytes.h"

struct block {
	size_t *offsets; /* of its elements, from its first */
	size_t count;
};

static bool block_matches(const struct layout_search *search, const struct block *block,
			  size_t first_element, size_t place)
{
	size_t size = search->element_size;

	for (size_t i = 0; i < MIN(block->count, search->count - first_element); i++) {
		size_t at = place + block->offsets[i];

		if (!range_within(at, size, search->memory_size))
			return false;
		for (size_t run = search->runs; run--;)
			if (memcmp(search->memory[run] + at,
				   search->elements[run] + (first_element + i) * size, size) != 0)
				return false;
	}
	return true;
}

static struct port_loop longest_loop(const struct layout_search *search, const struct block *block,
				     size_t first)
{
	struct port_loop best = { .count = 1 };

	for (size_t stride = search->element_size;
	     stride < search->memory_size - first && best.count * block->count < search->count;
	     stride += search->element_size) {
		size_t count = 1;

		while (count * block->count < search->count &&
		       block_matches(search, block, count * block->count, first + count * stride))
			count++;
		if (count > best.count)
			best = (struct port_loop){ count, stride };
	}
	return best;
}

static void repeat_block(struct block *block, struct port_loop loop, size_t limit)
{
	size_t count = MIN(block->count * loop.count, limit);

	block->offsets = xreallocarray(block->offsets, count, sizeof(*block->offsets));
	for (size_t i = block->count; i < count; i++)
		block->offsets[i] = block->offsets[i - block->count] + loop.stride;
	block->count = count;
}

bool layout_find(const struct layout_search *search, size_t first, struct port *port)
{
	struct block block = { xcalloc(1, sizeof(*block.offsets)), 1 };
	struct port_loop loops[GR_MAX_LOOPS]; /* the innermost first */
	size_t count = 0;
	bool ok = block_matches(search, &block, 0, first);

	while (ok && block.count < search->count) {
		struct port_loop loop = longest_loop(search, &block, first);

		ok = loop.count > 1 && count < GR_MAX_LOOPS;
		if (ok) {
			loops[count++] = loop;
			repeat_block(&block, loop, search->count);
		}
	}
	free(block.offsets);
	if (!ok)
		return false;
	port->loop_count = count == 1 && loops[0].stride == search->element_size ? 0 : count;
	for (size_t i = 0; i < port->loop_count; i++)
		port->loops[i] = loops[count - 1 - i];
	return true;
}
