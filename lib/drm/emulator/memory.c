/* What a kernel would give a driver: shared memory, physical pages and address ranges. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/round.h"
#include "drm/emulator/internal.h"
#include "gpu/memory.h"

/* Physical addresses lie away from 0 and from GPU addresses, so that a mix-up faults. */
#define FIRST_PHYSICAL UINT64_C(0x100000000)

int drm_memory_create(struct drm_object *object)
{
	void *bytes = MAP_FAILED;
	bool is_imported = object->memory >= 0;

	if (!is_imported)
		object->memory = memfd_create("gpu-buffer", MFD_CLOEXEC);
	if (is_imported ||
	    (object->memory >= 0 && !ftruncate(object->memory, (off_t)object->buffer.size)))
		bytes = mmap(NULL, object->buffer.size, PROT_READ | PROT_WRITE, MAP_SHARED,
			     object->memory, 0);
	if (bytes == MAP_FAILED) {
		drm_memory_destroy(object);
		return ENOMEM;
	}
	object->buffer.bytes = bytes;
	return 0;
}

void drm_memory_destroy(struct drm_object *object)
{
	if (object->buffer.bytes)
		munmap(object->buffer.bytes, object->buffer.size);
	if (object->memory >= 0)
		close(object->memory);
	object->buffer.bytes = NULL;
	object->memory = -1;
}

uint64_t drm_frames_add(struct drm_frames *frames, uint8_t *page)
{
	size_t index = frames->pages.count;

	if (frames->unused.count) {
		index = frames->unused.items[--frames->unused.count];
		frames->pages.items[index] = page;
	} else {
		ARRAY_PUSH(frames->pages, page);
	}
	return FIRST_PHYSICAL + index * GPU_PAGE_SIZE;
}

void drm_frames_remove(struct drm_frames *frames, uint64_t physical)
{
	size_t index = (physical - FIRST_PHYSICAL) / GPU_PAGE_SIZE;

	frames->pages.items[index] = NULL;
	ARRAY_PUSH(frames->unused, index);
}

uint8_t *drm_frames_page(void *context, uint64_t physical)
{
	const struct drm_frames *frames = context;
	uint64_t index = (physical - FIRST_PHYSICAL) / GPU_PAGE_SIZE;

	return index < frames->pages.count ? frames->pages.items[index] : NULL;
}

void drm_frames_free(struct drm_frames *frames)
{
	ARRAY_FREE(frames->pages);
	ARRAY_FREE(frames->unused);
}

static void insert_hole(drm_holes *holes, size_t index, struct drm_range hole)
{
	ARRAY_PUSH(*holes, hole);
	memmove(holes->items + index + 1, holes->items + index,
		(holes->count - 1 - index) * sizeof(hole));
	holes->items[index] = hole;
}

static void remove_hole(drm_holes *holes, size_t index)
{
	memmove(holes->items + index, holes->items + index + 1,
		(--holes->count - index) * sizeof(*holes->items));
}

bool drm_holes_take(drm_holes *holes, uint64_t size, uint64_t alignment, uint64_t *address)
{
	for (size_t i = 0; i < holes->count; i++) {
		struct drm_range hole = holes->items[i];
		uint64_t start = round_up(hole.start, alignment);

		if (start > hole.end || size > hole.end - start)
			continue;
		remove_hole(holes, i);
		if (start + size < hole.end)
			insert_hole(holes, i, (struct drm_range){ start + size, hole.end });
		if (hole.start < start)
			insert_hole(holes, i, (struct drm_range){ hole.start, start });
		*address = start;
		return true;
	}
	return false;
}

void drm_holes_add(drm_holes *holes, uint64_t address, uint64_t size)
{
	struct drm_range hole = { address, address + size };
	size_t index = 0;

	while (index < holes->count && holes->items[index].start < address)
		index++;
	if (index < holes->count && holes->items[index].start == hole.end) {
		hole.end = holes->items[index].end;
		remove_hole(holes, index);
	}
	if (index && holes->items[index - 1].end == hole.start)
		holes->items[index - 1].end = hole.end;
	else
		insert_hole(holes, index, hole);
}
