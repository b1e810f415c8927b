/* What the families' rules share. */
#ifndef GR_RULES_H
#define GR_RULES_H

#include "gr/internal.h"

enum gr_rule_flag {
	GR_MAY_READ = 1,
	GR_MAY_WRITE = 2,
	GR_EXACT_VALUE = 4
};

/* A GPU of the family, and a kind of page table that it takes. */
struct gr_target {
	uint16_t product, format;
	uint32_t config;
};

static inline enum gr_status gr_refuse(struct gr *gr, enum gr_status status, uint64_t reg,
				       uint64_t allowed, uint64_t value)
{
	gr->fault.reg = (uint32_t)reg;
	return gr_fail_value(gr, status, allowed, value);
}

/* These are inline, so that each family's table and mask fold into its own copy. */
static inline bool gr_is_target(const struct gr *gr, const struct gr_target *row, uint32_t mask)
{
	return !((row->product ^ gr->header[GR_HEADER_PRODUCT]) & mask);
}

static inline enum gr_status gr_check_target(struct gr *gr, const struct gr_target *rows,
					     unsigned count, uint32_t mask)
{
	for (unsigned i = 0; i < count; i++)
		if (gr_is_target(gr, &rows[i], mask))
			return GR_OK;
	return gr_fail_value(gr, GR_E_GPU_UNKNOWN, 0, gr->header[GR_HEADER_PRODUCT]);
}

static inline enum gr_status gr_check_page_table(struct gr *gr, const struct gr_action *action,
						 const struct gr_target *rows, unsigned count,
						 uint32_t mask)
{
	for (unsigned i = 0; i < count; i++)
		if (gr_is_target(gr, &rows[i], mask) && rows[i].format == action->table.format &&
		    rows[i].config == action->table.config)
			return GR_OK;
	return gr_fail_value(gr, GR_E_PAGE_TABLE_ILLEGAL, action->table.format,
			     action->table.config);
}

#endif
