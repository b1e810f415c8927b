#include "dump/html/page.h"

#include <string.h>

#include "analysis/walk.h"
#include "base/bytes.h"
#include "base/number.h"
#include "base/text.h"
#include "recording/domain.h"

enum {
	LONGEST_LABEL = 22, /* in bytes; the style leaves room for two more characters */
	BASELINE = 14,
	LABEL_GAP = 8
};

#define THINNEST_MARK 1.5

/* The colours are Okabe and Ito's, which stay apart for colour-blind readers. */
static const char style[] =
	":root{color-scheme:light dark;--ink:#1c2128;--dim:#59636e;--paper:#fff;--band:#f1f3f5}"
	"@media(prefers-color-scheme:dark){:root{--ink:#e6edf3;--dim:#9aa4af;--paper:#0d1117;"
	"--band:#1b212a}}"
	"body{font:15px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
	"max-width:1000px;margin:24px auto;padding:0 16px;overflow-wrap:anywhere}"
	"h1{font-size:24px;margin:0}h2{font-size:18px;margin:28px 0 2px}"
	"h3{font-size:15px;margin:14px 0 4px}p{margin:2px 0 8px;color:var(--dim)}"
	".damage{color:var(--ink);border-left:4px solid #d55e00;padding-left:8px}"
	".chart{font:12px ui-monospace,monospace;margin-left:24ch}.values{margin-right:16ch}"
	"@media(max-width:600px){.chart{font-size:10px}rect{stroke:var(--c);stroke-width:.4px}}"
	"svg{width:100%;display:block;overflow:visible}text{fill:var(--dim)}"
	".end{text-anchor:end}.band{fill:var(--band)}rect{fill:var(--c)}"
	".wide{overflow-x:auto}table{border-collapse:collapse;font-size:13px;width:100%}"
	"th{text-align:left;font-weight:400;min-width:20ch}tr:nth-child(even){background:var(--"
	"band)}"
	"td{text-align:right;white-space:nowrap;padding:1px 6px}tr:first-child{color:var(--dim)}"
	".key{white-space:nowrap;margin-right:14px}"
	".key i{display:inline-block;width:10px;height:10px;margin-right:5px;background:var(--c)}"
	".jobs,.weight,.file{--c:#0072b2}.interrupts,.output{--c:#d55e00}.waits{--c:#56b4e9}"
	".memory,.input{--c:#009e73}.idle,.scratch{--c:#aab1b9}.state{--c:#cc79a7}"
	".recorded{--c:#e69f00}";

void page_text(FILE *stream, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *raw = xvasprintf(format, arguments), *text = text_printable(raw);

	va_end(arguments);
	for (const char *next = text; *next; next++) {
		if (strchr("<>&\"'", *next))
			fprintf(stream, "&#%d;", *next);
		else
			fputc(*next, stream);
	}
	free(text);
	free(raw);
}

void chart_begin(FILE *stream, size_t rows, const char *description, bool has_values)
{
	fprintf(stream,
		"<div class=\"chart%s\"><svg height=\"%zu\" role=\"img\" aria-label=\"%s\">\n",
		has_values ? " values" : "", rows * ROW_HEIGHT, description);
}

void chart_end(FILE *stream)
{
	fputs("</svg></div>\n", stream);
}

/* A long name keeps its end, which is what tells the layers of a network apart. */
static const char *shorten(const char *label)
{
	const char *tail = label + strlen(label) - MIN(strlen(label), LONGEST_LABEL);
	uint32_t unused;

	while (*tail && !text_decode(tail, &unused))
		tail++;
	return tail;
}

void chart_row(FILE *stream, size_t row, const char *label)
{
	const char *tail = shorten(label);

	fprintf(stream, "<text class=\"end\" x=\"%d\" y=\"%zu\">%s", -LABEL_GAP,
		row * ROW_HEIGHT + BASELINE, tail == label ? "" : "&hellip;");
	page_text(stream, "%s", tail);
	fprintf(stream, "</text><rect class=\"band\" y=\"%zu\" width=\"100%%\" height=\"%d\"/>\n",
		row * ROW_HEIGHT + 1, ROW_HEIGHT - 2);
}

void chart_mark(FILE *stream, size_t row, double from, double to, const char *class,
		const char *tip)
{
	double width = MAX(to - from, THINNEST_MARK / PLOT_WIDTH);

	fprintf(stream,
		"<rect class=\"%s\" x=\"%.2f%%\" y=\"%zu\" width=\"%.2f%%\" height=\"%d\"><title>",
		class, 100 * MIN(from, 1 - width),
		row * ROW_HEIGHT + (ROW_HEIGHT - MARK_HEIGHT) / 2, 100 * width, MARK_HEIGHT);
	page_text(stream, "%s", tip);
	fputs("</title></rect>\n", stream);
}

void chart_value(FILE *stream, size_t row, const char *text)
{
	fprintf(stream, "<text x=\"100%%\" dx=\"%d\" y=\"%zu\">%s</text>\n", LABEL_GAP,
		row * ROW_HEIGHT + BASELINE, text);
}

void chart_axis(FILE *stream, size_t row, const char *first, const char *last)
{
	size_t y = row * ROW_HEIGHT + BASELINE;

	fprintf(stream,
		"<text y=\"%zu\">%s</text><text class=\"end\" x=\"100%%\" y=\"%zu\">%s</text>\n", y,
		first, y, last);
}

void page_key(FILE *stream, const char *class, const char *text)
{
	fprintf(stream, "<span class=\"key %s\"><i></i>%s</span> ", class, text);
}

static void write_heading(const struct report *report, const char *damage)
{
	const struct recording *recording = report->recording;
	FILE *stream = report->stream;
	size_t jobs = 0;

	ARRAY_FOR_EACH(entry, recording->entries)
		jobs += entry_job_count(entry);
	fputs("<h1>", stream);
	page_text(stream, "%s", report->name);
	fprintf(stream, "</h1>\n<p>%s for %s, %s. Entries: %zu. Jobs: %zu. Ports: %zu.</p>\n",
		recording->kind == GR_KIND_OBJECT ? "An object" : "A container",
		recording->sku->name, number_format_size(report->file->count).text,
		recording->entries.count, jobs, recording->ports.count);
	if (damage) {
		fputs("<p class=\"damage\">", stream);
		page_text(stream, "%s", damage);
		fputs("</p>\n", stream);
	}
}

static void write_entry_list(const struct report *report, const struct entry *entry,
			     const char *verb, const entry_list *list)
{
	ARRAY_FOR_EACH(index, *list) {
		fputs("<li>", report->stream);
		page_text(report->stream, "Entry %s %s the results of %s.", entry->name, verb,
			  report->recording->entries.items[*index].name);
		fputs("</li>\n", report->stream);
	}
}

static void write_conditions(const struct report *report)
{
	if (!recording_has_conditions(report->recording))
		return;
	fputs("<h2>Conditions</h2>\n<ul>\n", report->stream);
	ARRAY_FOR_EACH(port, report->recording->ports) {
		if (!port->domain.is_limited)
			continue;
		fputs("<li>", report->stream);
		page_text(report->stream, "The domain of port %s is %s.", port->name,
			  domain_describe(port).text);
		fputs("</li>\n", report->stream);
	}
	ARRAY_FOR_EACH(entry, report->recording->entries) {
		write_entry_list(report, entry, "needs", &entry->needs);
		write_entry_list(report, entry, "overwrites", &entry->spoils);
	}
	fputs("</ul>\n", report->stream);
}

void page_write(const struct report *report, const char *damage)
{
	FILE *stream = report->stream;

	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width\">\n<title>",
	      stream);
	page_text(stream, "%s", report->name);
	fprintf(stream, "</title>\n<style>%s</style>\n", style);
	write_heading(report, damage);
	write_conditions(report);
	page_timeline(report);
	page_profile(report);
	page_memory_map(report);
	page_bytes(report);
	fputs("</html>\n", stream);
}
