#include "capture/lower/uploads.h"

#include "base/bytes.h"
#include "base/round.h"
#include "capture/lower/relocations.h"

enum {
	/* Fewer zeros cost less inside an upload than as an action of their own. */
	SHORTEST_FILL = 512,
	/* Every such run of zeros has a whole block of this size, at a multiple of it. */
	FILL_BLOCK = SHORTEST_FILL / 2,
	/* Zeros this close to other bytes may be part of a pointer, which is uploaded whole. */
	MARGIN = sizeof(uint64_t)
};

struct writer {
	const struct visit *visit;
	struct action upload;
	struct entry *entry;
};

static bool are_zeros(const struct visit *visit, uint64_t offset, uint64_t size)
{
	return all_zero(trace_bytes(visit->runs->user, visit->id, BEFORE_JOB(visit->job), offset),
			size);
}

/* Finds the first run of zeros that is worth a fill. It is empty if there is none. */
static struct range find_zeros(const struct visit *visit, uint64_t start, uint64_t end)
{
	for (uint64_t at = round_up(start, FILL_BLOCK); at + FILL_BLOCK <= end; at += FILL_BLOCK) {
		struct range run = { at, at };

		while (run.end + FILL_BLOCK <= end && are_zeros(visit, run.end, FILL_BLOCK))
			run.end += FILL_BLOCK;
		if (run.end == at)
			continue;
		while (run.start > start && are_zeros(visit, run.start - 1, 1))
			run.start--;
		while (run.end < end && are_zeros(visit, run.end, 1))
			run.end++;
		if (run.end - run.start >= SHORTEST_FILL)
			return run;
	}
	return (struct range){ end, end };
}

static void upload_range(struct writer *writer, uint64_t start, uint64_t end)
{
	const struct visit *visit = writer->visit;

	trace_to_upload(visit->runs->user, visit->id, BEFORE_JOB(visit->job),
			(struct range){ start, end }, &writer->upload);
}

static void write_range(struct writer *writer, uint64_t start, uint64_t end)
{
	uint64_t written = start;

	for (struct range zeros = find_zeros(writer->visit, start, end); zeros.start < end;
	     zeros = find_zeros(writer->visit, zeros.end, end)) {
		uint64_t first = zeros.start > start ? zeros.start + MARGIN : start;

		upload_range(writer, written, first);
		written = zeros.end < end ? zeros.end - MARGIN : end;
		entry_add(writer->entry,
			  (struct action){ .opcode = GR_OP_FILL,
					   .origin = writer->upload.origin,
					   .address = writer->visit->buffer->address + first,
					   .size = written - first });
	}
	upload_range(writer, written, end);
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
			write_range(&writer, first, at);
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
