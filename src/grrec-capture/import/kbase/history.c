/* gr_io_history: lines of "nanoseconds since the last line,R or W,offset,value". */
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "gpu/interface/mali-jm/mali.h"
#include "src/grrec-capture/import/kbase/files.h"
#include "src/grrec-capture/import/log.h"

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

struct reader {
	struct kbase_trace *trace;
	struct widths widths;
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

static bool read_line(void *context, const struct log_line *line, struct diag *diag)
{
	struct reader *reader = context;
	const struct widths *widths = &reader->widths;
	struct kbase_access access = { .line = line->number };

	if (!parse_line(line->text, &access, &reader->widths, diag) ||
	    (!line->ended && !widths->vary && widths->last < widths->first))
		return log_refuse_line(line, diag);
	ARRAY_PUSH(reader->trace->history, access);
	return true;
}

bool kbase_parse_history(struct kbase_trace *trace, byte_array *text, struct diag *diag)
{
	return log_read(trace->paths[KBASE_FILE_HISTORY], text, read_line,
			&(struct reader){ .trace = trace }, diag) &&
	       check_start(trace, diag);
}
