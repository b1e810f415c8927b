/* Writes a port's data as the file's name says: .npy, .npz, .png, or else raw bytes. */
#ifndef REPLAY_TENSOR_WRITE_H
#define REPLAY_TENSOR_WRITE_H

#include <stdio.h>

#include "recording/recording.h"

/* Fails if the name promises a kind of file that the port can't be written as. */
bool tensor_check_output(const char *path, const struct port *port, struct diag *diag);
/* After that check. It fails only if an image can't hold a value. */
bool tensor_write(FILE *stream, const char *path, const struct port *port, const uint8_t *data,
		  struct diag *diag);

#endif
