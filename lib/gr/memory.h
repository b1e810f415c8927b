/* GPU memory: getting it from the platform, finding an address in it, and moving bytes. */
#ifndef GR_MEMORY_H
#define GR_MEMORY_H

#include "gr/verify.h"

#pragma GCC visibility push(hidden)

/* One allocation from the platform. */
struct gr_memory {
	uint8_t *cpu;
	uint64_t bus, size;
	uint32_t handle;
	uint16_t flags, access;
};

struct gr_mapping {
	uint64_t address;
	struct gr_memory memory; /* Until it is allocated, it has only a size and an access. */
	bool changes;            /* It can change after init, so checkpoints hold it. */
	bool is_per_core;        /* It holds nothing between jobs, so checkpoints leave it out. */
	bool caller_writes;      /* It has held a mapped input. */
};

/* memory.c */
/* Gets zeroed memory. `access` is an enum gr_access. */
gr_result gr_allocate(struct gr *gr, struct gr_memory *memory, uint64_t size, unsigned flags,
		      unsigned access);
/* Gets memory that only the CPU uses. */
gr_result gr_allocate_uncleared(struct gr *gr, struct gr_memory *memory, uint64_t size);
void gr_release(const struct gr *gr, struct gr_memory *memory);
size_t gr_lists_size(const struct gr *gr);
/* These three take all the memory of the loaded container. */
gr_result gr_allocate_all(struct gr *gr);
void gr_release_all(struct gr *gr);
void gr_clear_memory(struct gr *gr);
uint64_t gr_bus_address(struct gr *gr, const struct gr_memory *memory, uint64_t offset);
void gr_sync(struct gr *gr, void *cpu, size_t size, enum gr_sync direction);
/* Returns the bytes from `address` to the end of its mapping, or 0 if it has none. */
uint64_t gr_locate(struct gr *gr, uint64_t address, uint8_t **cpu);

/* transfer.c */
enum gr_transfer {
	GR_TO_GPU,
	GR_FROM_GPU,
	GR_ZEROS
};

/* Keeps the CPU's caches in step. The range has been checked; if not, it stops at a hole. */
void gr_move(struct gr *gr, enum gr_transfer what, uint64_t address, uint8_t *bytes, uint64_t size);
/* These are its two halves. */
void gr_sync_range(struct gr *gr, enum gr_sync direction, uint64_t address, uint64_t size);
void gr_transfer(struct gr *gr, enum gr_transfer what, uint64_t address, uint8_t *bytes,
		 uint64_t size);
void gr_copy_quickly(const struct gr *gr, void *target, const void *source, size_t size);
uint64_t gr_element_address(const struct gr_port *port, uint32_t index);
/* Carries out an upload, a fill, a copy, or the copying of a port. */
gr_result gr_act_on_memory(struct gr *gr, const struct gr_walk *walk);

/* upload.c */
gr_result gr_upload(struct gr *gr, const struct gr_walk *walk);

#pragma GCC visibility pop

#endif
