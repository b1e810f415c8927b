/* What the rules of the hardware interfaces share. */
#ifndef GR_RULES_H
#define GR_RULES_H

#include "gr/internal.h"

enum gr_rule_flag {
	GR_MAY_READ = 1,
	GR_MAY_WRITE = 2,
	GR_EXACT_VALUE = 4,
	GR_NAMES_CORES = 8 /* Its value has a bit for each shader core. */
};

/* Consecutive registers that a recording may use, and the bits that it may write to them. */
struct gr_register_rule {
	uint32_t first;
	uint8_t count, flags;
	uint32_t bits;
};

/* A GPU that has the interface, and a kind of page table that it takes. */
struct gr_target {
	uint16_t product, format;
	uint32_t config;
};

static inline gr_result gr_refuse(struct gr *gr, gr_result failure, uint64_t reg, uint64_t allowed,
				  uint64_t value)
{
	gr->fault.reg = (uint32_t)reg;
	return gr_fail_value(gr, failure, allowed, value);
}

/* These are inline, so that each interface's table and mask fold into its own copy. */
static inline const struct gr_register_rule *
gr_find_rule(const struct gr_register_rule *rules, unsigned count, uint32_t reg, unsigned needs)
{
	/* The search goes backwards, because the registers of jobs come last. */
	for (unsigned i = count; reg % sizeof(reg) == 0 && i--;)
		if (reg - rules[i].first < rules[i].count * sizeof(reg) &&
		    (rules[i].flags & needs) == needs)
			return &rules[i];
	return NULL;
}

/* Notes that register actions start a job, if they may. */
static inline gr_result gr_start_job(struct gr_progress *progress, bool is_complete)
{
	if (!progress->table_set)
		return GR_REASON_NO_PAGE_TABLE;
	if (progress->job_running)
		return GR_REASON_JOB_RUNNING;
	if (!is_complete)
		return GR_REASON_JOB_INCOMPLETE;
	progress->job_running = true;
	progress->written = 0;
	return GR_OK;
}

static inline bool gr_is_target(const struct gr *gr, const struct gr_target *row, uint32_t mask)
{
	return !((row->product ^ gr->header[GR_HEADER_PRODUCT]) & mask);
}

static inline gr_result gr_check_target(struct gr *gr, const struct gr_target *rows, unsigned count,
					uint32_t mask)
{
	for (unsigned i = 0; i < count; i++)
		if (gr_is_target(gr, &rows[i], mask))
			return GR_OK;
	return gr_fail_value(gr, GR_E_GPU_UNKNOWN, 0, gr->header[GR_HEADER_PRODUCT]);
}

static inline gr_result gr_check_page_table(struct gr *gr, const struct gr_action *action,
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
