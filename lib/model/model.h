/* A software GPU. It is reached only through registers, physical memory and interrupt lines. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "model/injection.h"

struct gpu_sku;
struct model;
struct observer;

enum {
	MODEL_MAX_CORES = 32
};

struct model_bus {
	/* The 4 KB page at an aligned physical address, or NULL. Calls never overlap. */
	uint8_t *(*page)(void *context, uint64_t physical);
	void *context;
};

struct model_options {
	uint64_t timing_seed;
	unsigned host_threads; /* 0 is one per processor */
	bool reference_engine; /* the simple interpreter, which the fast one is tested against */
	bool portable_vectors; /* the fast engine leaves out AVX2, as it does on other hosts */
	bool strict_caches;    /* each side sees stale bytes until both have flushed */
};

struct model_counters {
	uint64_t register_accesses;
	uint64_t chains;
	uint64_t interrupts;
	uint64_t injections; /* that struck */
	uint64_t shaders_decoded;
	uint64_t core_workgroups[MODEL_MAX_CORES];
};

struct model *model_new(const struct gpu_sku *sku, const struct model_bus *bus,
			const struct model_options *options);
void model_free(struct model *model);

/* Each access takes a little model time. */
uint32_t model_read(struct model *model, unsigned group, uint32_t offset);
void model_write(struct model *model, unsigned group, uint32_t offset, uint32_t value);

enum model_sync {
	MODEL_SYNC_FOR_GPU, /* the CPU has cleaned its cache */
	MODEL_SYNC_FOR_CPU, /* it has invalidated it */
	MODEL_SYNC_BOTH,    /* it has cleaned the lines that it changed, and invalidated them all */
};

/*
 * With strict caches, the bus's pages are what the CPU sees, and the model keeps memory itself.
 * This moves the cache lines of a physical range between the two.
 */
void model_sync(struct model *model, uint64_t physical, uint64_t size, enum model_sync direction);

/* Lets time pass until one of the lines is raised, and returns those that are; 0 on timeout. */
unsigned model_wait(struct model *model, unsigned lines, uint64_t timeout_ns);
uint64_t model_now_ns(const struct model *model);
/* What the CPU's clock reads: model time, plus the jumps that were injected. */
uint64_t model_clock_ns(const struct model *model);

/* Its jobs are counted from the next to start. It replaces an earlier one of its kind. */
void model_inject(struct model *model, const struct model_injection *injection);

/* The first fault since the last call, in words that no register could hold; or NULL. */
const char *model_take_fault(struct model *model);
const struct model_counters *model_counters(const struct model *model);

/*
 * Runs a job for an observer, after observer_begin_job(). If the job faults, takes too long, or has
 * dependent descriptors or code, it is said to read and write anywhere.
 */
void model_observe(struct observer *observer, const uint64_t *words, uint32_t cores);

#endif
