#include "recording/image.h"

#include <string.h>

#include "cli/bytes.h"

void image_start(struct image *image, const struct recording *recording)
{
	region_array mappings = regions_ever_mapped(recording);

	*image = (struct image){ 0 };
	ARRAY_FOR_EACH(mapping, mappings)
		ranges_add(&image->mapped, mapping->address, mapping->size);
	ARRAY_FREE(mappings);
}

void image_free(struct image *image)
{
	keymap_free(&image->pages);
	ranges_free(&image->mapped);
}

uint8_t *image_page(const struct image *image, uint64_t address)
{
	return keymap_find(&image->pages, address - address % GPU_PAGE_SIZE);
}

uint8_t *image_make_page(struct image *image, uint64_t address)
{
	return keymap_get(&image->pages, address - address % GPU_PAGE_SIZE, GPU_PAGE_SIZE);
}

static uint64_t part_in_page(uint64_t address, uint64_t size)
{
	return MIN(size, GPU_PAGE_SIZE - address % GPU_PAGE_SIZE);
}

void image_write(struct image *image, uint64_t address, const void *bytes, uint64_t size)
{
	for (uint64_t done = 0, part; done < size; done += part) {
		part = part_in_page(address + done, size - done);
		memcpy(image_make_page(image, address + done) + (address + done) % GPU_PAGE_SIZE,
		       (const uint8_t *)bytes + done, part);
	}
}

void image_read(const struct image *image, uint64_t address, void *bytes, uint64_t size)
{
	for (uint64_t done = 0, part; done < size; done += part) {
		const uint8_t *page = image_page(image, address + done);

		part = part_in_page(address + done, size - done);
		if (page)
			memcpy((uint8_t *)bytes + done, page + (address + done) % GPU_PAGE_SIZE,
			       part);
		else
			memset((uint8_t *)bytes + done, 0, part);
	}
}

/* Lists the written pages of a range, in time that does not grow with a huge empty one. */
static void find_pages(const struct image *image, uint64_t address, uint64_t size,
		       struct ranges *found)
{
	if (size / GPU_PAGE_SIZE > image->pages.keys.count) {
		ARRAY_FOR_EACH(page, image->pages.keys)
			ranges_add(found, *page, GPU_PAGE_SIZE);
		return;
	}
	for (uint64_t done = 0; done < size; done += part_in_page(address + done, size - done))
		if (image_page(image, address + done))
			ranges_add(found, address + done,
				   part_in_page(address + done, size - done));
}

void image_to_upload(const struct image *image, uint64_t address, uint64_t size,
		     struct action *upload)
{
	uint8_t *bytes = xcalloc(size, 1);

	image_read(image, address, bytes, size);
	upload_append(upload, address, bytes, size);
	free(bytes);
}

void image_set(struct image *image, uint64_t address, uint8_t value, uint64_t size)
{
	for (uint64_t at = address, end = address + size; at < end;
	     at += part_in_page(at, end - at))
		memset(image_make_page(image, at) + at % GPU_PAGE_SIZE, value,
		       part_in_page(at, end - at));
}

bool image_holds(const struct image *image, uint64_t address, const byte_array *bytes)
{
	for (uint64_t done = 0, part; done < bytes->count; done += part) {
		const uint8_t *page = image_page(image, address + done);

		part = part_in_page(address + done, bytes->count - done);
		if (page ? memcmp(page + (address + done) % GPU_PAGE_SIZE, bytes->items + done,
				  part) != 0
			 : !all_zero(bytes->items + done, part))
			return false;
	}
	return true;
}

bool image_is_zero(const struct image *image, uint64_t address, uint64_t size)
{
	struct ranges written = { 0 };
	bool zero = true;

	find_pages(image, address, size, &written);
	RANGES_FOR_EACH(part, ranges_first_inside, &written, address, address + size)
		for (uint64_t at = part.start; at < part.end; at += part_in_page(at, part.end - at))
			zero = zero && all_zero(image_page(image, at) + at % GPU_PAGE_SIZE,
						part_in_page(at, part.end - at));
	ranges_free(&written);
	return zero;
}

void image_zero(struct image *image, uint64_t address, uint64_t size)
{
	struct ranges written = { 0 };

	find_pages(image, address, size, &written);
	RANGES_FOR_EACH(part, ranges_first_inside, &written, address, address + size)
		image_set(image, part.start, 0, part.end - part.start);
	ranges_free(&written);
}

static void copy(struct image *image, uint64_t target, uint64_t source, uint64_t size)
{
	uint8_t bytes[GPU_PAGE_SIZE];
	struct ranges written = { 0 };

	image_zero(image, target, size);
	find_pages(image, source, size, &written);
	RANGES_FOR_EACH(part, ranges_first_inside, &written, source, source + size) {
		for (uint64_t at = part.start; at < part.end;
		     at += part_in_page(at, part.end - at)) {
			image_read(image, at, bytes, part_in_page(at, part.end - at));
			image_write(image, target + (at - source), bytes,
				    part_in_page(at, part.end - at));
		}
	}
	ranges_free(&written);
}

void image_apply(struct image *image, const struct action *action)
{
	ARRAY_FOR_EACH(extent, action->extents)
		image_write(image, extent->address, extent->bytes, extent->size);
	if (action->opcode == GR_OP_FILL || action->opcode == GR_OP_MAP)
		image_zero(image, action->address, action->size);
	else if (action->opcode == GR_OP_COPY)
		copy(image, action->address, action->source, action->size);
}

static bool read_mapped(void *context, uint64_t address, void *bytes, size_t size)
{
	struct image *image = context;

	if (!range_within(address, size, UINT64_MAX) ||
	    !ranges_cover(&image->mapped, address, size))
		return false;
	image_read(image, address, bytes, size);
	return true;
}

struct gpu_memory image_memory(struct image *image)
{
	return (struct gpu_memory){ read_mapped, image };
}
