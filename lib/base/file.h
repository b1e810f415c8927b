/* Reads whole files, up to a limit. The path "-" is standard input. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <stdio.h>

#include "base/alloc.h"
#include "base/diag.h"
#include "base/target.h"

enum {
	FILE_PIECE = 1 << 20 /* read or written between two reports of progress */
};

/* The name to use in messages. */
const char *file_display_name(const char *path);

/* From now on, refuses to read this file, which the output `what` is going to replace. */
void file_reserve(const char *what, const char *path);
/* Opens an input. If it gives NULL, the message lacks the file's name. */
FILE *file_open(const char *path, struct diag *diag);
void file_close(FILE *stream);

/* Reads at most `limit` bytes, and puts an uncounted NUL after them. */
bool file_read(const char *path, size_t limit, byte_array *contents, struct diag *diag);

/* The limit for a long file that starts with these bytes; 0 if they are enough to refuse it by. */
typedef size_t file_sniffer(const byte_array *start, const void *context);
/* For files of several kinds, of which none may be larger than `limit`. */
bool file_read_sniffing(const char *path, size_t limit, file_sniffer *sniff, const void *context,
			byte_array *contents, struct diag *diag);
/* The same, for a stream from file_open(). */
bool file_read_and_close(FILE *stream, const char *name, size_t limit, file_sniffer *sniff,
			 const void *context, byte_array *contents, struct diag *diag);

/* Fails, with the reason, unless it is a folder. */
bool folder_check(const char *path, struct diag *diag);
/* Gives the path of a file in a folder. The caller frees it. */
char *path_join(const char *folder, const char *name);

#endif
