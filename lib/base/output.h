/* Output files that appear whole or not at all. The path "-" is standard output. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include <stdint.h>
#include <stdio.h>

#include "base/diag.h"

struct output {
	FILE *stream;
	const char *path;
	char *target, *temporary; /* Both are NULL for a pipe, a device or a redirection. */
	struct output *next;
};

bool output_open(struct output *output, const char *path, struct diag *diag);
/* Finishes writing, so that several outputs can all succeed before any appears. It is optional. */
bool output_flush(struct output *output, struct diag *diag);
/*
 * Either call ends the output. The first fails if a mapped input has changed. Discarding one that
 * is zeroed or has ended does nothing.
 */
bool output_commit(struct output *output, struct diag *diag);
void output_discard(struct output *output);
/* Calls progress_begin() only for a regular file, since what goes to a pipe may reach the terminal.
 */
void output_begin_progress(FILE *stream, const char *what, uint64_t total);
/* Advances the progress. A failure shows when the output is flushed. */
void output_write(struct output *output, const void *data, size_t size);

bool file_write(const char *path, const void *data, size_t size, struct diag *diag);

/* Removes the temporary files of a program that ends early. A signal handler may call it. */
void output_remove_unfinished(void);
/* `prepare` is called once, before the first temporary file is made, to arrange for that call. */
void output_set_cleanup_hook(void (*prepare)(void));

#endif
