/* The one rule for which numbers count as addresses, and the buffers that they lead to. */
#ifndef ANALYSIS_TARGETS_H
#define ANALYSIS_TARGETS_H

#include "gpu/chain.h"
#include "recording/regions.h"

#define NO_TARGET SIZE_MAX

/* Indices into `buffers`. */
typedef ARRAY(size_t) target_array;

struct targets {
	const struct gpu_interface *interface;
	region_array buffers;  /* sorted; those that overlap are joined */
	gpu_words high_halves; /* of their addresses */
	uint64_t lowest, end;
	bool excludes_ends; /* set it if the targets are parts of buffers; see target_at() */
	uint64_t search, *last_searches; /* so that a search finds each buffer once */
	uint64_t steps;                  /* the work so far, to which a caller adds its own */
};

/* Takes over the buffers. */
void targets_start(struct targets *targets, const struct gpu_interface *interface,
		   region_array buffers);
/* With a recording's buffers, and whatever it maps outside them. */
void targets_start_recorded(struct targets *targets, const struct recording *recording);
void targets_free(struct targets *targets);

/* An address just past a buffer counts as its own, if no other buffer starts there. */
size_t target_at(const struct targets *targets, uint64_t address);
/* The first buffer that ends above an address, or the number of buffers. */
size_t target_after(const struct targets *targets, uint64_t address);

/*
 * Each adds to `found`. Compilers pass the halves of an address apart, so
 * among uniforms and a shader's constants the low 32 bits alone count as the address.
 */
void targets_of_constants(struct targets *targets, const gpu_words *constants, target_array *found);
void targets_of_uniforms(struct targets *targets, const struct gpu_memory *memory, uint64_t address,
			 uint64_t size, target_array *found);
/* Other memory holds whole addresses, plain or packed, at multiples of four bytes. */
void targets_of_data(struct targets *targets, const struct extent *data, target_array *found);

/* Past LIMIT_LINK_STEPS a search may stop early, so any number has to count as every address. */
bool targets_are_spent(const struct targets *targets);

void targets_drop_repeats(target_array *found);

#endif
