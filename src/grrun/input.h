/* Reads an input port's file, which may be an image. */
#ifndef GRRUN_INPUT_H
#define GRRUN_INPUT_H

#include "recording/recording.h"

/* Gives exactly the port's bytes, or fails. */
bool input_read(const char *path, const struct port *port, byte_array *data, struct diag *diag);

#endif
