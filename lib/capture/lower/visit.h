/* The steps that decide what a replay does to one buffer before one job, in their order. */
#ifndef CAPTURE_LOWER_VISIT_H
#define CAPTURE_LOWER_VISIT_H

#include "capture/lower/plan.h"

/* How a job comes to a buffer. */
struct visit {
	struct update update;
	const struct trace_buffer *buffer;
	bool fresh; /* made anew, so the CPU has defined all of it */
	bool is_head;
	bool first_in_entry, first_after_init; /* never in `init`, which starts from zeros */
	bool in_warm_up;
	bool holds_results; /* some of its bytes vary, and are none of the CPU's doing */
};

static inline void add_fact(uint8_t *facts, size_t size, enum byte_fact fact)
{
	enum {
		BLOCK = 64 /* a constant count, so that the compiler uses vectors */
	};

	for (; size >= BLOCK; size -= BLOCK, facts += BLOCK)
		for (size_t i = 0; i < BLOCK; i++)
			facts[i] |= (uint8_t)fact;
	for (size_t i = 0; i < size; i++)
		facts[i] |= (uint8_t)fact;
}

/* facts.c. Finds the bytes that the CPU changed, and those that vary. */
void gather_facts(const struct plan *plan, struct visit *visit);
/* Sets the bytes of a page that the CPU changed before any job; false, and unset, if it did not. */
bool find_cpu_changes(const struct plan *plan, const struct update *update, size_t job, size_t page,
		      uint8_t facts[GPU_PAGE_SIZE]);

/* unknown.c */
void add_unknown(struct plan *plan, const struct visit *visit, uint64_t offset, uint64_t size,
		 enum unknown_cause cause);

/* variation.c */
bool port_arrives(const struct placement *placement, const struct update *update);
bool copy_ports_in(struct plan *plan, const struct visit *visit);
void explain_variation(struct plan *plan, struct visit *visit);

/* writes.c. Gives BYTE_WRITE or BYTE_HOIST to the bytes that are to be recorded. */
void choose_writes(struct plan *plan, struct visit *visit);

#endif
