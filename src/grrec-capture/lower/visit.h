/* The steps that decide what a replay does to one buffer before one job, in their order. */
#ifndef LOWER_VISIT_H
#define LOWER_VISIT_H

#include "src/grrec-capture/lower/plan.h"

/* How a job comes to a buffer. */
struct visit {
	struct update update;
	const struct trace_buffer *buffer;
	bool fresh; /* made anew, so the CPU has defined all of it */
	bool is_head;
	bool first_in_entry, first_after_init; /* never in `init`, which starts from zeros */
	bool frozen;        /* in the warm-up, where the user's input is recorded by value */
	bool holds_results; /* some of its bytes vary, and are none of the CPU's doing */
	bool gpu_changes;   /* the GPU may change any of it after `init` */
	moment since;       /* when it was first listed after `init` */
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

/* variation.c */
bool port_arrives(const struct placement *placement, const struct update *update);
bool copy_ports_in(struct plan *plan, const struct visit *visit);
bool explain_variation(struct plan *plan, struct visit *visit);

/* writes.c. Gives BYTE_WRITE or BYTE_HOIST to the bytes that are to be recorded. */
void choose_writes(const struct plan *plan, struct visit *visit);

#endif
