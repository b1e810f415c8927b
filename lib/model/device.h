/* What every family's model shares: the clock, the seed, the bus and the first fault. */
#ifndef MODEL_DEVICE_H
#define MODEL_DEVICE_H

#include "cli/diag.h"
#include "gpu/gpu.h"
#include "model/model.h"

#define MODEL_NEVER UINT64_MAX

struct model_family {
	const char *name;
	void *(*create)(struct model *model);
	void (*destroy)(void *device);
	uint32_t (*read)(void *device, unsigned group, uint32_t offset);
	void (*write)(void *device, unsigned group, uint32_t offset, uint32_t value);
	unsigned (*raised_lines)(const void *device);
	/* Moves the clock to the next event and handles it, or to `limit_ns` if that is sooner. */
	void (*step)(void *device, uint64_t limit_ns);
};

struct model {
	const struct model_family *family;
	void *device;
	const struct gpu_sku *sku;
	struct model_bus bus;
	struct model_options options;
	struct model_counters counters;
	uint64_t now_ns, random;
	bool has_fault;
	struct diag fault;
};

extern const struct model_family mali_model;

/* A seeded time between two bounds from now. */
uint64_t model_later(struct model *model, uint64_t soonest_ns, uint64_t latest_ns);
void model_note_fault(struct model *model, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
