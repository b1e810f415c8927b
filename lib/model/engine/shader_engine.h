/*
 * The seam between the two halves of a model. An interface model has the registers, the MMU and the
 * clock, and hands each compute job to a shader engine, which knows the instruction set.
 */
#ifndef MODEL_ENGINE_SHADER_ENGINE_H
#define MODEL_ENGINE_SHADER_ENGINE_H

#include "gr/registry.h"
#include "model/engine/memory.h"
#include "model/model.h"

struct shader_job {
	/* On Mali this is the job's bytes, and on V3D its 32-bit words in a recording's order. */
	const void *descriptor;
	uint32_t cores;    /* This has a bit for each core that may take workgroups. */
	uint64_t start_ns; /* A shader that reads the clock counts from here. */
};

struct shader_progress {
	enum job_state state;  /* After a fault, the attached memory has its details. */
	uint64_t worked_ns;    /* This is the model time of all the job's work so far. */
	uint64_t batches_left; /* Only an engine whose GPU shows this count need keep it. */
};

/* Each call takes the `cores` that `create` returned. */
struct shader_engine {
	size_t descriptor_size;
	void *(*create)(const struct gpu_sku *sku, const struct model_options *options,
			struct model_counters *counters);
	void (*destroy)(void *cores);
	/* Starts to use a translator, and returns the memory, which the caller may use too. */
	struct guest_memory *(*attach)(void *cores, const struct guest_translator *translator);
	/*
	 * Forgets any unfinished job, and returns false on a fault. It reads memory only if the
	 * descriptor is one that lies in memory, and must then be attached.
	 */
	bool (*start)(void *cores, const struct shader_job *job);
	/*
	 * Works until the job ends or has taken at least `until_ns` in all. A whole job takes the
	 * same time however it was divided.
	 */
	struct shader_progress (*run)(void *cores, uint64_t until_ns);
};

#define DECLARE_ENGINE(name) extern const struct shader_engine name##_engine;
GPU_SHADERS(DECLARE_ENGINE)

#endif
