/* The files in which a recorded program has its tensors: raw values, or NumPy's .npy. */
#ifndef CAPTURE_PORT_FILE_H
#define CAPTURE_PORT_FILE_H

#include "capture/trace/capture.h"

/* Leaves only the elements. The first .npy file gives the tensor a type and shape that it lacks. */
bool port_file_unpack(const struct capture *capture, struct tensor *tensor, bool in,
		      byte_array *contents, struct diag *diag);
/* A file like the tensor's input file, with these elements. The caller frees it. */
byte_array port_file_pack(const struct tensor *tensor, const byte_array *elements);

#endif
