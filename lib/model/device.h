/* Every interface model shares the clock, the seed, the bus and the first fault. */
#ifndef MODEL_DEVICE_H
#define MODEL_DEVICE_H

#include "base/diag.h"
#include "gpu/gpu.h"
#include "gr/registry.h"
#include "model/caches.h"
#include "model/engine/shader_engine.h"

#define MODEL_NEVER UINT64_MAX

/* An interface model has a GPU's registers, MMU, queues and interrupts, but runs no shader. */
struct interface_model {
	void *(*create)(struct model *model);
	void (*destroy)(void *device);
	uint32_t (*read)(void *device, unsigned group, uint32_t offset);
	void (*write)(void *device, unsigned group, uint32_t offset, uint32_t value);
	unsigned (*raised_lines)(const void *device);
	/* Moves the clock to the next event and handles it, or to `limit_ns` if that is sooner. */
	void (*step)(void *device, uint64_t limit_ns);
	/* Runs one job, with no device. Returns false if the observer cannot follow it. */
	bool (*observe)(const struct shader_engine *engine, struct observer *observer,
			const uint64_t *words, uint32_t cores);
};

struct model_injector {
	struct model_injection plans[MODEL_FAULT_KINDS]; /* `at` counts down to the next strike */
	unsigned due;                                    /* This has a bit for each kind. */
	uint64_t jump_at, clock_offset;
	uint64_t hold_ns, held_until; /* These delay the next and the current interrupt. */
	unsigned pages_to_spare;
};

struct model {
	const struct interface_model *interface;
	const struct shader_engine *engine;
	void *device;
	const struct gpu_sku *sku;
	struct model_bus bus;
	struct model_options options;
	struct model_counters counters;
	struct model_caches caches;
	struct model_injector injector;
	uint64_t now_ns, random;
	uint64_t woken_for_chains;
	model_job_listener *job_listener;
	void *job_context;
	bool has_fault;
	struct diag fault;
};

#define DECLARE_MODEL(name, number, backend) extern const struct interface_model name##_model;
GPU_INTERFACES(DECLARE_MODEL)

/* These return a seeded length of time between two bounds, and the time so long after now. */
uint64_t model_duration(struct model *model, uint64_t shortest_ns, uint64_t longest_ns);
uint64_t model_later(struct model *model, uint64_t shortest_ns, uint64_t longest_ns);
/* An interface calls this as a chain starts. It counts the chain, and readies injected faults. */
void model_begin_job(struct model *model, uint64_t head, uint64_t now_ns);
/* Returns true once for each strike. An interface asks as it starts a job or translates a page. */
bool model_strikes(struct model *model, enum model_fault_kind kind);
/* These tell model.c which raised lines reach the CPU, and whether its clock has just jumped. */
unsigned model_deliver(struct model *model, unsigned raised);
bool model_clock_jumps(struct model *model);
void model_note_fault(struct model *model, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
