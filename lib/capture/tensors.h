/* Names a capture's tensors and entries, from the command line and a manifest or NULL. */
#ifndef CAPTURE_TENSORS_H
#define CAPTURE_TENSORS_H

#include "capture/trace/capture.h"
#include "recording/manifest.h"
#include "src/grrec-capture/options.h"

bool tensors_from_options(const struct options *options, const struct manifest *manifest,
			  struct capture *capture, struct diag *diag);
/* Finds or adds a tensor that goes in or comes out. One that does both is state. */
struct tensor *tensors_name(struct capture *capture, const struct manifest *manifest,
			    const char *name, bool in, struct diag *diag);

/* For tensors that already have their values: a manifest can still give shapes and bindings. */
bool tensors_describe(struct capture *capture, const struct manifest *manifest, struct diag *diag);

bool tensors_read_file(const struct tensor *tensor, bool in, byte_array *value, struct diag *diag);
/* Into the user's trace. */
bool tensors_read_files(struct capture *capture, bool in, struct diag *diag);
/* Fails if the user's trace lacks a value that a tensor's role needs. */
bool tensors_check_values(const struct capture *capture, const struct manifest *manifest,
			  struct diag *diag);

/* Once the user's trace has its jobs. */
bool tensors_name_entries(struct capture *capture, const struct manifest *manifest,
			  struct diag *diag);

#endif
