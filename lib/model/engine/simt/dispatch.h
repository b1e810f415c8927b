/* Runs a compute job's streams on host threads, and works out the model time that they take. */
#ifndef MODEL_SHADER_BIFROST_DISPATCH_H
#define MODEL_SHADER_BIFROST_DISPATCH_H

#include "model/engine/memory.h"

struct dispatch;

struct dispatch *dispatch_new(const struct gpu_sku *sku, const struct model_options *options,
			      struct model_counters *counters);
void dispatch_free(struct dispatch *dispatch);

/*
 * Starts to use a translator, and returns the caller's view of memory through it. The faults of
 * the functions below are recorded there.
 */
struct pages *dispatch_attach(struct dispatch *dispatch, const struct mali_translator *translator);

/* Forgets any unfinished job. False on a fault. */
bool dispatch_start(struct dispatch *dispatch, const uint8_t *job, uint32_t cores, uint64_t now_ns);

/*
 * Works until the job is done or has taken at least `until_ns`, and sets how long it has taken.
 * The time of a whole job is the same however it was divided. RUNNING, DONE or a fault.
 */
enum mali_chain_state dispatch_run(struct dispatch *dispatch, uint64_t until_ns,
				   uint64_t *taken_ns);

#endif
