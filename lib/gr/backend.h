/*
 * A backend has two halves. Its rules say what a recording may ask of a hardware interface, and
 * touch no hardware. Its executor carries the actions out: on registers, or through a kernel's
 * driver.
 */
#ifndef GR_BACKEND_H
#define GR_BACKEND_H

#include "gr/verify.h"

#pragma GCC visibility push(hidden)

/* These facts of a hardware interface have no pointers, so a constant needs no relocating. */
struct gr_interface {
	uint32_t number; /* Files name the interface by this. */
	uint32_t product_mask;
	uint8_t address_bits, pointer_size;
	uint8_t line_count, job_line, fault_lines;
	/* A job is a list of words, of which the first few are addresses. */
	uint8_t word_count, word_size, address_words;
};

struct gr_rules {
	const struct gr_interface *interface;
	gr_result (*check_target)(struct gr *gr);
	gr_result (*check_action)(struct gr *gr, struct gr_progress *progress,
				  const struct gr_action *action);
	/*
	 * Makes the job at `head` the last of a chain, after `position` others that end with the
	 * one at `previous`. The GPU finds it by `pointer`. This is NULL if jobs cannot be chained.
	 */
	void (*link_job)(struct gr *gr, uint64_t head, uint32_t position, uint64_t previous,
			 uint64_t pointer);
	/* This is gr_grow_per_core(), or NULL if all the interface's GPUs have the same cores. */
	gr_result (*grow_per_core)(struct gr *gr, uint32_t cores);
};

/* The GPU's page tables show who used it last. After a reset or a loss of power, it has none. */
enum gr_owner {
	GR_OWNER_NONE,
	GR_OWNER_US,
	GR_OWNER_OTHER
};

struct gr_executor {
	bool is_hosted;   /* A kernel's driver chooses the GPU's addresses. */
	bool queues_jobs; /* It takes another job before the last has ended. */
	/* Gives the GPU's address for one of the recording's. It is NULL if they are the same. */
	uint64_t (*place_of)(struct gr *gr, uint64_t recorded);
	unsigned bus_address_bits;
	bool learns_bus_width; /* `identify` sets those bits, and so precedes any allocation. */

	/* The workspace is the executor's own memory, such as page tables. */
	unsigned workspace_flags;
	uint64_t (*workspace_size)(struct gr *gr);
	/* Checks the sections that only this executor reads. May be NULL. */
	gr_result (*check_sections)(struct gr *gr);
	/* Follows an upload of `size` bytes, which are at `plain` unless that is NULL. May be NULL.
	 */
	gr_result (*relocate)(struct gr *gr, const struct gr_walk *walk, const uint8_t *plain,
			      uint64_t size);

	/* Begins an action on the GPU. It leaves any wait to the engine, in `gr->engine.wait`. */
	gr_result (*issue)(struct gr *gr, const struct gr_walk *walk);
	/* Follows each such action, once its wait is over. */
	gr_result (*complete)(struct gr *gr, const struct gr_walk *walk);

	/* The rest are short, and are never left half done. */
	gr_result (*identify)(struct gr *gr);
	enum gr_owner (*owner)(struct gr *gr);
	/* Ends whatever job is running. */
	gr_result (*stop)(struct gr *gr);
	gr_result (*reset)(struct gr *gr);
	gr_result (*flush)(struct gr *gr, enum gr_flush_scope scope);
	gr_result (*check_idle)(struct gr *gr);
	/* Returns the fault that the GPU reports, if any, and otherwise `symptom`. */
	gr_result (*diagnose)(struct gr *gr, gr_result symptom);
};

/* What the executor on registers, in registers.c, needs from each interface. */
struct gr_nano_driver {
	gr_result (*set_page_table)(struct gr *gr, const struct gr_action *action);
	void (*submit_job)(struct gr *gr, const struct gr_action *action);
	/* Follows the job's interrupt. */
	gr_result (*complete_job)(struct gr *gr, const struct gr_action *action);
	unsigned (*raised_lines)(struct gr *gr);
	/* Turns a recorded value or mask of a register into that for this variant. May be NULL. */
	uint32_t (*fit_value)(const struct gr *gr, uint32_t reg, uint32_t value);
};

struct gr_backend {
	struct gr_rules rules;
	struct gr_executor executor;
	struct gr_nano_driver nano_driver;
};

/* registers.c */
gr_result gr_issue_on_registers(struct gr *gr, const struct gr_walk *walk);
gr_result gr_complete_on_registers(struct gr *gr, const struct gr_walk *walk);
uint32_t gr_read_register(struct gr *gr, uint32_t reg);
void gr_write_register(struct gr *gr, uint32_t reg, uint32_t value);
/* Blocks until the register has the value, as a nano driver's own commands do. */
gr_result gr_poll_register(struct gr *gr, uint32_t reg, uint32_t mask, uint32_t expected,
			   uint64_t timeout_ns);

#pragma GCC visibility pop

#endif
