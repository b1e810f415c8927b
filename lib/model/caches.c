#include "model/caches.h"

#include <string.h>

#include "base/bytes.h"
#include "base/random.h"
#include "gpu/memory.h"
#include "model/device.h"

enum {
	LINE_SIZE = 64, /* The Cortex-A cores and all the GPUs share this size. */
	NEVER_WRITTEN = 0x5a,
	FEWEST_SLOTS = 1024
};

struct model_page {
	uint64_t physical;
	uint8_t *memory;
	uint8_t *held[MODEL_CACHES]; /* each cache's copy, or NULL */
	uint8_t *before_writes; /* the data cache's copy as it was, once the GPU may write it */
	uint8_t *cpu_clean; /* what the CPU holds unless it wrote; NULL while that is `memory` */
};

static struct model_page **slot_of(const struct model_caches *caches, uint64_t physical)
{
	uint64_t seed = physical;
	size_t slot = random_next(&seed) % caches->slots;

	while (caches->table[slot] && caches->table[slot]->physical != physical)
		slot = (slot + 1) % caches->slots;
	return &caches->table[slot];
}

static void grow_table(struct model_caches *caches)
{
	struct model_page **old = caches->table;
	size_t old_slots = caches->slots;

	caches->slots = MAX(2 * old_slots, FEWEST_SLOTS);
	caches->table = xcalloc(caches->slots, sizeof(struct model_page *));
	for (size_t i = 0; i < old_slots; i++)
		if (old[i])
			*slot_of(caches, old[i]->physical) = old[i];
	free(old);
}

static struct model_page *find_page(struct model_caches *caches, uint64_t physical)
{
	if (caches->pages >= caches->slots / 2)
		grow_table(caches);
	struct model_page **slot = slot_of(caches, physical);

	if (!*slot) {
		*slot = xcalloc(1, sizeof(**slot));
		(*slot)->physical = physical;
		(*slot)->memory = memset(xcalloc(1, GPU_PAGE_SIZE), NEVER_WRITTEN, GPU_PAGE_SIZE);
		caches->pages++;
	}
	return *slot;
}

static uint8_t *hold(struct model_caches *caches, enum model_cache cache, struct model_page *page)
{
	if (!page->held[cache]) {
		page->held[cache] =
			xmemdup(cache == MODEL_CACHE_FRONT ? hold(caches, MODEL_CACHE_DATA, page)
							   : page->memory,
				GPU_PAGE_SIZE);
		ARRAY_PUSH(caches->held[cache], page);
	}
	return page->held[cache];
}

static uint8_t *cpu_page(const struct model *model, uint64_t physical)
{
	return model->bus.page(model->bus.context, physical);
}

uint8_t *model_page_to_read(struct model *model, enum model_cache cache, uint64_t physical)
{
	uint8_t *cpu = cpu_page(model, physical);

	if (!cpu || !model->options.strict_caches)
		return cpu;
	return hold(&model->caches, cache, find_page(&model->caches, physical));
}

uint8_t *model_page_to_write(struct model *model, uint64_t physical)
{
	uint8_t *bytes = model_page_to_read(model, MODEL_CACHE_DATA, physical);

	if (!bytes || !model->options.strict_caches)
		return bytes;
	struct model_page *page = find_page(&model->caches, physical);

	if (!page->before_writes) {
		page->before_writes = xmemdup(bytes, GPU_PAGE_SIZE);
		ARRAY_PUSH(model->caches.written, page);
	}
	return bytes;
}

static void forget_writes(struct model_caches *caches)
{
	ARRAY_FOR_EACH(page, caches->written) {
		free((*page)->before_writes);
		(*page)->before_writes = NULL;
	}
	ARRAY_FREE(caches->written);
}

static void write_back(struct model_page *page)
{
	const uint8_t *bytes = page->held[MODEL_CACHE_DATA];

	if (!page->cpu_clean)
		page->cpu_clean = xmemdup(page->memory, GPU_PAGE_SIZE);
	for (size_t line = 0; line < GPU_PAGE_SIZE; line += LINE_SIZE)
		if (memcmp(page->before_writes + line, bytes + line, LINE_SIZE) != 0)
			memcpy(page->memory + line, bytes + line, LINE_SIZE);
}

void model_clean_cache(struct model *model)
{
	ARRAY_FOR_EACH(page, model->caches.written)
		write_back(*page);
	forget_writes(&model->caches);
}

void model_invalidate_cache(struct model *model, enum model_cache cache)
{
	if (cache == MODEL_CACHE_DATA)
		forget_writes(&model->caches);
	ARRAY_FOR_EACH(page, model->caches.held[cache]) {
		free((*page)->held[cache]);
		(*page)->held[cache] = NULL;
	}
	ARRAY_FREE(model->caches.held[cache]);
}

void model_invalidate_caches(struct model *model)
{
	for (enum model_cache cache = 0; cache < MODEL_CACHES; cache++)
		model_invalidate_cache(model, cache);
}

void model_free_caches(struct model *model)
{
	struct model_caches *caches = &model->caches;

	model_invalidate_caches(model);
	for (size_t i = 0; i < caches->slots; i++) {
		if (!caches->table[i])
			continue;
		free(caches->table[i]->memory);
		free(caches->table[i]->cpu_clean);
		free(caches->table[i]);
	}
	free(caches->table);
}

/* The CPU's stores cannot be seen from here, so a plain clean takes every line to be dirty. */
static void sync_line(struct model_page *page, uint8_t *cpu, size_t line, enum model_sync direction)
{
	const uint8_t *clean = page->cpu_clean ? page->cpu_clean : page->memory;

	if (direction == MODEL_SYNC_FOR_GPU ||
	    (direction == MODEL_SYNC_BOTH && memcmp(cpu + line, clean + line, LINE_SIZE) != 0))
		memcpy(page->memory + line, cpu + line, LINE_SIZE);
	else
		memcpy(cpu + line, page->memory + line, LINE_SIZE);
	if (page->cpu_clean)
		memcpy(page->cpu_clean + line, cpu + line, LINE_SIZE);
}

void model_sync(struct model *model, uint64_t physical, uint64_t size, enum model_sync direction)
{
	while (size && model->options.strict_caches) {
		size_t offset = physical % GPU_PAGE_SIZE, part = MIN(size, GPU_PAGE_SIZE - offset);
		uint8_t *cpu = cpu_page(model, physical - offset);

		if (!cpu)
			return;
		struct model_page *page = find_page(&model->caches, physical - offset);

		for (size_t line = offset - offset % LINE_SIZE; line < offset + part;
		     line += LINE_SIZE)
			sync_line(page, cpu, line, direction);
		physical += part;
		size -= part;
	}
}
