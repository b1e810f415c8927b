/* Turns a NumPy array of any order and type of number into a port's elements. */
#ifndef REPLAY_TENSOR_ARRAY_H
#define REPLAY_TENSOR_ARRAY_H

#include "recording/recording.h"

/* No .npy file that fits the port is larger. */
uint64_t array_largest_file(const struct port *port);
/* Floats are rounded to a narrower float. Any other value must fit the port's type exactly. */
bool array_convert(const byte_array *file, const struct port *port, byte_array *data,
		   struct diag *diag);

#endif
