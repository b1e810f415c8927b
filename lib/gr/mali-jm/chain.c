/* Links job descriptors into a chain. */
#include "gr/mali-jm/mali.h"

/* A header ends with its index in the chain, those of two jobs to wait for, and the next job. */
enum {
	INDEX_OFFSET = 18,
	INDEX_SIZE = 2,
	NEXT_OFFSET = 24,
	LINKS_SIZE = NEXT_OFFSET + MALI_POINTER_SIZE - INDEX_OFFSET
};

void gr_mali_link_job(struct gr *gr, uint64_t head, uint32_t position, uint64_t previous,
		      uint64_t pointer)
{
	uint8_t links[LINKS_SIZE];

	gr_zero(links, sizeof(links));
	gr_store_le(links, INDEX_SIZE, position + 1);
	gr_store_le(links + INDEX_SIZE, INDEX_SIZE, position);
	gr_move(gr, GR_TO_GPU, head + INDEX_OFFSET, links, sizeof(links));
	if (!position)
		return;
	gr_store_le(links, MALI_POINTER_SIZE, pointer);
	gr_move(gr, GR_TO_GPU, previous + NEXT_OFFSET, links, MALI_POINTER_SIZE);
}
