#include "capture/live/watch.h"

#include <string.h>

#include "base/bytes.h"

/* Until so many of its bytes have been compared in vain, that costs less than a wrong guess. */
#define TRUST_AFTER (UINT64_C(256) << 20)
/* Smaller buffers hold shaders and descriptors, which drivers add to at any time. */
#define TRUST_FROM_SIZE (UINT64_C(4) << 20)

static struct watched *watched_of(struct watch *watch, const struct drm_buffer *buffer)
{
	while (watch->buffers.count <= buffer->id)
		ARRAY_PUSH(watch->buffers, (struct watched){ 0 });
	return &watch->buffers.items[buffer->id];
}

static bool may_skip(const struct watch *watch, const struct watched *watched, uint64_t size)
{
	return watch->may_trust && size >= TRUST_FROM_SIZE && !watched->is_busy &&
	       watched->still_bytes >= TRUST_AFTER;
}

/* The first page from `index` on that is not as it was last seen, or else their count. */
static uint32_t next_changed_page(const struct trace *trace, const struct drm_buffer *buffer,
				  uint32_t index)
{
	while (index < buffer->size / GPU_PAGE_SIZE &&
	       !memcmp(buffer->bytes + (size_t)index * GPU_PAGE_SIZE,
		       pages_get(trace->pages, trace_page(trace, buffer->id, index, LAST_MOMENT)),
		       GPU_PAGE_SIZE))
		index++;
	return index;
}

/* Only our copy is cleared, so the check of the replay would show if a job did read them. */
static void clear_unset_bytes(const gpu_spans *unset, uint64_t address, uint8_t page[GPU_PAGE_SIZE])
{
	ARRAY_FOR_EACH(span, *unset) {
		uint64_t start = MAX(span->address, address);
		uint64_t end = MIN(span->address + span->size, address + GPU_PAGE_SIZE);

		if (start < end)
			memset(page + (start - address), 0, end - start);
	}
}

static bool note_pages(struct trace *trace, const struct drm_buffer *buffer, const gpu_spans *unset,
		       bool by_gpu)
{
	bool changed = false;

	for (uint32_t index = 0;
	     (index = next_changed_page(trace, buffer, index)) < buffer->size / GPU_PAGE_SIZE;
	     index++) {
		uint8_t page[GPU_PAGE_SIZE];

		/* Another thread of the program may be writing it. */
		memcpy(page, buffer->bytes + (size_t)index * GPU_PAGE_SIZE, sizeof(page));
		clear_unset_bytes(unset, buffer->address + (uint64_t)index * GPU_PAGE_SIZE, page);
		page_id now = pages_add(trace->pages, page);

		if (now == trace_page(trace, buffer->id, index, LAST_MOMENT))
			continue;
		trace_change_page(trace, by_gpu, (struct page_change){ buffer->id, index, now });
		changed = true;
	}
	return changed;
}

void watch_note_changes(struct watch *watch, struct trace *trace, const struct drm_buffer *buffer,
			const gpu_spans *unset, bool by_gpu)
{
	struct watched *watched = watched_of(watch, buffer);

	if (!buffer->bytes)
		return;
	if (may_skip(watch, watched, buffer->size)) {
		watched->was_skipped = true;
		return;
	}
	bool changed = note_pages(trace, buffer, unset, by_gpu);

	/* One that is blank at first is there to be written. */
	watched->is_busy |= watched->was_seen ? changed : !changed;
	watched->still_bytes += watched->was_seen ? buffer->size : 0;
	watched->was_seen = true;
}

void watch_note_freed(struct watch *watch, const struct trace *trace,
		      const struct drm_buffer *buffer)
{
	struct watched *watched = watched_of(watch, buffer);

	if (watched->was_skipped &&
	    next_changed_page(trace, buffer, 0) < buffer->size / GPU_PAGE_SIZE)
		watch->missed_a_change = true;
	*watched = (struct watched){ 0 };
}
