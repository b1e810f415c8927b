/* The dispatcher and the QPUs: runs one dispatch, a slice of model time at a time. */
#ifndef MODEL_SHADER_QPU_EXECUTOR_H
#define MODEL_SHADER_QPU_EXECUTOR_H

#include "base/diag.h"
#include "model/model.h"

/* CSD_QUEUED_CFG0 to CFG6. The first three count the workgroups along each axis. */
enum {
	V3D_CONFIG_SUPERGROUPS = 3,
	V3D_CONFIG_BATCHES,
	V3D_CONFIG_CODE,
	V3D_CONFIG_UNIFORMS,
	V3D_DISPATCH_WORDS
};

enum v3d_access {
	V3D_ACCESS_READ, /* by the TMU: data, and texture and sampler state */
	V3D_ACCESS_WRITE,
	V3D_ACCESS_UNIFORM,
	V3D_ACCESS_INSTRUCTION
};

struct v3d_translator {
	/*
	 * The host page behind an aligned GPU address, or NULL if the access is not allowed. It has
	 * no effect on registers. Calls must not overlap, and the result holds only until
	 * v3d_executor_advance returns.
	 */
	uint8_t *(*page)(void *context, uint32_t address, enum v3d_access access);
	void *context;
};

enum v3d_dispatch_state {
	V3D_DISPATCH_RUNNING,
	V3D_DISPATCH_DONE,
	V3D_DISPATCH_MMU_FAULT, /* the translator refused `fault_address` */
	/* Illegal, or not modelled. No register reports that: a real GPU hangs or computes junk. */
	V3D_DISPATCH_SHADER_FAULT,
};

struct v3d_dispatch_progress {
	enum v3d_dispatch_state state;
	uint64_t elapsed_ns; /* in this call; the whole slice, if the dispatch is still running */
	uint64_t batches_left;
	uint32_t fault_address;
	enum v3d_access fault_access;
	struct diag cause; /* of either fault */
};

struct v3d_executor;

struct v3d_executor *v3d_executor_new(const struct model_options *options,
				      struct model_counters *counters);
void v3d_executor_free(struct v3d_executor *executor);

/* Forgets any unfinished dispatch. It touches no memory. */
void v3d_executor_start(struct v3d_executor *executor, const uint32_t config[V3D_DISPATCH_WORDS]);
/* A fault ends the dispatch, and is reported once. */
void v3d_executor_advance(struct v3d_executor *executor, const struct v3d_translator *translator,
			  uint64_t slice_ns, struct v3d_dispatch_progress *progress);

#endif
