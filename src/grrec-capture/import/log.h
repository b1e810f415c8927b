/* A driver's log, line by line, however it was saved. */
#ifndef IMPORT_LOG_H
#define IMPORT_LOG_H

#include "base/alloc.h"
#include "base/diag.h"

struct log_line {
	char *text; /* trimmed, and never empty */
	unsigned number;
	bool ended; /* else the file stops in it, and may have been cut there */
};

typedef bool log_line_reader(void *context, const struct log_line *line, struct diag *diag);

/* Cuts up what file_read gave. A failure of `read` gets the path and the line's number. */
bool log_read(const char *path, byte_array *text, log_line_reader *read, void *context,
	      struct diag *diag);
/* Fails for a line that does not parse. If the line is ended, `diag` must hold the cause. */
bool log_refuse_line(const struct log_line *line, struct diag *diag);

#endif
