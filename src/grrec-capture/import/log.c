#include "src/grrec-capture/import/log.h"

#include <string.h>

#include "base/limits.h"
#include "base/progress.h"
#include "base/text.h"

bool log_read(const char *path, byte_array *text, log_line_reader *read, void *context,
	      struct diag *diag)
{
	char *next = (char *)text->items, *end = next + text->count;
	size_t count = text_count_lines(next, text->count);

	if (count > LIMIT_TRACE_LINES)
		return diag_fail(diag,
				 "%s:%d: more than the limit of %d lines; record a shorter run",
				 path, LIMIT_TRACE_LINES + 1, LIMIT_TRACE_LINES);
	for (unsigned number = 1; next < end; number++) {
		char *start = next, *stop = start + strcspn(start, "\r\n");
		struct log_line line = { .number = number, .ended = stop < end };

		progress_show("reading line", number, count);
		if (line.ended && !*stop)
			return diag_fail(diag,
					 "%s:%u: a NUL byte, so the file is garbled or is UTF-16; "
					 "save it as ASCII or UTF-8",
					 path, number);
		next = stop + line.ended + (stop[0] == '\r' && stop[1] == '\n');
		*stop = '\0';
		/* Joined files have a byte order mark in the middle. */
		line.text = text_trim(start + text_mark_size(start, (size_t)(stop - start)));
		if (*line.text && !read(context, &line, diag))
			return diag_wrap(diag, "%s:%u: ", path, number);
	}
	return true;
}

bool log_refuse_line(const struct log_line *line, struct diag *diag)
{
	if (line->ended)
		return diag_fail(diag, "%s; mend the line, or copy the trace again",
				 diag_message(diag).text);
	return diag_fail(
		diag,
		"the file ends in the middle of this line; it is truncated, so copy it again");
}
