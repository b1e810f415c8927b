/* What a recording may ask of a Mali GPU. */
#include "gr/rules.h"
#include "gr/mali-jm/mali.h"

enum {
	HEAD_LOW = 1,
	HEAD_HIGH = 2,
	JOB_HEADER_SIZE = 32
};

static const struct rule {
	uint16_t first;
	uint8_t count, flags;
	uint32_t bits;
} rules[] = { MALI_REGISTER_RULES };

static const struct gr_target targets[] = { MALI_PAGE_TABLES };

enum gr_status gr_mali_check_target(struct gr *gr)
{
	return gr_check_target(gr, targets, GR_COUNT_OF(targets), MALI_PRODUCT_MASK);
}

static const struct rule *find_rule(uint32_t reg)
{
	if (reg - MALI_JS_BASE < MALI_JS_COUNT * MALI_JS_STRIDE)
		reg = MALI_JS_BASE + (reg - MALI_JS_BASE) % MALI_JS_STRIDE;
	/* Backwards, because the job slots come last. */
	for (unsigned i = GR_COUNT_OF(rules); reg % sizeof(reg) == 0 && i--;)
		if (reg - rules[i].first < rules[i].count * sizeof(reg))
			return &rules[i];
	return NULL;
}

/* `value` has every bit that the write might set. */
static enum gr_status check_write(struct gr *gr, uint64_t reg, uint64_t value, bool partial)
{
	const struct rule *rule = find_rule((uint32_t)reg);
	unsigned needs = partial ? GR_MAY_READ | GR_MAY_WRITE : GR_MAY_WRITE;

	if (!rule || (rule->flags & needs) != needs)
		return gr_refuse(gr, GR_E_REGISTER_ILLEGAL, reg, 0, value);
	if (rule->flags & GR_EXACT_VALUE ? partial || value != rule->bits
					 : (value & ~(uint64_t)rule->bits) != 0)
		return gr_refuse(gr, GR_E_VALUE_ILLEGAL, reg, rule->bits, value);
	return GR_OK;
}

static enum gr_status check_cores(struct gr *gr, unsigned slot, uint64_t cores)
{
	uint64_t present = gr->header[GR_HEADER_CORES];

	return !cores || cores & ~present
		       ? gr_refuse(gr, GR_E_VALUE_ILLEGAL, MALI_JS_AFFINITY_NEXT_LO(slot), present,
				   cores)
		       : GR_OK;
}

static enum gr_status check_job(struct gr *gr, const struct gr_action *action)
{
	unsigned slot = (unsigned)action->job.slot;

	if (action->job.slot >= MALI_JS_COUNT)
		return GR_E_MALFORMED;
	GR_TRY(check_cores(gr, slot, action->job.cores));
	GR_TRY(check_write(gr, MALI_JS_CONFIG_NEXT(slot), action->job.flags, false));
	return gr_check_mapped(gr, action->job.head, JOB_HEADER_SIZE, GR_E_JOB_UNMAPPED);
}

/* Follows a submission that is spelled out in register writes. */
static enum gr_status track_slot(struct gr *gr, struct gr_progress *progress,
				 const struct gr_action *action)
{
	uint64_t reg = action->access.reg, value = action->access.value;
	unsigned slot = ((uint32_t)reg - MALI_JS_BASE) / MALI_JS_STRIDE;
	uint32_t in_first_slot = (uint32_t)reg - slot * MALI_JS_STRIDE;

	if (slot >= MALI_JS_COUNT || in_first_slot == MALI_JS_FLUSH_ID_NEXT(0))
		return GR_OK;
	if (action->access.flags & GR_SAVED)
		return gr_refuse(gr, GR_E_VALUE_ILLEGAL, reg, 0, action->access.mask);
	if (slot != progress->head_slot)
		progress->words_written = 0;
	progress->head_slot = slot;
	if (in_first_slot == MALI_JS_HEAD_NEXT_LO(0)) {
		progress->head = progress->head >> 32 << 32 | value;
		progress->words_written |= HEAD_LOW;
	} else if (in_first_slot == MALI_JS_HEAD_NEXT_HI(0)) {
		progress->head = (uint32_t)progress->head | value << 32;
		progress->words_written |= HEAD_HIGH;
	} else if (in_first_slot == MALI_JS_AFFINITY_NEXT_LO(0)) {
		return check_cores(gr, slot, value);
	} else if (in_first_slot == MALI_JS_COMMAND_NEXT(0)) {
		if (!progress->table_set || progress->job_running ||
		    progress->words_written != (HEAD_LOW | HEAD_HIGH))
			return GR_E_ORDER;
		progress->job_running = true;
		progress->words_written = 0;
		return gr_check_mapped(gr, progress->head, JOB_HEADER_SIZE, GR_E_JOB_UNMAPPED);
	}
	return GR_OK;
}

static enum gr_status check_read(struct gr *gr, struct gr_progress *progress,
				 const struct gr_action *action)
{
	const struct rule *rule = find_rule((uint32_t)action->access.reg);
	bool on_job_interrupt =
		action->poll.reg == MALI_JOB_IRQ_RAWSTAT || action->poll.reg == MALI_JOB_IRQ_STATUS;

	if (!rule || !(rule->flags & GR_MAY_READ))
		return gr_refuse(gr, GR_E_REGISTER_ILLEGAL, action->access.reg, 0, 0);
	if (action->opcode == GR_OP_WAIT && on_job_interrupt &&
	    (action->poll.value & action->poll.mask) >> progress->head_slot & 1)
		progress->job_running = false;
	return GR_OK;
}

enum gr_status gr_mali_check_action(struct gr *gr, struct gr_progress *progress,
				    const struct gr_action *action)
{
	uint64_t mask = action->access.mask;

	switch (action->opcode) {
	case GR_OP_READ:
	case GR_OP_WAIT:
		return check_read(gr, progress, action);
	case GR_OP_WRITE:
		GR_TRY(check_write(gr, action->access.reg,
				   action->access.flags & GR_SAVED ? mask
								   : action->access.value & mask,
				   mask != UINT32_MAX));
		return track_slot(gr, progress, action);
	case GR_OP_RUN_JOB:
		progress->words_written = 0;
		return check_job(gr, action);
	case GR_OP_SET_PAGE_TABLE:
		return gr_check_page_table(gr, action, targets, GR_COUNT_OF(targets),
					   MALI_PRODUCT_MASK);
	default:
		return GR_OK;
	}
}
