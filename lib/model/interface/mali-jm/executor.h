/* The job manager runs one chain of jobs, a slice of model time at a time. */
#ifndef MODEL_INTERFACE_MALI_JM_EXECUTOR_H
#define MODEL_INTERFACE_MALI_JM_EXECUTOR_H

#include "model/engine/shader_engine.h"

struct mali_chain_progress {
	enum job_state state;
	uint64_t elapsed_ns; /* This is the whole slice, if the chain is still running. */
	uint64_t job_address;
	uint32_t exception;
	bool is_at_link;        /* It has paused before a job that waits for all those before it. */
	struct job_fault fault; /* This is set only if `state` is a fault. */
};

/* Carries out a cache-flush job, for the translator's context. */
typedef void mali_flusher(void *context, bool clean, bool invalidate);

struct mali_executor;

struct mali_executor *mali_executor_new(const struct shader_engine *engine,
					const struct gpu_sku *sku,
					const struct model_options *options,
					struct model_counters *counters);
void mali_executor_free(struct mali_executor *executor);

/* Forgets any unfinished chain. `cores` is the mask of cores that may take workgroups. */
void mali_executor_start(struct mali_executor *executor, uint64_t head, uint32_t cores);
/* Has each later advance pause before such a job, where a fault can be injected. */
void mali_executor_pause_at_links(struct mali_executor *executor);
/* Translations last until this returns or calls `flush`, which may be NULL. */
void mali_executor_advance(struct mali_executor *executor,
			   const struct guest_translator *translator, mali_flusher *flush,
			   uint64_t slice_ns, struct mali_chain_progress *progress);

#endif
