/*
 * This folder records a live program. It decides which runs to make, has capture/process make each
 * one, and keeps their traces in a capture. It gives that to capture/lower, and adds runs until
 * the recording passes its checks. docs/internals/capture.md explains the runs.
 */
#ifndef CAPTURE_LIVE_LIVE_H
#define CAPTURE_LIVE_LIVE_H

#include "capture/settings.h"

struct live_settings {
	struct capture_settings common;
	char *const *command;
	const struct gpu_sku *model; /* If it is NULL, the machine's own GPU runs the jobs. */
	uint64_t skip;
	bool trusts_copies;
	const char *raw_folder; /* Unless it is NULL, the raw trace is saved here. */
	/* Where the program's standard output is a port, this gets what the first run wrote. */
	void (*show_output)(const byte_array *output);
};

/* The caller frees the object, even after a failure. */
bool live_capture(const struct live_settings *settings, struct recording *object,
		  struct diag *diag);

#endif
