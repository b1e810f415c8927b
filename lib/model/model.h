/* A software GPU. It is reached only through registers, physical memory and interrupt lines. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "model/cost/work.h"
#include "model/injection.h"

struct gpu_sku;
struct model;
struct observer;

enum {
	MODEL_MAX_CORES = 32
};

struct model_bus {
	/* Returns the 4 KB page at an aligned physical address, or NULL. Calls never overlap. */
	uint8_t *(*page)(void *context, uint64_t physical);
	void *context;
};

struct model_options {
	uint64_t timing_seed;
	unsigned host_threads; /* 0 means one for each processor. */
	bool reference_engine; /* Shaders run the simple way, which the fast way is tested against.
				*/
	bool portable_vectors; /* Shaders run without AVX2, as they do on other hosts. */
	bool narrow_vectors;   /* They run without AVX-512. */
	bool eager_native;     /* V3D's become machine code at once, and not when they are hot. */
	bool strict_caches;    /* The CPU and the GPU see stale bytes until both have flushed. */
};

struct model_counters {
	uint64_t register_accesses;
	uint64_t chains; /* A job that waits for all before it in its chain counts as another. */
	uint64_t interrupts;
	uint64_t injections; /* This counts those that struck. */
	uint64_t shaders_decoded;
	uint64_t core_workgroups[MODEL_MAX_CORES];
	struct job_cost cost; /* This grows until model_take_cost() is called. */
};

/* Returns NULL if the GPU has no model. */
struct model *model_new(const struct gpu_sku *sku, const struct model_bus *bus,
			const struct model_options *options);
void model_free(struct model *model);

/* Each access takes a little model time. */
uint32_t model_read(struct model *model, unsigned group, uint32_t offset);
void model_write(struct model *model, unsigned group, uint32_t offset, uint32_t value);

enum model_sync {
	MODEL_SYNC_FOR_GPU, /* The CPU has cleaned its cache. */
	MODEL_SYNC_FOR_CPU, /* The CPU has invalidated its cache. */
	MODEL_SYNC_BOTH, /* It has cleaned the lines that it changed, and invalidated them all. */
};

/*
 * With strict caches, the bus's pages are what the CPU sees, and the model keeps memory itself.
 * This moves the cache lines of a physical range between the two.
 */
void model_sync(struct model *model, uint64_t physical, uint64_t size, enum model_sync direction);

/* Lets time pass until one of the lines is raised, and returns those that are; 0 on timeout. */
unsigned model_wait(struct model *model, unsigned lines, uint64_t timeout_ns);
uint64_t model_now_ns(const struct model *model);
/* Returns the CPU's clock, which is model time plus the jumps that were injected. */
uint64_t model_clock_ns(const struct model *model);

/* An injection counts jobs from the next to start, and replaces an earlier one of its kind. */
void model_inject(struct model *model, const struct model_injection *injection);

/* Hears of what `chains` counts, as it begins. `head` is 0 on a GPU whose jobs are in registers. */
typedef void model_job_listener(void *context, uint64_t head, uint64_t now_ns);
void model_listen(struct model *model, model_job_listener *listener, void *context);
/* Returns the cost of the compute jobs that have ended since the last call. */
struct job_cost model_take_cost(struct model *model);

/* Returns the first fault since the last call, in words, or NULL. */
const char *model_take_fault(struct model *model);
const struct model_counters *model_counters(const struct model *model);

/*
 * Runs a job for an observer, after observer_begin_job(). If the job faults, takes too long, or has
 * dependent descriptors or code, it is said to read and write anywhere.
 */
void model_observe(struct observer *observer, const uint64_t *words, uint32_t cores);

#endif
