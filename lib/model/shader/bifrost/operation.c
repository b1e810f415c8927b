#include "model/shader/bifrost/operation.h"

#include "model/shader/bifrost/alu.h"
#include "model/shader/bifrost/message.h"

/* What CLPER reads from a thread that is not running. */
static const uint32_t inactive_values[MALI_INACTIVE_COUNT] = {
	[MALI_INACTIVE_UMAX] = 0xffffffff,   [MALI_INACTIVE_I1] = 1,
	[MALI_INACTIVE_V2I1] = 0x00010001,   [MALI_INACTIVE_SMIN] = 0x80000000,
	[MALI_INACTIVE_SMAX] = 0x7fffffff,   [MALI_INACTIVE_V2SMIN] = 0x80008000,
	[MALI_INACTIVE_V2SMAX] = 0x7fff7fff, [MALI_INACTIVE_V4SMIN] = 0x80808080,
	[MALI_INACTIVE_V4SMAX] = 0x7f7f7f7f, [MALI_INACTIVE_F1] = 0x3f800000,
	[MALI_INACTIVE_V2F1] = 0x3c003c00,   [MALI_INACTIVE_INFN] = 0xff800000,
	[MALI_INACTIVE_INF] = 0x7f800000,    [MALI_INACTIVE_V2INFN] = 0xfc00fc00,
	[MALI_INACTIVE_V2INF] = 0x7c007c00,
};

bool operation_is_atomic(enum mali_op op)
{
	return op == MALI_OP_ATOM_CX || op == MALI_OP_AXCHG || op == MALI_OP_ACMPXCHG ||
	       op == MALI_OP_ACMPSTORE;
}

bool operation_crosses_lanes(enum mali_op op)
{
	return op == MALI_OP_CLPER || op == MALI_OP_CLPER_OLD || op == MALI_OP_WMASK ||
	       op == MALI_OP_BRANCH_DIVERG || op == MALI_OP_BRANCH_NO_DIVERG;
}

bool operation_is_known(const struct site *site)
{
	const struct mali_instruction *instruction = &site->operation->instruction;

	if (instruction->with.opaque || instruction->with.fill)
		return false;
	if (instruction->with.staging)
		return message_is_known(site);
	return operation_crosses_lanes(instruction->op) ||
	       alu_handles(instruction, &site->tuple->fma.instruction);
}

struct staging operation_staging(const struct site *site)
{
	return site->operation->instruction.with.staging ? message_staging(site)
							 : (struct staging){ 0, 0 };
}

uint16_t operation_special_row(const struct mali_operand *operand)
{
	static const uint16_t rows[] = { [MALI_FAU_ZERO] = ROW_ZERO,
					 [MALI_FAU_LANE_ID] = ROW_LANE_ID,
					 [MALI_FAU_WARP_ID] = ROW_WARP_ID,
					 [MALI_FAU_CORE_ID] = ROW_CORE_ID };

	if (operand->value / 2 > MALI_FAU_CORE_ID)
		return ROW_DISCARD;
	return operand->value % 2 ? ROW_ZERO : rows[operand->value / 2];
}

static uint32_t across_lanes(const struct batch *batch, const struct mali_instruction *instruction,
			     const struct row *a, const struct row *b, uint64_t lane)
{
	const union mali_modifiers *with = &instruction->with;
	uint64_t size = with->subgroup ? 1U << with->subgroup : 4, first, other;
	uint32_t mask = 0;

	if (mali_op_is_branch(instruction->op))
		size = batch->bindings->warp_width;
	first = lane & ~(size - 1);
	if (mali_op_is_branch(instruction->op)) {
		bool diverged = (batch->live & ~batch->active) >> first & alu_mask((unsigned)size);

		return diverged == (instruction->op == MALI_OP_BRANCH_DIVERG) ? UINT32_MAX : 0;
	}
	if (instruction->op == MALI_OP_WMASK) {
		FOR_EACH_BIT(i, batch->active >> first & alu_mask((unsigned)size))
			mask |= (uint32_t)(a->lanes[first + i] != 0) << i;
		return mask;
	}
	other = first + ((b->lanes[lane] ^ (with->lane_op == MALI_LANE_OP_XOR ? lane : 0)) % size);
	return batch->active >> other & 1 ? a->lanes[other] : inactive_values[with->inactive];
}

static void run_across_lanes(struct batch *batch, const struct site *site,
			     const struct operation_rows *rows)
{
	struct row a = batch->rows[rows->in[0]];

	FOR_EACH_BIT(lane, batch->active)
		batch->rows[rows->out[OUTPUT_RESULT]].lanes[lane] = across_lanes(
			batch, &site->operation->instruction, &a, &batch->rows[rows->in[1]], lane);
}

static void run_wide(struct batch *batch, const struct site *site,
		     const struct operation_rows *rows)
{
	enum mali_op op = site->operation->instruction.op;

	FOR_EACH_BIT(lane, batch->active) {
		uint64_t in[WIDE_SOURCES], result;

		for (unsigned i = 0; i < WIDE_SOURCES; i++)
			in[i] = batch_wide_value(batch, rows->in[i], rows->in[WIDE_SOURCES + i],
						 lane);
		result = op == MALI_OP_IMAD ? in[0] * in[1] + in[2] : in[0] * in[1] - in[2];
		if (op == MALI_OP_IMRSUB)
			result = -result;
		batch->rows[rows->out[OUTPUT_RESULT]].lanes[lane] = (uint32_t)result;
		batch->rows[rows->out[OUTPUT_CARRY]].lanes[lane] = (uint32_t)(result >> 32);
	}
}

static void run_arithmetic(struct batch *batch, const struct site *site,
			   const struct operation_rows *rows)
{
	struct alu alu = { .instruction = &site->operation->instruction,
			   .partner = &site->tuple->fma.instruction,
			   .header = site->clause->header };

	alu_prepare(&alu);
	FOR_EACH_BIT(lane, batch->active) {
		for (unsigned i = 0; i < MALI_MAX_SOURCES; i++)
			alu.in[i] = batch->rows[rows->in[i]].lanes[lane];
		alu.carry = batch->rows[rows->in[INPUT_CARRY]].lanes[lane];
		if (alu.instruction->with.segment)
			alu.segment_base =
				batch_segment_base(batch, alu.instruction->with.segment, lane);
		batch->rows[rows->out[OUTPUT_RESULT]].lanes[lane] = alu_evaluate(&alu);
		batch->rows[rows->out[OUTPUT_CARRY]].lanes[lane] = alu.carry;
	}
}

static bool run_message(struct batch *batch, const struct site *site,
			const struct operation_rows *rows)
{
	struct message message = { .batch = batch, .site = site };
	unsigned writes = message_staging(site).writes;

	FOR_EACH_BIT(lane, batch->active) {
		message.lane = lane;
		for (unsigned i = 0; i < INPUT_COUNT; i++)
			message.in[i] = batch->rows[rows->in[i]].lanes[lane];
		if (!message_send(&message))
			return false;
		for (unsigned i = 0; i < writes; i++)
			batch->rows[rows->out[i]].lanes[lane] = message.in[INPUT_STAGING + i];
	}
	return true;
}

bool operation_run(struct batch *batch, const struct site *site, const struct operation_rows *rows)
{
	if (site->operation->instruction.with.staging)
		return run_message(batch, site, rows);
	if (mali_clause_is_wide(site->clause))
		run_wide(batch, site, rows);
	else if (operation_crosses_lanes(site->operation->instruction.op))
		run_across_lanes(batch, site, rows);
	else
		run_arithmetic(batch, site, rows);
	return true;
}
