/*
 * A backend that stands in for a kernel driver. Like one, it reaches the GPU only through
 * registers, page tables and interrupts, and chooses every address.
 */
#ifndef DRM_EMULATOR_MODEL_GPU_H
#define DRM_EMULATOR_MODEL_GPU_H

#include "drm/emulator/internal.h"

/* A family's own struct starts with this one. */
struct drm_standin {
	struct drm_backend backend;
	const struct drm_standin_steps *steps;
	struct model *model;
	struct drm_frames frames;
	drm_holes holes;
	bool running; /* powered, with the MMU on */
};

/* Those that return a bool are false if the GPU does not answer. */
struct drm_standin_steps {
	uint64_t first_address, end_address;
	int (*get_parameter)(struct drm_backend *backend, uint32_t parameter, uint64_t *value);
	uint64_t (*alignment)(const struct drm_buffer *buffer);
	void (*map_page)(struct drm_standin *standin, uint64_t address, uint64_t physical,
			 uint32_t flags);
	void (*unmap_page)(struct drm_standin *standin, uint64_t address);
	bool (*flush_translations)(struct drm_standin *standin);
	bool (*start)(struct drm_standin *standin);
	bool (*reset)(struct drm_standin *standin);
	bool (*run)(struct drm_standin *standin, const struct drm_job *job, struct diag *diag);
	void (*free_tables)(struct drm_standin *standin);
};

/* `standin` is zeroed and on the heap; closing the backend frees it. */
void drm_standin_open(struct drm_standin *standin, const struct drm_standin_steps *steps,
		      const struct gpu_sku *gpu);

/* A register's id has its group above its offset. */
uint32_t drm_standin_get(struct drm_standin *standin, uint32_t id);
void drm_standin_put(struct drm_standin *standin, uint32_t id, uint32_t value);
bool drm_standin_poll(struct drm_standin *standin, uint32_t id, uint32_t mask, uint32_t value);
/* Returns those of the interrupt lines that are raised; 0 if the job has had too long. */
unsigned drm_standin_wait(struct drm_standin *standin, unsigned lines, struct diag *diag);

#endif
