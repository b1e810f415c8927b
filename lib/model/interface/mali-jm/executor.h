/* The job manager and shader cores: runs one chain of jobs, a slice of model time at a time. */
#ifndef MODEL_SHADER_BIFROST_EXECUTOR_H
#define MODEL_SHADER_BIFROST_EXECUTOR_H

#include "base/diag.h"
#include "model/model.h"

struct observer;

enum mali_access {
	MALI_ACCESS_READ,
	MALI_ACCESS_WRITE,
	MALI_ACCESS_EXECUTE
};

struct mali_translator {
	/*
	 * The host page behind an aligned GPU address, or NULL if the access is not allowed. It has
	 * no effect on registers. Calls must not overlap, and the result holds only until
	 * mali_executor_advance returns.
	 */
	uint8_t *(*page)(void *context, uint64_t address, enum mali_access access);
	void *context;
	/* For a cache-flush job; may be NULL. It ends the life of every earlier result. */
	void (*flush)(void *context, bool clean, bool invalidate);
	/* If set, jobs run for it, and take no time. They need the fast engine. */
	struct observer *observer;
};

enum mali_chain_state {
	MALI_CHAIN_RUNNING,
	MALI_CHAIN_DONE,
	MALI_CHAIN_MMU_FAULT, /* the translator refused `fault_address` */
	MALI_CHAIN_JOB_FAULT, /* with the code in `exception` */
};

struct mali_chain_progress {
	enum mali_chain_state state;
	uint64_t elapsed_ns; /* in this call; the whole slice, if the chain is still running */
	uint64_t job_address;
	uint32_t exception;
	uint64_t fault_address;
	enum mali_access fault_access;
	struct diag cause;
};

struct mali_executor;

struct mali_executor *mali_executor_new(const struct gpu_sku *sku,
					const struct model_options *options,
					struct model_counters *counters);
void mali_executor_free(struct mali_executor *executor);

/* Forgets any unfinished chain. `cores` is the mask of cores that may take workgroups. */
void mali_executor_start(struct mali_executor *executor, uint64_t head, uint32_t cores);
void mali_executor_advance(struct mali_executor *executor, const struct mali_translator *translator,
			   uint64_t slice_ns, struct mali_chain_progress *progress);

#endif
