/* Compares the runs, to learn what the CPU did to each byte of a buffer before a job. */
#ifndef CAPTURE_LOWER_FACTS_H
#define CAPTURE_LOWER_FACTS_H

#include "capture/lower/visit.h"

enum byte_fact {
	BYTE_CHANGED = 1 << 0, /* The CPU changed the byte in some run. */
	BYTE_VARIES = 1 << 1,  /* The byte differs between runs. */
	BYTE_COVERED = 1 << 2, /* A port or a copy supplies the byte. */
	BYTE_WRITE = 1 << 3,   /* The byte is recorded, and written before this job. */
	BYTE_HOIST = 1 << 4    /* The byte is recorded, and written once, by `init`. */
};

struct byte_facts {
	uint8_t *facts;      /* Each byte of the buffer has a set of enum byte_fact. */
	ARRAY(size_t) pages; /* Only these pages have any facts. They are in order. */
};

/* Gives BYTE_CHANGED and BYTE_VARIES. The later steps of a visit add the other facts. */
struct byte_facts facts_gather(const struct visit *visit);
void facts_free(struct byte_facts *known);

/* Marks the bytes of a page that the CPU changed before any one job. If there are none, it returns
 * false and leaves `facts` unset. */
bool find_cpu_changes(const struct visit *visit, size_t job, size_t page,
		      uint8_t facts[GPU_PAGE_SIZE]);

/* These are the facts that any byte of a page has, and that all have. They let us skip weights. */
struct page_facts {
	uint8_t any, all;
};

static inline struct page_facts page_facts(const uint8_t *facts)
{
	struct page_facts page = { 0, UINT8_MAX };

	for (size_t i = 0; i < GPU_PAGE_SIZE; i++) {
		page.any |= facts[i];
		page.all &= facts[i];
	}
	return page;
}

static inline void add_fact(uint8_t *facts, size_t size, enum byte_fact fact)
{
	enum {
		BLOCK = 64 /* A constant count lets the compiler use vectors. */
	};

	for (; size >= BLOCK; size -= BLOCK, facts += BLOCK)
		for (size_t i = 0; i < BLOCK; i++)
			facts[i] |= (uint8_t)fact;
	for (size_t i = 0; i < size; i++)
		facts[i] |= (uint8_t)fact;
}

#endif
