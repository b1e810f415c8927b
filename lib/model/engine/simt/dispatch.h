/*
 * Runs a compute job's streams on host threads, and works out the model time that they take. These
 * are the calls of a struct shader_engine, but for the instruction set that the first one takes.
 */
#ifndef MODEL_ENGINE_SIMT_DISPATCH_H
#define MODEL_ENGINE_SIMT_DISPATCH_H

#include "model/engine/shader_engine.h"
#include "model/engine/simt/instruction_set.h"

void *dispatch_new(const struct instruction_set *isa, const struct gpu_sku *sku,
		   const struct model_options *options, struct model_counters *counters);
void dispatch_free(void *cores);
struct guest_memory *dispatch_attach(void *cores, const struct guest_translator *translator);
bool dispatch_start(void *cores, const struct shader_job *job);
struct shader_progress dispatch_run(void *cores, uint64_t until_ns);

#endif
