/* The manifest: names for ports and entries, in YAML. gr-manifest(5) describes it. */
#ifndef RECORDING_MANIFEST_H
#define RECORDING_MANIFEST_H

#include "recording/recording.h"

struct manifest_port {
	unsigned line;
	/* Name, role, binding, types, shape and domain; loops if it gives strides; never an
	 * address. */
	struct port port;
	bool has_role, has_binding, has_type, has_shape;
	bool has_scale; /* Its image settings give a scale. */
	bool has_sync;
	uint64_t sync; /* which of a kbase trace's sync ranges it is */
	char *file;    /* that a program reads or writes; or NULL */
	bool has_address;
	uint64_t address; /* on the GPU, in a v3d trace */
	bool has_range;
	double lowest, highest; /* of the magic values */
};

struct manifest_entry {
	unsigned line;
	char *name;
	bool has_first_job;
	uint64_t first_job; /* counted from 0, through all entries */
	bool fuse;
};

struct manifest {
	char *name;                /* the file's, for messages */
	const struct gpu_sku *sku; /* or NULL */
	ARRAY(struct manifest_port) ports;
	ARRAY(struct manifest_entry) entries;
};

/* Leaves nothing to free when it fails. */
bool manifest_read(const char *path, struct manifest *manifest, struct diag *diag);
/* Replaces the image settings of the ports that it describes, and narrows their domains. */
bool manifest_apply_to_ports(const struct manifest *manifest, struct recording *recording,
			     struct diag *diag);
void manifest_free(struct manifest *manifest);

#endif
