/* Text from files and command lines, which may hold any bytes. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/alloc.h"

/* Decodes one UTF-8 character of a string. Returns its length, or 0 if it is malformed. */
size_t text_decode(const char *text, uint32_t *character);
bool text_is_control(uint32_t character);
/* True for well-formed UTF-8 without control characters. */
bool text_is_printable(const char *text);
/* A new string in which every other byte is spelled \xNN, so that a terminal only shows it. */
char *text_printable(const char *text);
/* Of the UTF-8 byte order mark that the text starts with; 0 if it has none. */
size_t text_mark_size(const void *text, size_t size);
/* Cuts white space from both ends, in place. */
char *text_trim(char *text);
/* Those that are ended, by LF, CRLF or CR. */
size_t text_count_lines(const char *text, size_t size);
/* Ignores letter case. */
bool text_ends_with(const char *text, const char *ending);

/* Lengthens a string from the heap. */
void text_append(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A stream that writes a string. It must not move while it is open. */
struct text_stream {
	FILE *stream;
	char *text;
	size_t size;
};

FILE *text_stream_open(struct text_stream *stream);
/* The caller frees the text. */
char *text_stream_close(struct text_stream *stream);

typedef ARRAY(char *) text_array;

/* Takes over the text, and drops it if the list has it already. */
void text_add_once(text_array *texts, char *text);
void texts_free(text_array *texts);

#endif
