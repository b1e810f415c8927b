/* The steps for functions, special registers, signals and branches, and the time that they take. */
#include "model/shader/qpu/compile.h"
#include "model/shader/qpu/tmu.h"

/* These are no chip's times; see RUNAWAY_ISSUES. */
enum {
	RUNAWAY_LANEWISE_CYCLES = 32,
	RUNAWAY_TEXTURE_CYCLES = 512
};

static void count_step(struct block_cost *cost, qpu_kernel *kernel)
{
	if (kernel == qpu_tmu_fetch || kernel == qpu_tmu_sample || kernel == qpu_tmu_sample_level) {
		cost->work.lookups += QPU_LANES;
		cost->runaway_cycles += RUNAWAY_TEXTURE_CYCLES;
	}
	if (kernel == qpu_lanewise || kernel == qpu_pack_half || kernel == qpu_derivative ||
	    kernel == qpu_vote)
		cost->runaway_cycles += RUNAWAY_LANEWISE_CYCLES;
}

void qpu_add_step(struct qpu_compiler *compiler, qpu_kernel *kernel, struct qpu_operands operands)
{
	const unsigned size = sizeof(struct qpu_row);

	ARRAY_PUSH(compiler->steps,
		   (struct qpu_step){ kernel, (uint16_t)(operands.out * size),
				      (uint16_t)(operands.a * size), (uint16_t)(operands.b * size),
				      (uint16_t)(operands.c * size), operands.value,
				      compiler->index });
	count_step(&compiler->cost, kernel);
}

unsigned qpu_compile_register(struct qpu_compiler *compiler, unsigned number)
{
	if (number >= compiler->register_count)
		compiler->problem = "a register in the upper half, with four threads,";
	return number;
}

/* Mesa's scheduler counts these, and the votes, as the special function unit's. */
static bool is_special(enum qpu_op op)
{
	static const bool specials[QPU_OP_COUNT] = {
		[QPU_OP_RECIP] = true, [QPU_OP_RSQRT] = true, [QPU_OP_RSQRT2] = true,
		[QPU_OP_EXP] = true,   [QPU_OP_LOG] = true,   [QPU_OP_SIN] = true,
		[QPU_OP_ROT] = true,   [QPU_OP_ROTQ] = true,  [QPU_OP_SHUFFLE] = true,
	};

	return specials[op];
}

bool qpu_compile_function(struct qpu_compiler *compiler, enum qpu_op op,
			  struct qpu_operands operands)
{
	qpu_kernel *kernel = compiler->kernels->operations[op];

	compiler->cost.work.special_issues += is_special(op);
	switch (op) {
	case QPU_OP_MOV:
		kernel = compiler->kernels->copy;
		break;
	case QPU_OP_MULTOP:
		operands.out = ROW_PRODUCT_TOP;
		break;
	case QPU_OP_MSF:
		kernel = compiler->kernels->operations[QPU_OP_NEG];
		operands.a = ROW_DISPATCHED;
		break;
	case QPU_OP_FLAPUSH:
	case QPU_OP_VFLA:
	case QPU_OP_VFLNA:
		operands.b = ROW_FLAG_A;
		break;
	case QPU_OP_FLBPUSH:
	case QPU_OP_VFLB:
	case QPU_OP_VFLNB:
		operands.b = ROW_FLAG_B;
		break;
	case QPU_OP_FLAFIRST:
	case QPU_OP_FLNAFIRST:
		kernel = qpu_first_lane;
		operands.a = ROW_FLAG_A;
		break;
	case QPU_OP_ROTQ:
	case QPU_OP_ROT:
	case QPU_OP_SHUFFLE:
		kernel = qpu_shuffle;
		operands.value = op;
		break;
	case QPU_OP_FDX:
	case QPU_OP_FDY:
		kernel = qpu_derivative;
		operands.value = op == QPU_OP_FDX ? 1 : 2;
		break;
	default:
		if (qpu_lane_functions[op]) {
			kernel = qpu_lanewise;
			operands.value = op;
		}
	}
	if (op == QPU_OP_VFLNA || op == QPU_OP_VFLNB || op == QPU_OP_FLNAFIRST)
		operands.value = UINT32_MAX;
	qpu_add_step(compiler, kernel, operands);
	return kernel;
}

/* A kernel that only changes the thread. */
#define EFFECT(name, statement)                                                                    \
	const struct qpu_step *name(struct qpu_thread *thread, const struct qpu_step *step)        \
	{                                                                                          \
		statement;                                                                         \
		return qpu_next(thread, step);                                                     \
	}
#define LANE(number) (qpu_row_at(thread, step->a)->lanes[number])

EFFECT(qpu_start_second_stream, thread->second_uniforms = LANE(0))
EFFECT(qpu_reach_barrier, thread->at_barrier = true)
EFFECT(qpu_always_branch, thread->branch_taken = true)
EFFECT(qpu_aim_branch, thread->branch_target = LANE(0) & -QPU_ALU_SIZE)

/* One that does so only if the block's branch is taken. */
#define IF_TAKEN(name, expression) EFFECT(name, if (thread->branch_taken)(expression))

/* py-videocore6's tests need the second lane, and this alignment. */
IF_TAKEN(qpu_uniforms_from_row, thread->uniforms = LANE(1) & -QPU_ALU_SIZE)
/* `value` is all ones for a relative move. */
IF_TAKEN(qpu_uniforms_from_uniform, thread->uniforms = (thread->uniforms & step->value) + LANE(0))
IF_TAKEN(qpu_set_link, qpu_row_fill(&thread->rows[ROW_LINK], step->value))

static void take_uniform(struct qpu_compiler *compiler, qpu_kernel *kernel, unsigned out)
{
	if (compiler->reads_uniform)
		compiler->problem =
			"reading a uniform while another is read, or a branch moves them,";
	compiler->reads_uniform = true;
	EMIT(compiler, kernel, .out = out);
}

void qpu_compile_config(struct qpu_compiler *compiler)
{
	take_uniform(compiler, qpu_tmu_config_from_uniform, 0);
}

/* The lanes of a QPU_IF are those where row c, inverted by `value`, is true. */
static struct qpu_operands lanes_of(unsigned condition, unsigned row)
{
	bool on_b = condition == QPU_IF_IFB || condition == QPU_IF_IFNB;
	bool inverts = condition == QPU_IF_IFNA || condition == QPU_IF_IFNB;

	return (struct qpu_operands){
		.a = row,
		.c = condition == QPU_IF_ALWAYS ? ROW_TRUE
		     : on_b                     ? ROW_FLAG_B
						: ROW_FLAG_A,
		.value = -(uint32_t)inverts,
	};
}

unsigned qpu_compile_condition(struct qpu_compiler *compiler, unsigned condition, unsigned spare)
{
	struct qpu_operands lanes = lanes_of(condition, 0);

	if (!lanes.value)
		return lanes.c;
	EMIT(compiler, compiler->kernels->operations[QPU_OP_NOT], .out = spare, .a = lanes.c,
	     .b = ROW_ZERO);
	return spare;
}

static void write_row(struct qpu_compiler *compiler, unsigned out, unsigned row, unsigned condition)
{
	struct qpu_operands lanes = lanes_of(condition, row);

	if (condition != QPU_IF_ALWAYS)
		EMIT(compiler, compiler->kernels->select, .out = out, .a = lanes.value ? out : row,
		     .b = lanes.value ? row : out, .c = lanes.c);
	else if (out != row)
		EMIT(compiler, compiler->kernels->copy, .out = out, .a = row);
}

static bool write_tmu(struct qpu_compiler *compiler, unsigned special, unsigned row,
		      unsigned condition)
{
	qpu_kernel *const lookups[QPU_MAGIC] = {
		[QPU_TARGET_TMUA] = compiler->kernels->lookup,
		[QPU_TARGET_TMUAU] = compiler->kernels->lookup,
		[QPU_TARGET_TMUSF] = qpu_tmu_fetch,
		[QPU_TARGET_TMUS] = qpu_tmu_sample,
		[QPU_TARGET_TMUSLOD] = qpu_tmu_sample_level,
	};

	if (special == QPU_TARGET_TMUAU)
		qpu_compile_config(compiler);
	if (lookups[special])
		qpu_add_step(compiler, lookups[special], lanes_of(condition, row));
	else if (special == QPU_TARGET_TMUD)
		EMIT(compiler, compiler->kernels->give_data, .a = row);
	else if (special == QPU_TARGET_TMUC)
		EMIT(compiler, qpu_tmu_config, .a = row);
	else if (special >= QPU_TARGET_TMUT && special <= QPU_TARGET_TMUOFF)
		EMIT(compiler, qpu_tmu_parameter, .a = row, .value = special);
	else
		return false;
	return true;
}

void qpu_compile_write(struct qpu_compiler *compiler, unsigned target, unsigned row, unsigned spare,
		       unsigned condition)
{
	static const enum qpu_op functions[] = { QPU_OP_RECIP, QPU_OP_RSQRT, QPU_OP_EXP,
						 QPU_OP_LOG,   QPU_OP_SIN,   QPU_OP_RSQRT2 };
	unsigned special = target - QPU_MAGIC;

	if (qpu_is_plain(target)) {
		write_row(compiler, target, row, condition);
	} else if (special == QPU_TARGET_R5 || special == QPU_TARGET_R5REP) {
		EMIT(compiler, compiler->kernels->broadcast, .out = spare, .a = row,
		     .value = special == QPU_TARGET_R5 ? QPU_QUAD : QPU_LANES);
		write_row(compiler, qpu_loaded_row(compiler), spare, condition);
	} else if (special >= QPU_TARGET_RECIP && special <= QPU_TARGET_RSQRT2) {
		qpu_compile_function(
			compiler, functions[special - QPU_TARGET_RECIP],
			(struct qpu_operands){ .out = spare, .a = row, .b = ROW_ZERO });
		write_row(compiler, ROW_R4, spare, condition);
	} else if (special == QPU_TARGET_UNIFA || special == QPU_TARGET_SYNCB) {
		if (condition != QPU_IF_ALWAYS)
			compiler->problem = "a conditional write to this register";
		compiler->has_barrier |= special == QPU_TARGET_SYNCB;
		EMIT(compiler,
		     special == QPU_TARGET_UNIFA ? qpu_start_second_stream : qpu_reach_barrier,
		     .a = row);
	} else if (special != QPU_TARGET_NONE && !write_tmu(compiler, special, row, condition)) {
		compiler->problem = "this special register";
	}
}

void qpu_compile_signals(struct qpu_compiler *compiler, const struct qpu_instruction *instruction)
{
	const struct qpu_kernels *kernels = compiler->kernels;
	unsigned signals = instruction->signals, target = instruction->signal_target;
	unsigned row = qpu_is_plain(target) ? target : ROW_SIGNAL;

	if (signals & (QPU_SIGNAL_LDVARY | QPU_SIGNAL_LDTLB | QPU_SIGNAL_LDTLBU | QPU_SIGNAL_UCB))
		compiler->problem = "a signal for drawing";
	if (signals & (QPU_SIGNAL_LDUNIF | QPU_SIGNAL_LDUNIFRF))
		take_uniform(compiler, kernels->uniform,
			     signals & QPU_SIGNAL_LDUNIF ? qpu_loaded_row(compiler) : row);
	if (signals & (QPU_SIGNAL_LDUNIFA | QPU_SIGNAL_LDUNIFARF))
		EMIT(compiler, kernels->second_uniform,
		     .out = signals & QPU_SIGNAL_LDUNIFA ? qpu_loaded_row(compiler) : row);
	if (signals & QPU_SIGNAL_LDTMU)
		EMIT(compiler, kernels->take_result, .out = row);
	if (!(signals & QPU_SIGNALS_WITH_TARGET))
		return;
	if (target < QPU_MAGIC)
		qpu_compile_register(compiler, target);
	qpu_compile_write(compiler, target, row, ROW_SIGNAL, QPU_IF_ALWAYS);
}

static void move_uniforms(struct qpu_compiler *compiler, const struct qpu_branch *branch)
{
	if (branch->uniforms_from == QPU_FROM_LINK) {
		compiler->problem = "taking the uniforms' address from the link register";
	} else if (branch->uniforms_from == QPU_FROM_REGISTER) {
		EMIT(compiler, qpu_uniforms_from_row,
		     .a = qpu_compile_register(compiler, branch->source));
	} else {
		take_uniform(compiler, compiler->kernels->uniform, ROW_SIGNAL);
		EMIT(compiler, qpu_uniforms_from_uniform, .a = ROW_SIGNAL,
		     .value = branch->uniforms_from == QPU_FROM_RELATIVE ? UINT32_MAX : 0);
	}
}

void qpu_compile_branch(struct qpu_compiler *compiler, const struct qpu_branch *branch,
			uint32_t address)
{
	if (branch->ignore == QPU_IGNORE_Q)
		compiler->problem = "a branch that ignores quads";
	EMIT(compiler,
	     branch->when == QPU_WHEN_ALWAYS ? qpu_always_branch : compiler->kernels->decide,
	     .b = branch->ignore ? ROW_DISPATCHED : ROW_TRUE, .value = branch->when);
	if (branch->code_from == QPU_FROM_LINK)
		EMIT(compiler, qpu_aim_branch, .a = ROW_LINK);
	else if (branch->code_from == QPU_FROM_REGISTER)
		EMIT(compiler, qpu_aim_branch, .a = qpu_compile_register(compiler, branch->source));
	if (branch->moves_uniforms)
		move_uniforms(compiler, branch);
	if (branch->links)
		EMIT(compiler, qpu_set_link,
		     .value = address + (QPU_BRANCH_DELAY + 1) * QPU_ALU_SIZE);
}
