/* A Mali driver's own pages, and the page tables that it builds in them, in either format. */
#ifndef MODEL_INTERFACE_MALI_JM_DRIVER_MEMORY_H
#define MODEL_INTERFACE_MALI_JM_DRIVER_MEMORY_H

#include "model/device.h"

struct mali_driver_memory {
	struct model *model;
	struct model_bus others; /* This has every page but ours. */
	ARRAY(struct mali_driver_page *) pages;
	bool has_changed; /* Some page has bytes that the GPU has not been shown. */
};

/* Puts itself between the model and its bus, and so must not move. */
void mali_memory_open(struct mali_driver_memory *memory, struct model *model);
void mali_memory_close(struct mali_driver_memory *memory);

/* Gives the physical address of a zeroed page. */
uint64_t mali_memory_add_page(struct mali_driver_memory *memory);
/* Sets the last-level entry of an address, in the tables that start at `root`. */
void mali_memory_set_entry(struct mali_driver_memory *memory, uint64_t root, uint64_t address,
			   uint64_t entry);
/* Gives the byte of our own that the tables map at an address. */
uint8_t *mali_memory_at(struct mali_driver_memory *memory, uint64_t root, uint64_t address);

/* Lets the GPU see the entries that have been set. */
void mali_memory_publish(struct mali_driver_memory *memory);
/* Undoes all but those entries, since a fault may have spoiled a table. */
void mali_memory_restore(struct mali_driver_memory *memory);

#endif
