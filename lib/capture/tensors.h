/* Names a capture's tensors and entries, from the settings and the program. A manifest may be NULL.
 */
#ifndef CAPTURE_TENSORS_H
#define CAPTURE_TENSORS_H

#include "capture/settings.h"
#include "capture/trace/capture.h"
#include "recording/manifest.h"

/* Adds the tensors whose files the settings or their manifest name. */
bool tensors_from_settings(const struct capture_settings *settings, struct capture *capture,
			   struct diag *diag);
/* Finds or adds a tensor that goes in or comes out. One that does both is state. */
struct tensor *tensors_name(struct capture *capture, const struct manifest *manifest,
			    const char *name, bool in, struct diag *diag);

/* A manifest can still give shapes and bindings to tensors that already have their values. */
bool tensors_describe(struct capture *capture, const struct manifest *manifest, struct diag *diag);

bool tensors_read_file(const struct tensor *tensor, bool in, byte_array *value, struct diag *diag);
/* Reads the file of each input, or of each output, into the user's trace. */
bool tensors_read_files(struct capture *capture, bool in, struct diag *diag);
/* Fails if the user's trace lacks a value that a tensor's role needs. */
bool tensors_check_values(const struct capture *capture, const struct manifest *manifest,
			  struct diag *diag);

/* Applies the manifest's entries, once the user's trace has its jobs. */
bool tensors_name_entries(struct capture *capture, const struct manifest *manifest,
			  struct diag *diag);

/* Fails if the manifest names another GPU than the trace's. */
bool check_manifest_gpu(const struct manifest *manifest, const struct gpu_sku *sku,
			struct diag *diag);

#endif
