#include "model/mali/core/lower.h"

#include "model/mali/core/alu.h"
#include "model/mali/core/message.h"

struct lowering {
	struct draft *draft;
	const struct site *site;
	const struct mali_instruction *instruction;
	const union mali_modifiers *with;
	const value_id *in;
	value_id *out;
};

/* Each is false if it has no steps for these modifiers. Any that it made are then never used. */
typedef bool rule(const struct lowering *it);

static value_id binary(const struct lowering *it, enum kernel kernel, value_id a, value_id b)
{
	return draft_compute(it->draft, kernel, a, b, ROW_ZERO, 0);
}

static value_id unary(const struct lowering *it, enum kernel kernel, value_id a)
{
	return binary(it, kernel, a, ROW_ZERO);
}

static value_id with_constant(const struct lowering *it, enum kernel kernel, value_id a, uint32_t b)
{
	return binary(it, kernel, a, draft_constant(it->draft, b));
}

static value_id select_by(const struct lowering *it, value_id mask, value_id yes, value_id no)
{
	return draft_compute(it->draft, KERNEL_SELECT, mask, yes, no, 0);
}

static value_id test(const struct lowering *it, enum kernel kernel, value_id a, value_id b,
		     uint32_t truth)
{
	return draft_compute(it->draft, kernel, a, b, ROW_ZERO, truth);
}

static enum alu_kind type_kind(const struct lowering *it)
{
	return alu_type_of(it->with->type).kind;
}

static bool give(const struct lowering *it, value_id result)
{
	it->out[OUTPUT_RESULT] = result;
	return true;
}

static value_id extract(const struct lowering *it, value_id word, unsigned first, unsigned bits,
			bool is_signed)
{
	word = with_constant(it, KERNEL_SHIFT_LEFT, word, 32 - first - bits);
	return with_constant(it, is_signed ? KERNEL_SHIFT_SIGNED : KERNEL_SHIFT_RIGHT, word,
			     32 - bits);
}

/* The byte or half that a source's lane names, or else its lowest `bits`, as a whole word. */
static value_id narrow_source(const struct lowering *it, unsigned source, unsigned bits,
			      bool is_signed)
{
	unsigned lane = it->with->lane[source];

	if (lane == MALI_LANE_H0 || lane == MALI_LANE_H1)
		return extract(it, it->in[source], 16 * (lane - MALI_LANE_H0), 16, is_signed);
	if (lane >= MALI_LANE_B0 && lane <= MALI_LANE_B3)
		return extract(it, it->in[source], 8 * (lane - MALI_LANE_B0), 8, is_signed);
	return extract(it, it->in[source], 0, bits, is_signed);
}

static value_id integer_source(const struct lowering *it, unsigned source)
{
	bool is_signed = type_kind(it) == ALU_SIGNED || it->with->extend == MALI_EXTEND_SEXT;
	value_id value = narrow_source(it, source, 32, is_signed);

	return with_constant(it, KERNEL_XOR, value, it->with->invert[source] ? UINT32_MAX : 0);
}

static value_id float_source(const struct lowering *it, unsigned source)
{
	value_id value = it->in[source];

	if (it->with->lane[source])
		value = unary(it, KERNEL_FROM_HALF, narrow_source(it, source, 16, false));
	if (it->with->abs[source])
		value = with_constant(it, KERNEL_AND, value, ~FP_SIGN32);
	return with_constant(it, KERNEL_XOR, value, it->with->neg[source] ? FP_SIGN32 : 0);
}

static value_id any_source(const struct lowering *it, unsigned source)
{
	return type_kind(it) == ALU_FLOAT ? float_source(it, source) : integer_source(it, source);
}

static bool give_float(const struct lowering *it, value_id value)
{
	enum mali_clamp clamp = it->with->clamp;

	if (clamp)
		value = with_constant(it, KERNEL_FMAX, value,
				      clamp == MALI_CLAMP_CLAMP_M1_1 ? FP_SIGN32 | FP_ONE32 : 0);
	if (clamp && clamp != MALI_CLAMP_CLAMP_0_INF)
		value = with_constant(it, KERNEL_FMIN, value, FP_ONE32);
	return !it->with->round && !it->with->sem && give(it, value);
}

static bool lower_fma(const struct lowering *it)
{
	value_id a = float_source(it, 0), b = float_source(it, 1), c = float_source(it, 2);

	return give_float(it, draft_compute(it->draft, KERNEL_FMA, a, b, c, 0));
}

/* In mode n, a zero factor makes the other one a zero too. */
static bool lower_fma_rscale(const struct lowering *it)
{
	struct step step = draft_blank_step();
	value_id *in = step.rows.in, zero;

	if (it->with->special && it->with->special != MALI_SPECIAL_N)
		return false;
	for (unsigned i = 0; i < 3; i++)
		in[i] = float_source(it, i);
	in[3] = it->in[3];
	zero = binary(it, KERNEL_OR, test(it, KERNEL_FLOAT_EQUAL, in[0], ROW_ZERO, ~FP_SIGN32),
		      test(it, KERNEL_FLOAT_EQUAL, in[1], ROW_ZERO, ~FP_SIGN32));
	for (unsigned i = 0; i < 2 && it->with->special; i++)
		in[i] = select_by(it, zero, ROW_ZERO, in[i]);
	draft_add(it->draft, KERNEL_FMA_SCALE, &step, 1);
	return give_float(it, step.rows.out[0]);
}

static bool lower_float_pair(const struct lowering *it)
{
	enum mali_op op = it->instruction->op;
	enum kernel extreme = op == MALI_OP_FMIN ? KERNEL_FMIN : KERNEL_FMAX;
	value_id a = float_source(it, 0), b = float_source(it, 1);

	return give_float(it, binary(it, op == MALI_OP_FADD ? KERNEL_FADD : extreme, a, b));
}

static bool lower_reciprocal(const struct lowering *it)
{
	return give_float(it, unary(it, KERNEL_RECIPROCAL, float_source(it, 0)));
}

static bool lower_conversion(const struct lowering *it)
{
	static const struct {
		uint8_t kernel, bits, is_signed, round;
	} conversions[MALI_OP_COUNT] = {
		[MALI_OP_F16_TO_F32] = { KERNEL_FROM_HALF, 16, false, MALI_ROUND_NONE },
		[MALI_OP_F32_TO_S32] = { KERNEL_TO_SIGNED, 32, false, MALI_ROUND_RTZ },
		[MALI_OP_F32_TO_U32] = { KERNEL_TO_UNSIGNED, 32, false, MALI_ROUND_RTZ },
		[MALI_OP_S32_TO_F32] = { KERNEL_FROM_SIGNED, 32, true, MALI_ROUND_NONE },
		[MALI_OP_U32_TO_F32] = { KERNEL_FROM_UNSIGNED, 32, false, MALI_ROUND_NONE },
		[MALI_OP_S16_TO_F32] = { KERNEL_FROM_SIGNED, 16, true, MALI_ROUND_NONE },
		[MALI_OP_U16_TO_F32] = { KERNEL_FROM_SIGNED, 16, false, MALI_ROUND_NONE },
		[MALI_OP_S8_TO_F32] = { KERNEL_FROM_SIGNED, 8, true, MALI_ROUND_NONE },
		[MALI_OP_U8_TO_F32] = { KERNEL_FROM_SIGNED, 8, false, MALI_ROUND_NONE },
		[MALI_OP_S16_TO_S32] = { KERNEL_COPY, 16, true, MALI_ROUND_NONE },
		[MALI_OP_U16_TO_U32] = { KERNEL_COPY, 16, false, MALI_ROUND_NONE },
		[MALI_OP_S8_TO_S32] = { KERNEL_COPY, 8, true, MALI_ROUND_NONE },
		[MALI_OP_U8_TO_U32] = { KERNEL_COPY, 8, false, MALI_ROUND_NONE },
	};
	enum mali_op op = it->instruction->op;
	enum kernel kernel = conversions[op].kernel;
	value_id value = narrow_source(it, 0, conversions[op].bits, conversions[op].is_signed);

	return it->with->round == conversions[op].round &&
	       give(it, kernel == KERNEL_COPY ? value : unary(it, kernel, value));
}

static bool lower_move(const struct lowering *it)
{
	return give(it, it->in[0]);
}

static bool lower_mkvec(const struct lowering *it)
{
	unsigned count = it->instruction->source_count, bits = 32 / count;
	value_id word = ROW_ZERO;

	for (unsigned i = 0; i < count; i++)
		word = binary(it, KERNEL_OR, word,
			      with_constant(it, KERNEL_SHIFT_LEFT,
					    narrow_source(it, i, bits, false), i * bits));
	return give(it, word);
}

/* Most integer instructions are (a `first` x) `second` y, or y `second` (a `first` x). */
static const struct two_steps {
	uint8_t first, x, second, y;
	bool reversed;
} two_steps[MALI_OP_COUNT] = {
	[MALI_OP_IADD] = { KERNEL_ADD, 1, KERNEL_OR, 3, false },
	[MALI_OP_ISUB] = { KERNEL_SUBTRACT, 1, KERNEL_OR, 3, false },
	[MALI_OP_IMUL] = { KERNEL_MULTIPLY, 1, KERNEL_OR, 3, false },
	[MALI_OP_AND] = { KERNEL_AND, 1, KERNEL_OR, 3, false },
	[MALI_OP_OR] = { KERNEL_OR, 1, KERNEL_OR, 3, false },
	[MALI_OP_XOR] = { KERNEL_XOR, 1, KERNEL_OR, 3, false },
	[MALI_OP_LSHIFT] = { KERNEL_SHIFT_LEFT, 1, KERNEL_OR, 3, false },
	[MALI_OP_RSHIFT] = { KERNEL_SHIFT_RIGHT, 1, KERNEL_OR, 3, false },
	[MALI_OP_IMAD] = { KERNEL_MULTIPLY, 1, KERNEL_ADD, 2, false },
	[MALI_OP_IMSUB] = { KERNEL_MULTIPLY, 1, KERNEL_SUBTRACT, 2, false },
	[MALI_OP_IMRSUB] = { KERNEL_MULTIPLY, 1, KERNEL_SUBTRACT, 2, true },
	[MALI_OP_LSHIFT_AND] = { KERNEL_SHIFT_LEFT, 2, KERNEL_AND, 1, false },
	[MALI_OP_LSHIFT_OR] = { KERNEL_SHIFT_LEFT, 2, KERNEL_OR, 1, false },
	[MALI_OP_LSHIFT_XOR] = { KERNEL_SHIFT_LEFT, 2, KERNEL_XOR, 1, false },
	[MALI_OP_LSHIFT_ADD] = { KERNEL_SHIFT_LEFT, 2, KERNEL_ADD, 1, false },
	[MALI_OP_LSHIFT_SUB] = { KERNEL_SHIFT_LEFT, 2, KERNEL_SUBTRACT, 1, false },
	[MALI_OP_LSHIFT_RSUB] = { KERNEL_SHIFT_LEFT, 2, KERNEL_SUBTRACT, 1, true },
	[MALI_OP_RSHIFT_AND] = { KERNEL_SHIFT_RIGHT, 2, KERNEL_AND, 1, false },
	[MALI_OP_RSHIFT_OR] = { KERNEL_SHIFT_RIGHT, 2, KERNEL_OR, 1, false },
	[MALI_OP_RSHIFT_XOR] = { KERNEL_SHIFT_RIGHT, 2, KERNEL_XOR, 1, false },
	[MALI_OP_RSHIFT_ADD] = { KERNEL_SHIFT_RIGHT, 2, KERNEL_ADD, 1, false },
	[MALI_OP_RSHIFT_SUB] = { KERNEL_SHIFT_RIGHT, 2, KERNEL_SUBTRACT, 1, false },
	[MALI_OP_RSHIFT_RSUB] = { KERNEL_SHIFT_RIGHT, 2, KERNEL_SUBTRACT, 1, true },
	[MALI_OP_ARSHIFT_ADD] = { KERNEL_SHIFT_SIGNED, 2, KERNEL_ADD, 1, false },
	[MALI_OP_ARSHIFT_SUB] = { KERNEL_SHIFT_SIGNED, 2, KERNEL_SUBTRACT, 1, false },
	[MALI_OP_ARSHIFT_RSUB] = { KERNEL_SHIFT_SIGNED, 2, KERNEL_SUBTRACT, 1, true },
};

/* None of them has a source 3, so it reads as zero. */
static bool lower_two_steps(const struct lowering *it)
{
	const struct two_steps *steps = &two_steps[it->instruction->op];
	value_id a = binary(it, steps->first, it->in[0], integer_source(it, steps->x));
	value_id y = integer_source(it, steps->y);

	a = binary(it, steps->second, steps->reversed ? y : a, steps->reversed ? a : y);
	return !it->with->saturate &&
	       give(it, with_constant(it, KERNEL_XOR, a, it->with->invert_result ? UINT32_MAX : 0));
}

static bool lower_arshift(const struct lowering *it)
{
	value_id amount = integer_source(it, it->instruction->source_count - 1U);

	return give(it, binary(it, KERNEL_SHIFT_SIGNED, it->in[0], amount));
}

static bool lower_with_carry(const struct lowering *it)
{
	enum kernel kernel = it->instruction->op == MALI_OP_IADDC ? KERNEL_ADD : KERNEL_SUBTRACT;
	value_id carry = with_constant(it, KERNEL_AND, it->in[2], 1);

	return give(it, binary(it, kernel, binary(it, kernel, it->in[0], it->in[1]), carry));
}

static bool lower_iabs(const struct lowering *it)
{
	value_id sign = with_constant(it, KERNEL_SHIFT_SIGNED, it->in[0], 31);

	return give(it, binary(it, KERNEL_SUBTRACT, binary(it, KERNEL_XOR, it->in[0], sign), sign));
}

static value_id extreme(const struct lowering *it, bool maximum, value_id a, value_id b)
{
	enum kernel above = it->with->type == MALI_TYPE_S32 ? KERNEL_SIGNED_ABOVE : KERNEL_ABOVE;

	return select_by(it, test(it, above, a, b, UINT32_MAX), maximum ? a : b, maximum ? b : a);
}

static bool lower_three_way(const struct lowering *it)
{
	enum mali_op op = it->instruction->op;
	value_id first = extreme(it, op != MALI_OP_IMIN3, it->in[0], it->in[1]);

	return give(it, extreme(it, op == MALI_OP_IMAX3, first, it->in[2]));
}

static bool compare(const struct lowering *it, value_id a, value_id b, uint32_t truth,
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

static bool lower_compare(const struct lowering *it)
{
	static const uint32_t truths[] = {
		1, [MALI_RESULT_F1] = FP_ONE32, [MALI_RESULT_M1] = UINT32_MAX
	};
	value_id a = any_source(it, 0), b = any_source(it, 1);

	return compare(it, a, b, truths[it->with->result], &it->out[OUTPUT_RESULT]);
}

static bool lower_csel(const struct lowering *it)
{
	value_id mask;

	return compare(it, it->in[0], it->in[1], UINT32_MAX, &mask) &&
	       give(it, select_by(it, mask, it->in[2], it->in[3]));
}

static bool lower_mux(const struct lowering *it)
{
	value_id mask = it->in[2];

	if (it->with->mux == MALI_MUX_NEG)
		mask = with_constant(it, KERNEL_SHIFT_SIGNED, mask, 31);
	else if (it->with->mux != MALI_MUX_BIT)
		mask = test(it, it->with->mux ? KERNEL_FLOAT_EQUAL : KERNEL_EQUAL, mask, ROW_ZERO,
			    UINT32_MAX);
	return give(it, select_by(it, mask, it->in[0], it->in[1]));
}

static bool lower_branch(const struct lowering *it)
{
	value_id a = any_source(it, 0);
	value_id b = it->instruction->op == MALI_OP_BRANCHZ ? ROW_ZERO : any_source(it, 1);

	return compare(it, a, b, UINT32_MAX, &it->out[OUTPUT_RESULT]);
}

static bool lower_jump(const struct lowering *it)
{
	return give(it, draft_constant(it->draft, UINT32_MAX));
}

/* The low word of a + b, with the high word of that sum added to `high`. */
static value_id add_wide(const struct lowering *it, value_id a, value_id b, value_id *high)
{
	value_id low = binary(it, KERNEL_ADD, a, b);

	*high = binary(it, KERNEL_ADD, *high, test(it, KERNEL_ABOVE, a, low, 1));
	return low;
}

static bool lower_shaddxl(const struct lowering *it)
{
	unsigned shift = it->with->shift;
	value_id offset = integer_source(it, 1), *carry = &it->out[OUTPUT_CARRY];

	if (it->with->type == MALI_TYPE_S32)
		*carry = with_constant(it, KERNEL_SHIFT_SIGNED, offset, shift ? 32 - shift : 31);
	else
		*carry = shift ? with_constant(it, KERNEL_SHIFT_RIGHT, offset, 32 - shift)
			       : ROW_ZERO;
	return give(it, add_wide(it, it->in[0], with_constant(it, KERNEL_SHIFT_LEFT, offset, shift),
				 carry));
}

static value_id high_word_of_sum(const struct lowering *it, value_id base, value_id offset)
{
	const union mali_modifiers *low = &it->site->tuple->fma.instruction.with;

	if (low->type == MALI_TYPE_I64)
		base = binary(it, KERNEL_ADD, base,
			      with_constant(it, KERNEL_SHIFT_LEFT, offset, low->shift));
	return binary(it, KERNEL_ADD, base, it->in[INPUT_CARRY]);
}

static bool lower_shaddxh(const struct lowering *it)
{
	return give(it, high_word_of_sum(it, it->in[0], it->in[1]));
}

static bool lower_wide_multiply(const struct lowering *it)
{
	const value_id *low = it->in, *high = it->in + WIDE_SOURCES;
	value_id sum = binary(it, KERNEL_MULTIPLY_HIGH, low[0], low[1]);

	sum = binary(it, KERNEL_ADD, sum, binary(it, KERNEL_MULTIPLY, low[0], high[1]));
	sum = binary(it, KERNEL_ADD, sum, binary(it, KERNEL_MULTIPLY, high[0], low[1]));
	it->out[OUTPUT_CARRY] = binary(it, KERNEL_ADD, sum, high[2]);
	return give(it, add_wide(it, binary(it, KERNEL_MULTIPLY, low[0], low[1]), low[2],
				 &it->out[OUTPUT_CARRY]));
}

/* By a constant, as in a division by one. */
static bool lower_right_double(const struct lowering *it)
{
	struct value amount = it->draft->values.items[it->in[2]];
	unsigned by = amount.constant & 63;
	value_id low = it->in[by < 32 ? 0 : 1], high = by < 32 ? it->in[1] : ROW_ZERO;

	if (!amount.is_constant || it->with->lane[2] || it->with->part)
		return false;
	by %= 32;
	low = with_constant(it, KERNEL_SHIFT_RIGHT, low, by);
	it->out[OUTPUT_CARRY] = with_constant(it, KERNEL_SHIFT_RIGHT, high, by);
	return give(it, by ? binary(it, KERNEL_OR, low,
				    with_constant(it, KERNEL_SHIFT_LEFT, high, 32 - by))
			   : low);
}

static bool lower_shift_double(const struct lowering *it)
{
	return give(it, it->in[INPUT_CARRY]);
}

static bool lower_memory(const struct lowering *it)
{
	enum address_form form = message_address_form(it->site);
	unsigned size = message_size(it->instruction), segment = it->with->segment;
	bool is_load = it->instruction->op == MALI_OP_LOAD;
	struct step step = draft_blank_step();
	value_id *low = &step.rows.in[0], *high = &step.rows.in[1];

	if (size % 4 || it->with->part || segment == MALI_SEGMENT_UBO ||
	    __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
		return false;
	*low = it->in[form == ADDRESS_WIDE_SUM ? INPUT_FMA : 0];
	*high = form == ADDRESS_PLAIN ? it->in[1] : high_word_of_sum(it, it->in[1], it->in[0]);
	if (segment == MALI_SEGMENT_TL || segment == MALI_SEGMENT_WLS) {
		*high = segment == MALI_SEGMENT_TL ? ROW_TLS_HIGH : ROW_WLS_HIGH;
		*low = add_wide(it, segment == MALI_SEGMENT_TL ? ROW_TLS_LOW : ROW_WLS_LOW, *low,
				high);
	}
	step.immediate = size / 4;
	for (unsigned i = INPUT_STAGING; i < INPUT_COUNT; i++)
		step.rows.in[i] = it->in[i];
	draft_add(it->draft, is_load ? KERNEL_LOAD : KERNEL_STORE, &step, is_load ? size / 4 : 0);
	for (unsigned i = 0; i < OUTPUT_COUNT; i++)
		it->out[i] = step.rows.out[i];
	return true;
}

static rule *const rules[MALI_OP_COUNT] = {
	[MALI_OP_NOP] = lower_move, /* a missing source reads as zero */
	[MALI_OP_BARRIER] = lower_move,
	[MALI_OP_MOV] = lower_move,
	[MALI_OP_MKVEC] = lower_mkvec,
	[MALI_OP_FMA] = lower_fma,
	[MALI_OP_FMA_RSCALE] = lower_fma_rscale,
	[MALI_OP_FADD] = lower_float_pair,
	[MALI_OP_FMIN] = lower_float_pair,
	[MALI_OP_FMAX] = lower_float_pair,
	[MALI_OP_FRCP] = lower_reciprocal,
	[MALI_OP_F16_TO_F32] = lower_conversion,
	[MALI_OP_F32_TO_S32] = lower_conversion,
	[MALI_OP_F32_TO_U32] = lower_conversion,
	[MALI_OP_S32_TO_F32] = lower_conversion,
	[MALI_OP_U32_TO_F32] = lower_conversion,
	[MALI_OP_S16_TO_F32] = lower_conversion,
	[MALI_OP_U16_TO_F32] = lower_conversion,
	[MALI_OP_S8_TO_F32] = lower_conversion,
	[MALI_OP_U8_TO_F32] = lower_conversion,
	[MALI_OP_S16_TO_S32] = lower_conversion,
	[MALI_OP_U16_TO_U32] = lower_conversion,
	[MALI_OP_S8_TO_S32] = lower_conversion,
	[MALI_OP_U8_TO_U32] = lower_conversion,
	[MALI_OP_ARSHIFT] = lower_arshift,
	[MALI_OP_IADDC] = lower_with_carry,
	[MALI_OP_ISUBB] = lower_with_carry,
	[MALI_OP_IABS] = lower_iabs,
	[MALI_OP_IMAX3] = lower_three_way,
	[MALI_OP_IMIN3] = lower_three_way,
	[MALI_OP_ICLAMP] = lower_three_way,
	[MALI_OP_FCMP] = lower_compare,
	[MALI_OP_ICMP] = lower_compare,
	[MALI_OP_CSEL] = lower_csel,
	[MALI_OP_MUX] = lower_mux,
	[MALI_OP_BRANCH] = lower_branch,
	[MALI_OP_BRANCHZ] = lower_branch,
	[MALI_OP_JUMP] = lower_jump,
	[MALI_OP_SHADDXL] = lower_shaddxl,
	[MALI_OP_SHADDXH] = lower_shaddxh,
	[MALI_OP_RSHIFT_DOUBLE] = lower_right_double,
	[MALI_OP_SHIFT_DOUBLE] = lower_shift_double,
	[MALI_OP_LOAD] = lower_memory,
	[MALI_OP_STORE] = lower_memory,
};

/* The rules are for one number to a word, and floats that behave as usual. */
static rule *find_rule(const struct site *site)
{
	const struct mali_instruction *instruction = &site->operation->instruction;
	uint64_t header = site->clause->header;

	if (mali_clause_is_wide(site->clause))
		return instruction->op == MALI_OP_IMAD ? lower_wide_multiply : NULL;
	if (mali_bits_get(header, MALI_BITS_HEADER_FLUSH_TO_ZERO) ||
	    mali_bits_get(header, MALI_BITS_HEADER_SUPPRESS_INF) ||
	    mali_bits_get(header, MALI_BITS_HEADER_SUPPRESS_NAN))
		return NULL;
	if (alu_type_of(instruction->with.type).bits != 32 && instruction->op != MALI_OP_MKVEC &&
	    !mali_op_is_branch(instruction->op))
		return NULL;
	return two_steps[instruction->op].x ? lower_two_steps : rules[instruction->op];
}

void lower_operation(struct draft *draft, const struct site *site, struct operation_rows *values)
{
	const struct mali_instruction *instruction = &site->operation->instruction;
	struct lowering it = {
		draft, site, instruction, &instruction->with, values->in, values->out
	};
	struct step step = draft_blank_step();
	rule *lower = find_rule(site);

	for (unsigned i = 0; i < OUTPUT_COUNT; i++)
		values->out[i] = ROW_ZERO;
	if (lower && lower(&it))
		return;
	for (unsigned i = 0; i < INPUT_COUNT; i++)
		step.rows.in[i] = values->in[i];
	step.site = *site;
	draft_add(draft, KERNEL_GENERAL, &step, OUTPUT_COUNT);
	*values = step.rows;
}
