/* The parts of the Mali nano driver. */
#ifndef GR_MALI_JM_MALI_H
#define GR_MALI_JM_MALI_H

#include "gr/internal.h"
#include "gr/mali-jm/registers.h"

#pragma GCC visibility push(hidden)

/* The nano driver uses the first address space only. */
enum {
	MALI_SPACE = 0
};

static inline uint64_t gr_mali_word(const struct gr_action *action, unsigned index)
{
	return gr_job_word(action, MALI_JOB_WORD_SIZE, index);
}

/* chain.c */
void gr_mali_link_job(struct gr *gr, uint64_t head, uint32_t position, uint64_t previous,
		      uint64_t pointer);

/* rules.c */
void gr_mali_rules(struct gr_rules *rules);
bool gr_mali_names_cores(uint32_t reg);

/* tables.c */
uint64_t gr_mali_table_bytes(struct gr *gr);
/* Writes the page tables, and gives the values of TRANSTAB and MEMATTR for them. */
void gr_mali_build_tables(struct gr *gr, unsigned format, uint64_t *root, uint64_t *attributes);

#pragma GCC visibility pop

#endif
