/* One page that needs no other file and no script: its parts, and what they share. */
#ifndef GRDUMP_HTML_PAGE_H
#define GRDUMP_HTML_PAGE_H

#include "src/grdump/report.h"

/* Charts are drawn in these units, and scale with the page. */
enum {
	CHART_WIDTH = 1000,
	LABEL_WIDTH = 170,
	PLOT_WIDTH = CHART_WIDTH - LABEL_WIDTH,
	ROW_HEIGHT = 20,
	MARK_HEIGHT = 14,
};

/* `damage` is NULL, or says where the good part ends. */
void page_write(const struct report *report, const char *damage);

void page_timeline(const struct report *report);
void page_memory_map(const struct report *report);
void page_flow(const struct report *report);
void page_bytes(const struct report *report);

/* As fprintf, but all that it prints is text, whatever the characters. */
void page_text(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));
void chart_begin(FILE *stream, size_t rows, const char *description);
void chart_end(FILE *stream);
/* Starts a row with its label and its band. */
void chart_row(FILE *stream, size_t row, const char *label);
/* `from` and `to` are fractions of the plot. The tip shows under the pointer. */
void chart_mark(FILE *stream, size_t row, double from, double to, const char *class,
		const char *tip);
void chart_axis(FILE *stream, size_t row, const char *first, const char *last);
void page_key(FILE *stream, const char *class, const char *text);

#endif
