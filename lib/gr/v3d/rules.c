/*
 * What a recording may ask of a V3D GPU. A reset turns its MMU off, and every address is then a
 * physical one. So a recording writes no register until the nano driver has set the page table.
 */
#include "gr/rules.h"
#include "gr/v3d/v3d.h"

enum {
	INSTRUCTION_SIZE = 8,
	ALL_WORDS = (1 << V3D_WORD_COUNT) - 1
};

static const struct gr_register_rule register_rules[] = { V3D_REGISTER_RULES };
static const struct gr_target targets[] = { V3D_PAGE_TABLES };

static gr_result check_target(struct gr *gr)
{
	return gr_check_target(gr, targets, GR_COUNT_OF(targets), V3D_PRODUCT_MASK);
}

static gr_result check_access(struct gr *gr, uint32_t reg, unsigned needs, uint32_t value)
{
	const struct gr_register_rule *rule =
		gr_find_rule(register_rules, GR_COUNT_OF(register_rules), reg, needs);

	if (!rule)
		return gr_refuse(
			gr, needs == GR_MAY_READ ? GR_REASON_NOT_READABLE : GR_REASON_NOT_WRITABLE,
			reg, 0, value);
	return value & ~rule->bits ? gr_refuse(gr, GR_REASON_VALUE_BITS, reg, rule->bits, value)
				   : GR_OK;
}

/* Safety does not rest on this, since the MMU checks addresses. So a replay need not repeat it. */
static gr_result check_address(struct gr *gr, uint32_t reg, uint32_t value)
{
	if (gr->loaded)
		return GR_OK;
	switch (reg) {
	case V3D_CSD_QUEUED_CFG5:
		return gr_check_mapped(gr, value & V3D_CSD_CFG5_ADDRESS, INSTRUCTION_SIZE,
				       GR_E_JOB_UNMAPPED);
	case V3D_CSD_QUEUED_CFG6: /* This is 0 for a shader with no uniforms. */
	case V3D_CLE_CT0QBA:
	case V3D_CLE_CT1QBA:
		return gr_check_mapped(gr, value, value != 0, GR_E_JOB_UNMAPPED);
	default:
		return GR_OK;
	}
}

static gr_result check_job(struct gr *gr, const struct gr_action *action)
{
	static const uint32_t allowed[V3D_WORD_COUNT] = { V3D_WORD_BITS };

	if (gr_v3d_word(action, V3D_WORD_COUNT))
		return GR_REASON_OPERAND;
#pragma GCC unroll 8
	for (unsigned i = 0; i < V3D_WORD_COUNT; i++)
		if (gr_v3d_word(action, i) & ~allowed[i])
			return gr_refuse(gr, GR_REASON_VALUE_BITS, gr_v3d_word_register(i),
					 allowed[i], gr_v3d_word(action, i));
	GR_TRY(check_address(gr, V3D_CSD_QUEUED_CFG5, gr_v3d_word(action, V3D_WORD_CODE)));
	return check_address(gr, V3D_CSD_QUEUED_CFG6, gr_v3d_word(action, V3D_WORD_UNIFORMS));
}

/* Follows a job that is spelled out in register writes. */
static gr_result track_job(struct gr_progress *progress, uint32_t reg, uint32_t value)
{
	for (unsigned i = 0; i < V3D_WORD_COUNT; i++) {
		if (reg == gr_v3d_word_register(i)) {
			progress->words[i] = value;
			progress->written |= 1U << i;
		}
	}
	bool is_compute = reg == V3D_CSD_QUEUED_CFG0;

	if (!is_compute && reg != V3D_CLE_CT0QEA && reg != V3D_CLE_CT1QEA && reg != V3D_TFU_ICFG)
		return GR_OK;
	progress->not_compute = !is_compute;
	return gr_start_job(progress, !is_compute || progress->written == ALL_WORDS);
}

static gr_result check_write(struct gr *gr, struct gr_progress *progress,
			     const struct gr_action *action)
{
	uint32_t reg = (uint32_t)action->access.reg, value = (uint32_t)action->access.value;

	/* Each register that a recording writes is a command or a word, so it is given whole. */
	if (action->access.mask != UINT32_MAX)
		return gr_refuse(gr, GR_REASON_PARTIAL_WRITE, reg, 0, value);
	GR_TRY(check_access(gr, reg, GR_MAY_WRITE, value));
	GR_TRY(check_address(gr, reg, value));
	if (action->access.flags & GR_SAVED)
		return gr_refuse(gr, GR_REASON_VALUE_SAVED, reg, 0, UINT32_MAX);
	return progress->table_set ? track_job(progress, reg, value) : GR_REASON_NO_PAGE_TABLE;
}

static bool awaits_job(const struct gr_action *wait)
{
	uint64_t bits = wait->poll.value & wait->poll.mask;

	return wait->poll.reg == V3D_CTL_INT_STS
		       ? bits & (V3D_INT_CSDDONE | V3D_INT_FLDONE | V3D_INT_FRDONE)
		       : wait->poll.reg == V3D_HUB_INT_STS && bits & V3D_HUB_INT_TFUC;
}

static gr_result check_action(struct gr *gr, struct gr_progress *progress,
			      const struct gr_action *action)
{
	switch (action->opcode) {
	case GR_OP_READ:
	case GR_OP_WAIT:
		if (action->opcode == GR_OP_WAIT && awaits_job(action))
			progress->job_running = false;
		return check_access(gr, (uint32_t)action->access.reg, GR_MAY_READ, 0);
	case GR_OP_WRITE:
		return check_write(gr, progress, action);
	case GR_OP_RUN_JOB:
		return check_job(gr, action);
	case GR_OP_RESET:
		progress->written = 0;
		return GR_OK;
	case GR_OP_SET_PAGE_TABLE:
		return gr_check_page_table(gr, action, targets, GR_COUNT_OF(targets),
					   V3D_PRODUCT_MASK);
	default:
		return GR_OK;
	}
}

void gr_v3d_rules(struct gr_rules *rules)
{
	static const struct gr_interface interface = {
		.number = V3D_INTERFACE_NUMBER,
		.product_mask = V3D_PRODUCT_MASK,
		.address_bits = V3D_ADDRESS_BITS,
		.pointer_size = V3D_POINTER_SIZE,
		.line_count = V3D_LINE_COUNT,
		.job_line = V3D_LINE_GPU,
		.word_count = V3D_WORD_COUNT,
		.word_size = V3D_JOB_WORD_SIZE,
		.address_words = V3D_ADDRESS_WORDS,
	};

	rules->interface = &interface;
	rules->check_target = check_target;
	rules->check_action = check_action;
}
