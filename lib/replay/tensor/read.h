/* Reads a port's data from a file of any kind that grrun(1) lists. */
#ifndef REPLAY_TENSOR_READ_H
#define REPLAY_TENSOR_READ_H

#include "base/text.h"
#include "recording/recording.h"

#define TENSOR_NO_CODECS "this build has no libraries for images or .npz; use .npy or raw bytes"

enum tensor_kind {
	TENSOR_UNKNOWN,
	TENSOR_RAW,
	TENSOR_NPY,
	TENSOR_NPZ,
	TENSOR_IMAGE
};

/* By the suffix, in any letter case. */
enum tensor_kind tensor_kind_of_name(const char *path);

/* A file that is read once, however many ports it supplies. Set the first two members only. */
struct tensor_file {
	const char *path;
	diag_listener *listener; /* This is told if an image is resized, and may be NULL. */
	byte_array bytes;
	text_array arrays; /* their names, once it is known to be .npz */
};

/* For a file that must be .npz: fills `arrays`. */
bool tensor_file_list(struct tensor_file *file, struct diag *diag);
/* Gives exactly the port's bytes, or fails. Of several arrays, it takes the one of that name. */
bool tensor_file_take(struct tensor_file *file, const struct port *port, byte_array *data,
		      struct diag *diag);
void tensor_file_free(struct tensor_file *file);

/* The same for a file that supplies one port. */
bool tensor_read(const char *path, const struct port *port, byte_array *data,
		 diag_listener *listener, struct diag *diag);

#endif
