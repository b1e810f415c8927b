/* What the user says of a capture, whether it comes from a program or from a raw trace. */
#ifndef CAPTURE_SETTINGS_H
#define CAPTURE_SETTINGS_H

#include "recording/manifest.h"

struct named_file {
	const char *port, *path;
};

typedef ARRAY(struct named_file) named_files;

struct capture_settings {
	const struct manifest *manifest; /* It may be NULL. */
	named_files inputs, outputs;
	const char *object_path; /* The caller will write the object here, so no port may use it. */
	bool has_warm_up;
	uint64_t warm_up;
	bool accept_twice, trusts_scratch;
	diag_listener *listener; /* It gets the warnings, and may be NULL. */
};

#endif
