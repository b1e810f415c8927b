/* Chooses an instruction's rule. Those for comparisons, selections and branches are here. */
#include "model/shader/bifrost/compile.h"

#include "model/shader/bifrost/compile_rules.h"

static value_id any_source(const struct compilation *it, unsigned source)
{
	return type_kind(it) == ALU_FLOAT ? float_source(it, source) : integer_source(it, source);
}

static bool compare(const struct compilation *it, value_id a, value_id b, uint32_t truth,
		    value_id *result)
{
	static const uint8_t kernels[][MALI_CMPF_NE + 1] = {
		[ALU_UNSIGNED] = { 0, KERNEL_EQUAL, KERNEL_ABOVE, KERNEL_AT_LEAST, KERNEL_UNEQUAL },
		[ALU_SIGNED] = { 0, KERNEL_EQUAL, KERNEL_SIGNED_ABOVE, KERNEL_SIGNED_AT_LEAST,
				 KERNEL_UNEQUAL },
		[ALU_FLOAT] = { 0, KERNEL_FLOAT_EQUAL, KERNEL_FLOAT_ABOVE, KERNEL_FLOAT_AT_LEAST,
				KERNEL_FLOAT_UNEQUAL },
	};
	const uint8_t *kernel = kernels[type_kind(it)];
	enum mali_cmpf condition = it->with->cmpf;

	if (condition <= MALI_CMPF_NE)
		*result = test(it, kernel[condition], a, b, truth);
	else
		*result = test(it, kernel[condition == MALI_CMPF_LT ? MALI_CMPF_GT : MALI_CMPF_GE],
			       b, a, truth);
	return condition <= MALI_CMPF_LE;
}

static bool compile_compare(const struct compilation *it)
{
	static const uint32_t truths[] = {
		1, [MALI_RESULT_F1] = FP_ONE32, [MALI_RESULT_M1] = UINT32_MAX
	};
	value_id a = any_source(it, 0), b = any_source(it, 1);

	return compare(it, a, b, truths[it->with->result], &it->out[OUTPUT_RESULT]);
}

static bool compile_csel(const struct compilation *it)
{
	value_id mask;

	return compare(it, it->in[0], it->in[1], UINT32_MAX, &mask) &&
	       give(it, select_by(it, mask, it->in[2], it->in[3]));
}

static bool compile_mux(const struct compilation *it)
{
	value_id mask = it->in[2];

	if (it->with->mux == MALI_MUX_NEG)
		mask = with_constant(it, KERNEL_SHIFT_SIGNED, mask, 31);
	else if (it->with->mux != MALI_MUX_BIT)
		mask = test(it, it->with->mux ? KERNEL_FLOAT_EQUAL : KERNEL_EQUAL, mask, ROW_ZERO,
			    UINT32_MAX);
	return give(it, select_by(it, mask, it->in[0], it->in[1]));
}

static bool compile_branch(const struct compilation *it)
{
	value_id a = any_source(it, 0);
	value_id b = it->instruction->op == MALI_OP_BRANCHZ ? ROW_ZERO : any_source(it, 1);

	return compare(it, a, b, UINT32_MAX, &it->out[OUTPUT_RESULT]);
}

static bool compile_jump(const struct compilation *it)
{
	return give(it, draft_constant(it->draft, UINT32_MAX));
}

static rule *const select_rules[MALI_OP_COUNT] = {
	[MALI_OP_FCMP] = compile_compare,  [MALI_OP_ICMP] = compile_compare,
	[MALI_OP_CSEL] = compile_csel,     [MALI_OP_MUX] = compile_mux,
	[MALI_OP_BRANCH] = compile_branch, [MALI_OP_BRANCHZ] = compile_branch,
	[MALI_OP_JUMP] = compile_jump,
};

/* The rules are for one number to a word, and floats that behave as usual. */
static rule *find_rule(const struct site *site)
{
	const struct mali_instruction *instruction = &site->operation->instruction;
	uint64_t header = site->clause->header;

	if (mali_clause_is_wide(site->clause))
		return instruction->op == MALI_OP_IMAD ? compile_wide_multiply : NULL;
	if (mali_bits_get(header, MALI_BITS_HEADER_FLUSH_TO_ZERO) ||
	    mali_bits_get(header, MALI_BITS_HEADER_SUPPRESS_INF) ||
	    mali_bits_get(header, MALI_BITS_HEADER_SUPPRESS_NAN))
		return NULL;
	if (alu_type_of(instruction->with.type).bits != 32 && instruction->op != MALI_OP_MKVEC &&
	    instruction->op != MALI_OP_LOAD && !mali_op_is_branch(instruction->op))
		return NULL;
	if (float_rules[instruction->op])
		return float_rules[instruction->op];
	if (wide_rules[instruction->op])
		return wide_rules[instruction->op];
	return select_rules[instruction->op] ? select_rules[instruction->op]
					     : find_integer_rule(instruction->op);
}

static bool run_general(struct batch *batch, const struct step *step)
{
	return operation_run(batch, site_of(step), &step->rows);
}

const struct general_operation *compile_general(struct draft *draft, const struct site *site)
{
	struct site_operation *made = xcalloc(1, sizeof(*made));

	made->general = (struct general_operation){ run_general, operation_watch,
						    site->operation->instruction.with.staging };
	made->site = *site;
	ARRAY_PUSH(draft->program->general_operations, &made->general);
	return &made->general;
}

void compile_operation(struct draft *draft, const struct site *site, struct operation_rows *values)
{
	const struct mali_instruction *instruction = &site->operation->instruction;
	struct compilation it = { draft,      site,       instruction, &instruction->with,
				  values->in, values->out };
	struct step step = draft_blank_step();
	rule *found = find_rule(site);

	for (unsigned i = 0; i < OUTPUT_COUNT; i++)
		values->out[i] = ROW_ZERO;
	if (found && found(&it))
		return;
	for (unsigned i = 0; i < INPUT_COUNT; i++)
		step.rows.in[i] = values->in[i];
	step.general = compile_general(draft, site);
	draft_add(draft, KERNEL_GENERAL, &step, OUTPUT_COUNT);
	*values = step.rows;
}
