/*
 * The two units read before either writes, and conditions see the flags as they were. Where that
 * makes no difference, a result goes straight to its register, and a move is no step at all.
 */
#include "model/shader/qpu/compile.h"

enum {
	NO_TARGET = QPU_MAGIC + QPU_TARGET_NONE,
	SECOND_STREAM = QPU_MAGIC + QPU_TARGET_UNIFA,
	UPDATES_OF_A_TEST = QPU_FLAGS_ANDN - QPU_FLAGS_ANDZ
};

struct unit {
	const struct qpu_operation *operation;
	enum qpu_op op;
	unsigned sources[2], spare;       /* rows */
	unsigned target, changed, result; /* the last two are rows too */
	bool rotates;
};

struct pair {
	struct qpu_compiler *compiler;
	const struct qpu_instruction *instruction;
	struct unit units[QPU_UNITS];
};

static unsigned source_row(struct pair *pair, enum qpu_unit which, unsigned index)
{
	const struct qpu_instruction *instruction = pair->instruction;
	struct qpu_source source = qpu_source_of(instruction, which, index);

	if (source.kind != QPU_REGISTER)
		return (source.kind == QPU_ACCUMULATOR ? ROW_R0 : ROW_IMMEDIATES) + source.number;
	if (instruction->signals & QPU_SIGNAL_ROT &&
	    instruction->units[which].sources[index] == QPU_SOURCE_B)
		pair->compiler->problem = "reading through the port that holds a rotation";
	return qpu_compile_register(pair->compiler, source.number);
}

/* Many operations only move a row. */
static void find_move(struct unit *unit)
{
	static const uint8_t fixed[QPU_OP_COUNT] = {
		[QPU_OP_TIDX] = ROW_THREAD_INDEX, [QPU_OP_EIDX] = ROW_LANE_INDEX,
		[QPU_OP_LR] = ROW_LINK,           [QPU_OP_TMUWT] = ROW_ZERO,
		[QPU_OP_BARRIERID] = ROW_ZERO,    [QPU_OP_NOP] = ROW_ZERO,
	};

	if (fixed[unit->op])
		unit->sources[0] = fixed[unit->op];
	if (fixed[unit->op] || unit->op == QPU_OP_FMOV ||
	    (unit->op == QPU_OP_OR && unit->sources[0] == unit->sources[1]))
		unit->op = QPU_OP_MOV;
}

/* ROW_COUNT if a write to the target changes none. */
static unsigned changed_row(const struct qpu_compiler *compiler, unsigned target)
{
	if (target >= QPU_MAGIC + QPU_TARGET_RECIP && target <= QPU_MAGIC + QPU_TARGET_RSQRT2)
		return ROW_R4;
	if (target == ROW_R5 || target == QPU_MAGIC + QPU_TARGET_R5REP)
		return qpu_loaded_row(compiler);
	return qpu_is_plain(target) ? target : ROW_COUNT;
}

static void describe(struct pair *pair, enum qpu_unit which)
{
	const struct qpu_operation *operation = &pair->instruction->units[which];
	const struct qpu_form *form = operation->form;
	struct unit *unit = &pair->units[which];

	*unit = (struct unit){
		.operation = operation,
		.op = form->op,
		.sources = { ROW_ZERO, ROW_ZERO },
		.spare = ROW_ADD_RESULT + which,
		.target = form->options & QPU_FORM_SILENT ? NO_TARGET : operation->target,
		.rotates = which == QPU_MUL && (pair->instruction->signals & QPU_SIGNAL_ROT),
	};
	unit->changed = changed_row(pair->compiler, unit->target);
	for (unsigned i = 0; i < form->source_count && i < COUNT_OF(unit->sources); i++)
		unit->sources[i] = source_row(pair, which, i);
	if (unit->target < QPU_MAGIC)
		qpu_compile_register(pair->compiler, unit->target);
	if (form->op == QPU_OP_NOP && operation->flags)
		pair->compiler->problem = "setting the flags by a nop";
	if (form->op == QPU_OP_MULTOP && (unit->target != NO_TARGET || operation->flags))
		pair->compiler->problem = "using the result of multop";
	if (operation->pack && unit->target > NO_TARGET)
		pair->compiler->problem = "packing into a special register";
	find_move(unit);
}

static unsigned unpacked(struct qpu_compiler *compiler, unsigned row, unsigned unpack, unsigned out)
{
	qpu_kernel *kernel = compiler->kernels->unpacks[unpack];

	if (unpack == QPU_UNPACK_NONE)
		return row;
	EMIT(compiler, kernel ? kernel : qpu_unpack_halves, .out = out, .a = row, .b = ROW_ZERO,
	     .value = unpack);
	return out;
}

/* QPU_FLAGS_PUSHZ, PUSHN or PUSHC, for an update too. */
static unsigned test_of(unsigned flags)
{
	return flags < QPU_FLAGS_ANDZ
		       ? flags
		       : QPU_FLAGS_PUSHZ + (flags - QPU_FLAGS_ANDZ) / UPDATES_OF_A_TEST;
}

static bool tests_sources(const struct unit *unit)
{
	return test_of(unit->operation->flags) == QPU_FLAGS_PUSHC ||
	       (unit->operation->flags && unit->op == QPU_OP_FCMP);
}

/* Compares a with b, which is zero when a is a result. */
static void compile_test(struct qpu_compiler *compiler, const struct unit *unit, unsigned a,
			 unsigned b)
{
	const struct qpu_kernels *kernels = compiler->kernels;
	bool is_float = unit->operation->form->options & QPU_FORM_FLOAT;
	unsigned test = test_of(unit->operation->flags);
	qpu_kernel *kernel = kernels->carries[unit->op];

	if (test == QPU_FLAGS_PUSHZ)
		kernel = is_float ? kernels->float_equal : kernels->equal;
	else if (test == QPU_FLAGS_PUSHN)
		kernel = is_float ? kernels->float_below : kernels->negative;
	else if (!kernel || unit->rotates)
		compiler->problem = "the carry of this operation";
	EMIT(compiler, kernel, .out = ROW_TEST, .a = a, .b = b);
}

static void compile_flags(struct qpu_compiler *compiler, unsigned flags)
{
	const struct qpu_kernels *kernels = compiler->kernels;
	unsigned update = QPU_FLAGS_ANDZ + flags % UPDATES_OF_A_TEST;
	bool inverts = update == QPU_FLAGS_ANDNZ || update == QPU_FLAGS_NORNZ;

	if (flags >= QPU_FLAGS_ANDZ)
		EMIT(compiler,
		     update <= QPU_FLAGS_ANDNZ ? kernels->update_and : kernels->update_nor,
		     .a = ROW_TEST, .value = -(uint32_t)inverts);
	else if (flags)
		EMIT(compiler, kernels->push, .a = ROW_TEST);
}

static bool may_write_early(const struct pair *pair, const struct unit *unit)
{
	const struct unit *add = &pair->units[QPU_ADD], *mul = &pair->units[QPU_MUL];

	return !pair->compiler->literal && qpu_is_plain(unit->target) && !unit->operation->pack &&
	       unit->operation->condition == QPU_IF_ALWAYS && add->changed != mul->changed &&
	       (unit == mul || (mul->sources[0] != add->target && mul->sources[1] != add->target));
}

/* Whether a row keeps its value until the instruction's results are written. */
static bool lasts(const struct pair *pair, const struct unit *unit, unsigned row)
{
	return !pair->compiler->literal && unit->target != SECOND_STREAM &&
	       row != pair->units[QPU_ADD].changed && row != pair->units[QPU_MUL].changed;
}

/* From accumulators it turns the whole row; from the register file, each group of four. */
static void compile_rotation(struct pair *pair, struct unit *unit, unsigned out)
{
	unsigned distance = pair->instruction->read_b, group = QPU_LANES;

	for (unsigned i = 0; i < unit->operation->form->source_count; i++)
		if (unit->operation->sources[i] >= QPU_SOURCE_A)
			group = QPU_QUAD;
	if (distance >= 2 * QPU_LANES)
		pair->compiler->problem = "a rotation by this code";
	EMIT(pair->compiler, pair->compiler->kernels->rotate, .out = out, .a = unit->result,
	     .b = distance ? ROW_IMMEDIATES + distance % QPU_LANES : ROW_R5, .value = group);
	unit->result = out;
}

static bool is_vote(enum qpu_op op)
{
	return op == QPU_OP_BALLOT || op == QPU_OP_BCASTF || op == QPU_OP_ALLEQ ||
	       op == QPU_OP_ALLFEQ;
}

/* Only the lanes that meet its condition take part. */
static void compile_vote(struct qpu_compiler *compiler, const struct unit *unit, unsigned values)
{
	unsigned voters = qpu_compile_condition(compiler, unit->operation->condition, ROW_SOURCE_B);

	compiler->cost.work.special_issues++;
	EMIT(compiler, qpu_vote, .out = unit->result, .a = values, .b = voters, .value = unit->op);
}

/* Leaves the result in a row, and any test of the sources in ROW_TEST. */
static void compute(struct pair *pair, struct unit *unit)
{
	struct qpu_compiler *compiler = pair->compiler;
	const struct qpu_operation *operation = unit->operation;
	unsigned out = may_write_early(pair, unit) ? unit->target : unit->spare;
	unsigned first = unit->rotates ? unit->spare : out;
	unsigned a = unpacked(compiler, unit->sources[0], operation->unpacks[0],
			      unit->op == QPU_OP_MOV ? first : ROW_SOURCE_A);
	unsigned b = unpacked(compiler, unit->sources[1], operation->unpacks[1], ROW_SOURCE_B);

	unit->result = first;
	if (tests_sources(unit)) {
		compile_test(compiler, unit, a, b);
		if (unit->target == NO_TARGET)
			return;
	}
	if (unit->op == QPU_OP_MOV &&
	    (a == first || (first == unit->spare && lasts(pair, unit, a))))
		unit->result = a;
	else if (is_vote(unit->op))
		compile_vote(compiler, unit, a);
	else if (!qpu_compile_function(compiler, unit->op,
				       (struct qpu_operands){ .out = first, .a = a, .b = b }))
		compiler->problem = qpu_op_name(unit->op);
	if (unit->rotates)
		compile_rotation(pair, unit, out);
}

/* Returns the change of the flags that is still to be made. */
static unsigned test_result(struct pair *pair, const struct unit *unit)
{
	struct qpu_compiler *compiler = pair->compiler;
	unsigned flags = unit->operation->flags;

	if (!flags || tests_sources(unit))
		return flags;
	if (flags == QPU_FLAGS_PUSHZ && !(unit->operation->form->options & QPU_FORM_FLOAT) &&
	    !compiler->literal && pair->units[QPU_ADD].operation->condition == QPU_IF_ALWAYS &&
	    pair->units[QPU_MUL].operation->condition == QPU_IF_ALWAYS) {
		EMIT(compiler, compiler->kernels->push_zero, .a = unit->result);
		return QPU_FLAGS_NONE;
	}
	compile_test(compiler, unit, unit->result, ROW_ZERO);
	return flags;
}

static void write_result(struct qpu_compiler *compiler, const struct unit *unit)
{
	const struct qpu_operation *operation = unit->operation;
	unsigned row = unit->result;

	if (unit->target == NO_TARGET)
		return;
	if (operation->pack) {
		EMIT(compiler, qpu_pack_half, .out = unit->spare, .a = row, .b = unit->target,
		     .value = operation->pack);
		row = unit->spare;
	}
	qpu_compile_write(compiler, unit->target, row, unit->spare, operation->condition);
}

void qpu_compile_alu(struct qpu_compiler *compiler, const struct qpu_instruction *instruction)
{
	struct pair pair = { .compiler = compiler, .instruction = instruction };
	unsigned flags = QPU_FLAGS_NONE;

	describe(&pair, QPU_ADD);
	describe(&pair, QPU_MUL);
	if (compiler->problem)
		return;
	/* It configures a lookup that this same instruction starts. */
	if (instruction->signals & QPU_SIGNAL_WRTMUC)
		qpu_compile_config(compiler);
	for (struct unit *unit = pair.units; unit < pair.units + QPU_UNITS; unit++) {
		if (unit->op == QPU_OP_MOV && unit->target == NO_TARGET && !unit->operation->flags)
			continue;
		compute(&pair, unit);
		flags |= test_result(&pair, unit);
	}
	for (size_t i = 0; i < QPU_UNITS; i++)
		if (pair.units[i].target != SECOND_STREAM)
			write_result(compiler, &pair.units[i]);
	/* An ldunifa beside a write to unifa still reads the old stream. */
	qpu_compile_signals(compiler, instruction);
	for (size_t i = 0; i < QPU_UNITS; i++)
		if (pair.units[i].target == SECOND_STREAM)
			write_result(compiler, &pair.units[i]);
	compile_flags(compiler, flags);
}
