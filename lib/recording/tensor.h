/* Files that hold a port's data: raw bytes, or NumPy's format if the name ends in .npy. */
#ifndef RECORDING_TENSOR_H
#define RECORDING_TENSOR_H

#include <stdio.h>

#include "recording/recording.h"

/* Gives exactly the port's bytes, or fails. */
bool tensor_read(const char *path, const struct port *port, byte_array *data, struct diag *diag);
/*
 * Its two halves. The first refuses a file that is far larger than the port, unless it starts as
 * another kind that the caller takes. The second works in place.
 */
typedef bool tensor_recogniser(const byte_array *start);
bool tensor_read_bytes(const char *path, const struct port *port, tensor_recogniser *is_other_kind,
		       byte_array *data, struct diag *diag);
bool tensor_parse(const char *path, const struct port *port, byte_array *data, struct diag *diag);
/* From FOLDER/PORT.bin or FOLDER/PORT.npy. If neither is there, it succeeds with no items. */
bool tensor_read_from_folder(const char *folder, const struct port *port, byte_array *data,
			     struct diag *diag);
void tensor_write(FILE *stream, const char *path, const struct port *port, const uint8_t *data);

/* As "float32[28, 28]". */
struct tensor_text {
	char text[160];
};

struct tensor_text tensor_describe(const struct port *port);

#endif
