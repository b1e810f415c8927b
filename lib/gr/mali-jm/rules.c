/* What a recording may ask of a Mali GPU. */
#include "gr/rules.h"
#include "gr/mali-jm/mali.h"

enum {
	HEAD_LOW = 1,
	HEAD_HIGH = 2,
	JOB_HEADER_SIZE = 32
};

static const struct gr_register_rule register_rules[] = { MALI_REGISTER_RULES };
static const struct gr_target targets[] = { MALI_PAGE_TABLES };

static gr_result check_target(struct gr *gr)
{
	GR_TRY(gr_check_target(gr, targets, GR_COUNT_OF(targets), MALI_PRODUCT_MASK));
	return gr_find_per_core(gr);
}

/* Every job slot has the rules of the first. */
static const struct gr_register_rule *find_rule(uint32_t reg, unsigned needs)
{
	if (reg - MALI_JS_BASE < MALI_JS_COUNT * MALI_JS_STRIDE)
		reg = MALI_JS_BASE + (reg - MALI_JS_BASE) % MALI_JS_STRIDE;
	return gr_find_rule(register_rules, GR_COUNT_OF(register_rules), reg, needs);
}

bool gr_mali_names_cores(uint32_t reg)
{
	return find_rule(reg, GR_NAMES_CORES);
}

/* `value` has every bit that the write might set. */
static gr_result check_write(struct gr *gr, uint64_t reg, uint64_t value, bool partial)
{
	const struct gr_register_rule *rule = find_rule((uint32_t)reg, GR_MAY_WRITE);

	if (!rule)
		return gr_refuse(gr, GR_REASON_NOT_WRITABLE, reg, 0, value);
	if (partial && !(rule->flags & GR_MAY_READ))
		return gr_refuse(gr, GR_REASON_PARTIAL_WRITE, reg, 0, value);
	bool is_exact = !partial && value == rule->bits;
	bool is_within = !(value & ~(uint64_t)rule->bits);

	if (rule->flags & GR_EXACT_VALUE ? is_exact : is_within)
		return GR_OK;
	return gr_refuse(gr, GR_REASON_VALUE_BITS, reg, rule->bits, value);
}

static gr_result check_cores(struct gr *gr, unsigned slot, uint64_t cores)
{
	uint64_t present = gr->header[GR_HEADER_CORES];

	return !cores || cores & ~present
		       ? gr_refuse(gr, GR_REASON_VALUE_CORES, MALI_JS_AFFINITY_NEXT_LO(slot),
				   present, cores)
		       : GR_OK;
}

static gr_result check_job(struct gr *gr, const struct gr_action *action)
{
	uint64_t slot = gr_mali_word(action, MALI_WORD_SLOT);

	if (slot >= MALI_JS_COUNT)
		return GR_REASON_OPERAND;
	GR_TRY(check_cores(gr, (unsigned)slot, gr_mali_word(action, MALI_WORD_CORES)));
	GR_TRY(check_write(gr, MALI_JS_CONFIG_NEXT(slot), gr_mali_word(action, MALI_WORD_FLAGS),
			   false));
	return gr_check_mapped(gr, gr_mali_word(action, MALI_WORD_HEAD), JOB_HEADER_SIZE,
			       GR_E_JOB_UNMAPPED);
}

/* Follows a submission that is spelled out in register writes. */
static gr_result track_slot(struct gr *gr, struct gr_progress *progress,
			    const struct gr_action *action)
{
	uint64_t reg = action->access.reg, value = action->access.value, *words = progress->words;
	unsigned slot = ((uint32_t)reg - MALI_JS_BASE) / MALI_JS_STRIDE;
	uint32_t in_first_slot = (uint32_t)reg - slot * MALI_JS_STRIDE;

	if (slot >= MALI_JS_COUNT || in_first_slot == MALI_JS_FLUSH_ID_NEXT(0))
		return GR_OK;
	if (action->access.flags & GR_SAVED)
		return gr_refuse(gr, GR_REASON_VALUE_SAVED, reg, 0, action->access.mask);
	if (slot != words[MALI_WORD_SLOT])
		progress->written = 0;
	words[MALI_WORD_SLOT] = slot;
	switch (in_first_slot) {
	case MALI_JS_HEAD_NEXT_LO(0):
		words[MALI_WORD_HEAD] = words[MALI_WORD_HEAD] >> 32 << 32 | value;
		progress->written |= HEAD_LOW;
		return GR_OK;
	case MALI_JS_HEAD_NEXT_HI(0):
		words[MALI_WORD_HEAD] = (uint32_t)words[MALI_WORD_HEAD] | value << 32;
		progress->written |= HEAD_HIGH;
		return GR_OK;
	case MALI_JS_AFFINITY_NEXT_LO(0):
		words[MALI_WORD_CORES] = value;
		return check_cores(gr, slot, value);
	case MALI_JS_CONFIG_NEXT(0):
		words[MALI_WORD_FLAGS] = value;
		return GR_OK;
	case MALI_JS_COMMAND_NEXT(0):
		GR_TRY(gr_start_job(progress, progress->written == (HEAD_LOW | HEAD_HIGH)));
		return gr_check_mapped(gr, words[MALI_WORD_HEAD], JOB_HEADER_SIZE,
				       GR_E_JOB_UNMAPPED);
	default:
		return GR_OK;
	}
}

static bool awaits_job(const struct gr_progress *progress, const struct gr_action *wait)
{
	uint64_t done = 1ULL << progress->words[MALI_WORD_SLOT];

	return (wait->poll.reg == MALI_JOB_IRQ_RAWSTAT || wait->poll.reg == MALI_JOB_IRQ_STATUS) &&
	       wait->poll.value & wait->poll.mask & done;
}

static gr_result check_read(struct gr *gr, struct gr_progress *progress,
			    const struct gr_action *action)
{
	if (!find_rule((uint32_t)action->access.reg, GR_MAY_READ))
		return gr_refuse(gr, GR_REASON_NOT_READABLE, action->access.reg, 0, 0);
	if (action->opcode == GR_OP_WAIT && awaits_job(progress, action))
		progress->job_running = false;
	return GR_OK;
}

static gr_result check_action(struct gr *gr, struct gr_progress *progress,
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
		return check_job(gr, action);
	case GR_OP_SET_PAGE_TABLE:
		return gr_check_page_table(gr, action, targets, GR_COUNT_OF(targets),
					   MALI_PRODUCT_MASK);
	default:
		return GR_OK;
	}
}

void gr_mali_rules(struct gr_rules *rules)
{
	static const struct gr_interface interface = {
		.number = MALI_INTERFACE_NUMBER,
		.product_mask = MALI_PRODUCT_MASK,
		.address_bits = MALI_ADDRESS_BITS,
		.pointer_size = MALI_POINTER_SIZE,
		.line_count = MALI_LINE_COUNT,
		.job_line = MALI_LINE_JOB,
		.fault_lines = 1U << MALI_LINE_MMU,
		.word_count = MALI_WORD_COUNT,
		.word_size = MALI_JOB_WORD_SIZE,
		.address_words = MALI_ADDRESS_WORDS,
	};

	rules->interface = &interface;
	rules->check_target = check_target;
	rules->check_action = check_action;
	rules->grow_per_core = gr_grow_per_core;
	rules->link_job = gr_mali_link_job;
}
