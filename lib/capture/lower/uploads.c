#include "capture/lower/uploads.h"

#include <string.h>

#include "base/bytes.h"
#include "capture/lower/relocations.h"

enum {
	/* Fewer zeros cost less inside an upload than as an action of their own. */
	SHORTEST_FILL = 512,
	/* Zeros this close to other bytes may be part of a pointer, which is uploaded whole. */
	MARGIN = sizeof(uint64_t)
};

struct writer {
	const struct visit *visit;
	struct action upload;
	struct entry *entry;
};

static size_t count_zeros(const uint8_t *bytes, size_t size)
{
	size_t count = 0;

	while (size - count >= SHORTEST_FILL && all_zero(bytes + count, SHORTEST_FILL))
		count += SHORTEST_FILL;
	while (count < size && !bytes[count])
		count++;
	return count;
}

static size_t next_zero(const uint8_t *bytes, size_t from, size_t size)
{
	const uint8_t *zero = memchr(bytes + from, 0, size - from);

	return zero ? (size_t)(zero - bytes) : size;
}

static void write_range(struct writer *writer, uint64_t offset, size_t size)
{
	const struct visit *visit = writer->visit;
	uint64_t address = visit->buffer->address + offset;
	uint8_t *bytes = xreallocarray(NULL, size, 1);
	size_t written = 0;

	trace_read(visit->runs->user, visit->id, BEFORE_JOB(visit->job), offset, bytes, size);
	for (size_t at = 0, end; (at = next_zero(bytes, at, size)) < size; at = end) {
		end = at + count_zeros(bytes + at, size - at);
		if (end - at < SHORTEST_FILL)
			continue;
		size_t first = at ? at + MARGIN : 0, last = end < size ? end - MARGIN : size;

		if (first > written)
			upload_append(&writer->upload, address + written, bytes + written,
				      first - written);
		entry_add(writer->entry, (struct action){ .opcode = GR_OP_FILL,
							  .origin = writer->upload.origin,
							  .address = address + first,
							  .size = last - first });
		written = last;
	}
	if (written < size)
		upload_append(&writer->upload, address + written, bytes + written, size - written);
	free(bytes);
}

/* Finds the first byte from `at` on that has the fact, or that lacks it; or else gives `end`. */
static uint64_t find_fact(const uint8_t *facts, uint64_t at, uint64_t end, enum byte_fact fact,
			  bool present)
{
	while (at < end && !(facts[at] & fact) == present) {
		struct page_facts page = at % GPU_PAGE_SIZE ? (struct page_facts){ UINT8_MAX, 0 }
							    : page_facts(facts + at);

		at += (page.any ^ page.all) & fact ? 1 : GPU_PAGE_SIZE;
	}
	return at;
}

void add_uploads(const struct visit *visit, struct byte_facts *known, enum byte_fact fact,
		 struct entry *entry, struct relocatability *relocatability)
{
	struct writer writer = { visit, { .opcode = GR_OP_UPLOAD, .origin = visit->job }, entry };
	relocation_array relocations = { 0 };
	uint64_t size = visit->buffer->size, at = 0;

	find_relocations(visit, known, fact, &relocations, relocatability);
	ARRAY_FOR_EACH(page, known->pages) {
		/* The start of a pointer may lie just before the page. */
		uint64_t start = *page * GPU_PAGE_SIZE, end = start + GPU_PAGE_SIZE;

		at = MAX(at, start - MIN(start, MARGIN));
		while ((at = find_fact(known->facts, at, end, fact, true)) < end) {
			uint64_t first = at;

			at = find_fact(known->facts, at, size, fact, false);
			write_range(&writer, first, at - first);
		}
	}
	if (writer.upload.extents.count) {
		struct action *upload = entry_add_upload(entry, writer.upload.origin);

		upload->extents = writer.upload.extents;
		ARRAY_FOR_EACH(relocation, relocations)
			ARRAY_PUSH(upload->relocations, *relocation);
	}
	ARRAY_FREE(relocations);
}
