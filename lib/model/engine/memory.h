/* GPU memory as one host thread sees it: a cache of translations, and the first fault. */
#ifndef MODEL_SHADER_BIFROST_PAGES_H
#define MODEL_SHADER_BIFROST_PAGES_H

#include <pthread.h>

#include "gpu/memory.h"
#include "model/interface/mali-jm/executor.h"

enum {
	PAGES_CACHED = 2048,
	PAGE_OFFSET_MASK = GPU_PAGE_SIZE - 1
};

/*
 * When a shader uses an address with this bit, reads give zero and writes are dropped (Mesa's
 * PAN_SHADER_OOB_ADDRESS). It is also the address of a texel outside its image.
 */
#define PAGES_NOWHERE (UINT64_C(1) << 63)

struct pages_entry {
	uint64_t tag; /* the page's address, plus the epoch in which it was translated */
	uint8_t *bytes;
};

struct pages {
	const struct mali_translator *translator;
	pthread_mutex_t *lock;     /* around the translator */
	struct observer *observer; /* hears of each access, unless it is NULL */
	uint64_t epoch;
	struct pages_entry entries[MALI_ACCESS_EXECUTE + 1][PAGES_CACHED];
	struct mali_chain_progress fault; /* its state is RUNNING until there is one */
};

/* Forgets every translation. */
void pages_begin(struct pages *pages, const struct mali_translator *translator,
		 pthread_mutex_t *lock);

/* Neighbours never share an entry, which pages_cached relies on. */
static inline struct pages_entry *pages_entry(struct pages *pages, uint64_t address,
					      enum mali_access access)
{
	uint64_t page = address / GPU_PAGE_SIZE;

	return &pages->entries[access][(page + page / PAGES_CACHED) % PAGES_CACHED];
}

/* The bytes, if they lie in one page that was translated before; else NULL. */
static inline uint8_t *pages_cached(struct pages *pages, uint64_t address, size_t size,
				    enum mali_access access)
{
	const struct pages_entry *entry = pages_entry(pages, address, access);
	uint64_t last_page = (address + size - 1) & ~(uint64_t)PAGE_OFFSET_MASK;

	if (entry->tag != last_page + pages->epoch)
		return NULL;
	return entry->bytes + (address & PAGE_OFFSET_MASK);
}

/* The byte at an address, or NULL if it is not allowed. That is not recorded as a fault. */
uint8_t *pages_translate(struct pages *pages, uint64_t address, enum mali_access access);
/* Instruction fetch, for decoders. It records no fault either. */
struct gpu_memory pages_code(struct pages *pages);

/* Each of these is false once it has recorded a fault. */
bool pages_read(struct pages *pages, uint64_t address, void *bytes, size_t size);
bool pages_write(struct pages *pages, uint64_t address, const void *bytes, size_t size);
/* An observer does not hear of those two. It makes this one fail if the bytes are dependent. */
bool pages_read_descriptor(struct pages *pages, uint64_t address, void *bytes, size_t size);
/* These two are for an address that a shader gave, and so heed PAGES_NOWHERE. */
bool pages_load(struct pages *pages, uint64_t address, void *bytes, size_t size);
bool pages_store(struct pages *pages, uint64_t address, const void *bytes, size_t size);
bool pages_refused(struct pages *pages, uint64_t address, enum mali_access access);
bool pages_job_fault(struct pages *pages, uint32_t exception, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
