/* libgr's verifier on the host, and its faults in words. */
#ifndef RECORDING_VERIFY_H
#define RECORDING_VERIFY_H

#include "recording/elf/sketch.h"

gr_backend_function *interface_backend(const struct gpu_interface *interface);

/* `recording` is what `bytes` hold. `options` and `summary` may be NULL. */
bool container_verify(const char *name, const struct recording *recording, const byte_array *bytes,
		      const struct gr_options *options, struct gr_summary *summary,
		      struct diag *diag);
bool sketch_verify(const char *name, const struct recording *recording, const struct sketch *sketch,
		   const struct gr_options *options, struct gr_summary *summary, struct diag *diag);
/* For a container that is not in a file yet. */
bool recording_verify(const char *name, const struct recording *recording,
		      const struct gr_options *options, struct gr_summary *summary,
		      struct diag *diag);
/* As `grlink -O0` would link it. How much memory is too much is for the device to say. */
bool recording_verify_as_container(const char *name, const struct recording *recording,
				   struct diag *diag);

/* Fails, naming each field that differs, unless this GPU is the kind that it was made for. */
bool recording_fits_gpu(const char *name, const struct recording *recording,
			const struct gpu_sku *sku, struct diag *diag);

/* Places a failure in the file `name`, at the action of this number through all entries. */
void diag_set_action(struct diag *diag, const char *name, const struct recording *recording,
		     const struct entry *entry, uint64_t number);
/* Describes a failure of libgr. `detail`, unless it is NULL, is what the device says of it. */
void fault_explain(const char *name, const struct recording *recording,
		   const struct gr_fault *fault, const char *detail, struct diag *diag);

#endif
