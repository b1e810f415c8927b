/* gr_io_history: lines of "nanoseconds since the last line,R or W,offset,value". */
#include <string.h>
#include <strings.h>

#include "cli/limits.h"
#include "cli/number.h"
#include "cli/text.h"
#include "gpu/mali/mali.h"
#include "src/grrec-capture/kbase/trace.h"

enum {
	FIELD_DELAY,
	FIELD_KIND,
	FIELD_OFFSET,
	FIELD_VALUE,
	FIELDS
};

/* The driver pads every value to one width, which is how a cut in the last one shows. */
struct widths {
	size_t first, last;
	bool vary;
};

static bool parse_word(const char *what, const char *text, uint32_t *word, struct diag *diag)
{
	uint64_t value = 0;
	bool ok = number_parse_hex(text, &value) && value <= UINT32_MAX;

	*word = (uint32_t)value;
	return ok ||
	       diag_fail(diag, "the %s '%.40s' is not a 32-bit hexadecimal number", what, text);
}

static bool parse_line(char *line, struct kbase_access *access, struct widths *widths,
		       struct diag *diag)
{
	char *fields[FIELDS];
	size_t count = 0;

	for (; line && count < FIELDS; count++)
		fields[count] = text_trim(strsep(&line, ","));
	if (count < FIELDS || line)
		return diag_fail(diag,
				 "%s fields than the four of 'nanoseconds,R or W,offset,value'",
				 line ? "more" : "fewer");
	if (!number_parse(fields[FIELD_DELAY], &access->delay_ns))
		return diag_fail(diag, "the time '%.40s' is not a whole number of nanoseconds",
				 fields[FIELD_DELAY]);
	access->write = !strcasecmp(fields[FIELD_KIND], "W");
	if (!access->write && strcasecmp(fields[FIELD_KIND], "R") != 0)
		return diag_fail(diag, "'%.40s' is neither R nor W", fields[FIELD_KIND]);
	widths->vary = widths->vary || widths->last != widths->first;
	widths->last = strlen(fields[FIELD_VALUE]);
	widths->first = widths->first ? widths->first : widths->last;
	return parse_word("offset", fields[FIELD_OFFSET], &access->offset, diag) &&
	       parse_word("value", fields[FIELD_VALUE], &access->value, diag);
}

static bool check_start(const struct kbase_trace *trace, struct diag *diag)
{
	const char *path = trace->paths[KBASE_FILE_HISTORY];
	const struct kbase_access *first = trace->history.items;

	if (!trace->history.count)
		return diag_fail(diag, "%s:1: the history is empty; copy or record the trace again",
				 path);
	if (first->write || first->offset != MALI_GPU_ID)
		return diag_fail(diag,
				 "%s:%u: the history does not start by reading GPU_ID, so its ring "
				 "buffer wrapped and its start is lost; record again with a "
				 "freshly loaded driver and a larger ring",
				 path, first->line);
	return true;
}

/* The length of the line at `text`, which is cut off there; `next` is NULL if nothing ended it. */
static size_t cut_line(char *text, const char *end, char **next)
{
	char *stop = text;

	while (stop < end && *stop != '\n' && *stop != '\r')
		stop++;
	*next = stop == end ? NULL : stop + 1 + (stop[0] == '\r' && stop[1] == '\n');
	*stop = '\0';
	return (size_t)(stop - text);
}

bool kbase_parse_history(struct kbase_trace *trace, byte_array *text, struct diag *diag)
{
	static const char mark[] = "\xef\xbb\xbf";
	const char *path = trace->paths[KBASE_FILE_HISTORY],
		   *end = (char *)text->items + text->count;
	struct widths widths = { 0 };
	char *next = (char *)text->items;

	if (text_count_lines((char *)text->items, text->count) > LIMIT_TRACE_LINES)
		return diag_fail(diag,
				 "%s:%d: more than the limit of %d lines; record a shorter run",
				 path, LIMIT_TRACE_LINES + 1, LIMIT_TRACE_LINES);
	for (unsigned number = 1; next; number++) {
		struct kbase_access access = { .line = number };
		char *line = next;
		size_t length = cut_line(line, end, &next);

		if (strlen(line) != length)
			return diag_fail(diag,
					 "%s:%u: a NUL byte, so the file is garbled or is UTF-16; "
					 "save it as ASCII or UTF-8",
					 path, number);
		line = text_trim(line + (strncmp(line, mark, strlen(mark)) ? 0 : strlen(mark)));
		if (!*line)
			continue;
		bool parsed = parse_line(line, &access, &widths, diag);

		if (!next && (!parsed || (!widths.vary && widths.last < widths.first)))
			return diag_fail(diag,
					 "%s:%u: the file ends in the middle of this line; it is "
					 "truncated, so copy it again",
					 path, number);
		if (!parsed)
			return diag_fail(diag, "%s:%u: %s; mend the line, or copy the trace again",
					 path, number, diag->text);
		ARRAY_PUSH(trace->history, access);
	}
	return check_start(trace, diag);
}
