/* What a user asks of a replay between files, on whichever GPU. */
#ifndef RUNNER_REQUEST_H
#define RUNNER_REQUEST_H

#include "recording/recording.h"

struct port_file {
	const char *port, *path;
};

struct run_request {
	const char *container;
	const char *input_folder;
	ARRAY(struct port_file) inputs, outputs;
	ARRAY(const char *) entries;
	uint64_t repeat;
	bool repeat_given;
	/* The command has other uses for these [PORT=]FILE, so the input folder may hold them. */
	ARRAY(const char *) other_files;
	bool restores_checkpoint; /* The checkpoint may be past the last use of an input. */
	diag_listener *listener;  /* This takes warnings and notes, and may be NULL. */
};

const struct port *request_find_port(const struct run_request *request,
				     const struct recording *recording, const char *name,
				     struct diag *diag);
void request_free(struct run_request *request);

#endif
