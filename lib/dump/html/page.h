/* One page that needs no other file and no script: its parts, and what they share. */
#ifndef DUMP_HTML_PAGE_H
#define DUMP_HTML_PAGE_H

#include "dump/report.h"

/* In pixels. A plot narrows with the page; its rows and its text do not. */
enum {
	PLOT_WIDTH = 830, /* at its widest */
	ROW_HEIGHT = 20,
	MARK_HEIGHT = 14,
};

/* `damage` is NULL, or says where the good part ends. */
void page_write(const struct report *report, const char *damage);

void page_timeline(const struct report *report);
void page_memory_map(const struct report *report);
void page_profile(const struct report *report);
void page_bytes(const struct report *report);

/* As fprintf, but all that it prints is text, whatever the characters. */
void page_text(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* `has_values` leaves room on the right for chart_value(). */
void chart_begin(FILE *stream, size_t rows, const char *description, bool has_values);
void chart_end(FILE *stream);
/* Starts a row with its label and its band. */
void chart_row(FILE *stream, size_t row, const char *label);
/* `from` and `to` are fractions of the plot. The tip shows under the pointer. */
void chart_mark(FILE *stream, size_t row, double from, double to, const char *class,
		const char *tip);
void chart_value(FILE *stream, size_t row, const char *text);
void chart_axis(FILE *stream, size_t row, const char *first, const char *last);
void page_key(FILE *stream, const char *class, const char *text);

#endif
