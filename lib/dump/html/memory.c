/* The memory map, and where the bytes go in the file and on the GPU. */
#include <inttypes.h>

#include "base/bytes.h"
#include "base/number.h"
#include "dump/html/page.h"
#include "recording/elf/sections.h"
#include "recording/file.h"
#include "recording/operands.h"
#include "recording/regions.h"

/* The roles of ports come first. A byte counts for the first use that it has. */
enum {
	USE_RECORDED = GR_ROLE_STATE + 1,
	USE_SCRATCH,
	USES
};

enum {
	MOST_ROWS = 200
};

static const char *const classes[USES] = { "input", "output",   "weight",
					   "state", "recorded", "scratch" };
static const char *const use_names[USES] = { "inputs", "outputs",        "weights",
					     "state",  "recorded bytes", "zeros and scratch" };

struct memory {
	region_array mappings;
	struct ranges uses[USES];
};

static void claim(struct ranges *use, struct ranges *wanted, struct ranges *taken)
{
	ranges_merge(wanted);
	ARRAY_FOR_EACH(range, wanted->list)
		RANGES_FOR_EACH(part, ranges_first_outside, taken, range->start, range->end)
			ranges_add_range(use, part);
	ranges_add_all(taken, wanted);
	ranges_free(wanted);
}

static void memory_survey(struct memory *memory, const struct recording *recording)
{
	struct ranges wanted[USES] = { 0 }, taken = { 0 };

	*memory = (struct memory){ .mappings = regions_ever_mapped(recording) };
	regions_unite(&memory->mappings);
	ARRAY_FOR_EACH(port, recording->ports)
		ranges_add(&wanted[port->role], port->address, port_span(port));
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode != GR_OP_FILL)
				ranges_add_written(&wanted[USE_RECORDED], action);
	ARRAY_FOR_EACH(mapping, memory->mappings)
		ranges_add(&wanted[USE_SCRATCH], mapping->address, mapping->size);
	for (unsigned use = 0; use < USES; use++)
		claim(&memory->uses[use], &wanted[use], &taken);
	ranges_free(&taken);
}

static void memory_free(struct memory *memory)
{
	ARRAY_FREE(memory->mappings);
	for (unsigned use = 0; use < USES; use++)
		ranges_free(&memory->uses[use]);
}

static void draw_use(FILE *stream, size_t row, const struct region *mapping, struct ranges *ranges,
		     unsigned use)
{
	double drawn_to = -1;

	RANGES_FOR_EACH(part, ranges_first_inside, ranges, mapping->address,
			mapping->address + mapping->size) {
		double to = (double)(part.end - mapping->address) / (double)mapping->size;

		if (to < drawn_to + 1.0 / PLOT_WIDTH)
			continue;
		char *tip = xasprintf("%s: %s at 0x%" PRIx64, use_names[use],
				      number_format_size(part.end - part.start).text, part.start);

		chart_mark(stream, row,
			   (double)(part.start - mapping->address) / (double)mapping->size, to,
			   classes[use], tip);
		drawn_to = to;
		free(tip);
	}
}

void page_memory_map(const struct report *report)
{
	FILE *stream = report->stream;
	struct memory memory;

	memory_survey(&memory, report->recording);
	size_t rows = MIN(memory.mappings.count, MOST_ROWS);

	fputs("<h2 id=\"memory\">Memory map</h2>\n<p>Each mapping, at its own scale.<br>", stream);
	for (unsigned use = 0; use < USES; use++)
		page_key(stream, classes[use], use_names[use]);
	fputs("</p>\n", stream);
	chart_begin(stream, rows, "memory map", true);
	for (size_t row = 0; row < rows; row++) {
		const struct region *mapping = &memory.mappings.items[row];
		char *label = xasprintf("0x%" PRIx64 " %s", mapping->address,
					access_names[mapping->access]);

		chart_row(stream, row, label);
		/* Backwards, so that a small port shows on top of what is around it. */
		for (unsigned use = USES; use--;)
			draw_use(stream, row, mapping, &memory.uses[use], use);
		chart_value(stream, row, number_format_size(mapping->size).text);
		free(label);
	}
	chart_end(stream);
	if (rows < memory.mappings.count)
		fprintf(stream, "<p>%zu more are not drawn; grdump --memory lists all.</p>\n",
			memory.mappings.count - rows);
	memory_free(&memory);
}

struct bar {
	const char *label, *class;
	uint64_t size;
};

static void draw_bars(FILE *stream, const char *title, const struct bar *bars, size_t count)
{
	uint64_t total = 0;
	size_t rows = 0, row = 0;

	for (size_t i = 0; i < count; i++) {
		total += bars[i].size;
		rows += bars[i].size != 0;
	}
	fprintf(stream, "<h3>%s: %s</h3>\n", title, number_format_size(total).text);
	chart_begin(stream, rows, title, true);
	for (size_t i = 0; i < count; i++) {
		if (!bars[i].size)
			continue;
		double share = (double)bars[i].size / (double)total;
		char *text =
			xasprintf("%s, %.0f%%", number_format_size(bars[i].size).text, 100 * share);

		chart_row(stream, row, bars[i].label);
		chart_mark(stream, row, 0, share, bars[i].class, text);
		chart_value(stream, row++, text);
		free(text);
	}
	chart_end(stream);
}

static void draw_file(const struct report *report)
{
	struct section_view views[SECTION_COUNT] = { 0 };
	struct bar bars[SECTION_COUNT + 1];
	uint64_t rest = report->file->count;
	struct diag ignored;

	if (!elf_find_sections(report->file, views, &ignored))
		return;
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		bars[i] = (struct bar){ section_names[i], "file", views[i].size };
		rest -= MIN(rest, views[i].size);
	}
	bars[SECTION_COUNT] = (struct bar){ "ELF headers, symbols", "file", rest };
	draw_bars(report->stream, "In the file", bars, COUNT_OF(bars));
}

void page_bytes(const struct report *report)
{
	struct bar bars[USES];
	struct memory memory;

	fputs("<h2 id=\"bytes\">Where the bytes go</h2>\n", report->stream);
	draw_file(report);
	memory_survey(&memory, report->recording);
	for (unsigned use = 0; use < USES; use++) {
		bars[use] = (struct bar){ use_names[use], classes[use], 0 };
		ARRAY_FOR_EACH(range, memory.uses[use].list)
			bars[use].size += range->end - range->start;
	}
	draw_bars(report->stream, "On the GPU", bars, USES);
	memory_free(&memory);
}
