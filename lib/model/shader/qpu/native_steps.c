/* Each function here does what the kernel of the same name does. */
#include "model/shader/qpu/native_steps.h"

#include "model/engine/fp.h"
#include "model/shader/qpu/blocks.h"
#include "model/shader/qpu/tmu.h"

#define THREAD(field) X86_AT(QPU_THREAD_REGISTER, offsetof(struct qpu_thread, field))
#define ROW_OF(field) ((unsigned)(step->field / sizeof(struct qpu_row)))
#define SOURCE(field) read_row(it, ROW_OF(field))

enum {
	MASK = 1,
	LOOK_AHEAD = 100, /* in steps */
	/* vfixupimmps then keeps its target for either kind of NaN, and else takes its source. */
	FIX_UP_NANS = 0x11111100,
	CHOOSE = 0xca /* This is the truth table of a ? b : c. */
};

void qpu_emit_exit(struct qpu_emitter *emitter, enum x86_condition condition,
		   const struct qpu_step *step)
{
	ARRAY_PUSH(emitter->exits,
		   (struct qpu_exit){ x86_jump_if(&emitter->code, condition), step });
}

static unsigned use(struct qpu_emitter *it, unsigned vector)
{
	it->vectors.each[vector - QPU_FIRST_VECTOR].last_use = ++it->vectors.uses;
	return vector;
}

/* No step needs all the registers, so the one that was used longest ago is not in use. */
static unsigned new_vector(struct qpu_emitter *it)
{
	struct qpu_vectors *vectors = &it->vectors;
	unsigned oldest = 0;

	for (unsigned i = 1; i < QPU_VECTORS; i++)
		if (vectors->each[i].last_use < vectors->each[oldest].last_use)
			oldest = i;
	vectors->each[oldest].is_constant = false;
	for (unsigned row = 0; row < ROW_COUNT; row++)
		if (vectors->of_row[row] == QPU_FIRST_VECTOR + oldest)
			vectors->of_row[row] = 0;
	return use(it, QPU_FIRST_VECTOR + oldest);
}

static unsigned unary(struct qpu_emitter *it, enum x86_vector operation, struct x86_operand source)
{
	unsigned result = new_vector(it);

	x86_vector(&it->code, operation, result, 0, source);
	return result;
}

static unsigned binary(struct qpu_emitter *it, enum x86_vector operation, unsigned a, unsigned b)
{
	unsigned result = new_vector(it);

	x86_vector(&it->code, operation, result, a, X86_REGISTER(b));
	return result;
}

/* These operations overwrite their first source, so they get a copy of it. */
static unsigned ternary(struct qpu_emitter *it, enum x86_vector operation, unsigned a, unsigned b,
			unsigned c, unsigned byte)
{
	unsigned result = unary(it, X86_V_LOAD, X86_REGISTER(a));

	x86_vector(&it->code, operation, result, b, X86_REGISTER(c));
	x86_byte(&it->code, byte);
	return result;
}

static unsigned constant(struct qpu_emitter *it, uint32_t value)
{
	for (unsigned i = 0; i < QPU_VECTORS; i++)
		if (it->vectors.each[i].is_constant && it->vectors.each[i].constant == value)
			return use(it, QPU_FIRST_VECTOR + i);
	x86_immediate(&it->code, X86_SET_NUMBER, X86_REGISTER(X86_AX), value);
	unsigned result = unary(it, X86_V_SPLAT_SCALAR, X86_REGISTER(X86_AX));

	it->vectors.each[result - QPU_FIRST_VECTOR].is_constant = true;
	it->vectors.each[result - QPU_FIRST_VECTOR].constant = value;
	return result;
}

static struct x86_operand row_at(unsigned row)
{
	return X86_AT(QPU_THREAD_REGISTER,
		      offsetof(struct qpu_thread, rows) + row * sizeof(struct qpu_row));
}

static unsigned read_row(struct qpu_emitter *it, unsigned row)
{
	if (!it->vectors.of_row[row])
		it->vectors.of_row[row] = (uint8_t)unary(it, X86_V_LOAD, row_at(row));
	return use(it, it->vectors.of_row[row]);
}

static void write_row(struct qpu_emitter *it, unsigned row, unsigned vector)
{
	x86_vector(&it->code, X86_V_STORE, vector, 0, row_at(row));
	it->vectors.of_row[row] = (uint8_t)vector;
}

static unsigned with(struct qpu_emitter *it, enum x86_vector operation, unsigned a, uint32_t value)
{
	return binary(it, operation, a, constant(it, value));
}

static unsigned inverted_by(struct qpu_emitter *it, unsigned a, uint32_t value)
{
	return value ? with(it, X86_V_XOR, a, value) : a;
}

static unsigned compare(struct qpu_emitter *it, enum x86_vector kind, enum x86_comparison how,
			unsigned a, unsigned b)
{
	x86_vector(&it->code, kind, MASK, a, X86_REGISTER(b));
	x86_byte(&it->code, how);
	return unary(it, X86_V_FROM_MASK, X86_REGISTER(MASK));
}

static unsigned product24(struct qpu_emitter *it, unsigned a, unsigned b)
{
	unsigned low = with(it, X86_V_AND, a, 0xffffff);

	return binary(it, X86_V_MUL, low, with(it, X86_V_AND, b, 0xffffff));
}

/* How a step's result is made, with one vector operation as a parameter. */
struct recipe {
	qpu_kernel *kernel;
	unsigned (*make)(struct qpu_emitter *it, const struct qpu_step *step,
			 const struct recipe *recipe);
	enum x86_vector operation;
	uint32_t number;
};

#define RECIPE(name)                                                                               \
	static unsigned name(struct qpu_emitter *it, const struct qpu_step *step,                  \
			     __attribute__((unused)) const struct recipe *recipe)

RECIPE(copy)
{
	return SOURCE(a);
}

RECIPE(of_one)
{
	return unary(it, recipe->operation, X86_REGISTER(SOURCE(a)));
}

RECIPE(of_two)
{
	unsigned a = SOURCE(a);

	return binary(it, recipe->operation, a, SOURCE(b));
}

RECIPE(with_number)
{
	return with(it, recipe->operation, SOURCE(a), recipe->number);
}

RECIPE(neg)
{
	unsigned a = SOURCE(a);

	return binary(it, X86_V_SUB, read_row(it, ROW_ZERO), a);
}

RECIPE(low_signed)
{
	return with(it, X86_V_ASR, with(it, X86_V_SHL, SOURCE(a), 16), 16);
}

RECIPE(shift)
{
	unsigned row = ROW_OF(b), distance = SOURCE(b);

	if (row < ROW_IMMEDIATES || qpu_immediate(row - ROW_IMMEDIATES) > 31)
		distance = with(it, X86_V_AND, distance, 31);
	return binary(it, recipe->operation, SOURCE(a), distance);
}

static bool is_arithmetic(const struct qpu_kernels *kernels, qpu_kernel *kernel)
{
	return kernel == kernels->operations[QPU_OP_FADD] ||
	       kernel == kernels->operations[QPU_OP_FSUB] ||
	       kernel == kernels->operations[QPU_OP_FMUL];
}

static struct recipe find_recipe(const struct qpu_kernels *kernels, qpu_kernel *kernel);

/* Which NaN a result is does not matter if only arithmetic reads it before it is replaced. */
static bool hides_nan(const struct qpu_kernels *kernels, const struct qpu_step *step)
{
	bool is_temporary = ROW_OF(out) >= ROW_SOURCE_A;

	for (const struct qpu_step *later = step + 1; later < step + LOOK_AHEAD; later++) {
		if (later->run == qpu_end_of_block ||
		    (is_temporary && later->instruction != step->instruction))
			return is_temporary;
		if (!is_arithmetic(kernels, later->run) &&
		    (later->a == step->out || later->b == step->out || later->c == step->out))
			return false;
		if (later->out == step->out && find_recipe(kernels, later->run).make)
			return true;
	}
	return false;
}

static unsigned canonical(struct qpu_emitter *it, const struct qpu_step *step, unsigned result)
{
	if (hides_nan(it->kernels, step))
		return result;
	unsigned nan = constant(it, FP_NAN32);

	return ternary(it, X86_V_FIX_UP, nan, result, constant(it, FIX_UP_NANS), 0);
}

RECIPE(arithmetic)
{
	return canonical(it, step, of_two(it, step, recipe));
}

RECIPE(from_half)
{
	unsigned words = recipe->number ? with_number(it, step, recipe) : SOURCE(a);
	unsigned halves = new_vector(it);

	x86_vector(&it->code, X86_V_NARROW, words, 0, X86_REGISTER(halves));
	return canonical(it, step, unary(it, X86_V_FROM_HALVES, X86_REGISTER(halves)));
}

RECIPE(comparison)
{
	unsigned a = SOURCE(a);

	return compare(it, recipe->operation, recipe->number, a, SOURCE(b));
}

RECIPE(signed_above)
{
	unsigned a = SOURCE(a);

	return compare(it, X86_V_COMPARE, X86_BELOW, SOURCE(b), a);
}

RECIPE(negative)
{
	return with(it, X86_V_ASR, SOURCE(a), 31);
}

RECIPE(carry)
{
	unsigned sum = of_two(it, step, recipe);

	return compare(it, X86_V_COMPARE_UNSIGNED, X86_BELOW, sum, SOURCE(a));
}

RECIPE(blend)
{
	unsigned a = SOURCE(a), b = SOURCE(b);

	return ternary(it, X86_V_LOGIC, SOURCE(c), a, b, CHOOSE);
}

RECIPE(multop)
{
	unsigned a = SOURCE(a), b = SOURCE(b), whole = binary(it, X86_V_MUL, a, b);

	return binary(it, X86_V_SUB, whole, product24(it, a, b));
}

RECIPE(umul24)
{
	unsigned a = SOURCE(a), low = product24(it, a, SOURCE(b));
	unsigned result = binary(it, X86_V_ADD, low, read_row(it, ROW_PRODUCT_TOP));

	write_row(it, ROW_PRODUCT_TOP, read_row(it, ROW_ZERO));
	return result;
}

/* Leaves rcx so far past the thread as the row that eax counts to is past the first of its kind. */
static void index_rows(struct qpu_emitter *it, unsigned count)
{
	x86_scalar(&it->code, X86_LOAD, X86_CX, X86_REGISTER(X86_AX));
	x86_immediate(&it->code, X86_AND_NUMBER, X86_REGISTER(X86_CX), count - 1);
	x86_immediate(&it->code, X86_SHIFT_LEFT, X86_REGISTER(X86_CX),
		      (uint32_t)__builtin_ctz(sizeof(struct qpu_row)));
	x86_scalar(&it->code, X86_ADD | X86_WIDE, X86_CX, X86_REGISTER(QPU_THREAD_REGISTER));
}

static void count_on(struct qpu_emitter *it, struct x86_operand counter, uint32_t amount)
{
	x86_immediate(&it->code, X86_ADD_NUMBER, X86_REGISTER(X86_AX), amount);
	x86_scalar(&it->code, X86_STORE, X86_AX, counter);
}

RECIPE(take_result)
{
	x86_scalar(&it->code, X86_LOAD, X86_AX, THREAD(tmu.results_taken));
	x86_scalar(&it->code, X86_COMPARE, X86_AX, THREAD(tmu.results_put));
	qpu_emit_exit(it, X86_IF_EQUAL, step);
	index_rows(it, QPU_RESULT_QUEUE);
	count_on(it, THREAD(tmu.results_taken), 1);
	return unary(it, X86_V_LOAD, X86_AT(X86_CX, offsetof(struct qpu_thread, results)));
}

/* Takes a stream's next word as qpu_cached_uniform() does, and returns where it is. */
static struct x86_operand next_uniform(struct qpu_emitter *it, const struct qpu_step *step,
				       struct x86_operand stream)
{
	const struct x86_operand number = X86_REGISTER(X86_CX), line = X86_REGISTER(X86_DX);
	byte_array *code = &it->code;

	x86_scalar(code, X86_LOAD, X86_AX, stream);
	x86_scalar(code, X86_LOAD | X86_WIDE, X86_SI, THREAD(memory));
	x86_scalar(code, X86_LOAD, X86_CX, X86_REGISTER(X86_AX));
	x86_immediate(code, X86_SHIFT_RIGHT, number, (uint32_t)__builtin_ctz(QPU_CACHE_LINE));
	x86_scalar(code, X86_LOAD, X86_DX, number);
	x86_immediate(code, X86_AND_NUMBER, line, QPU_UNIFORM_LINES - 1);
	x86_multiply(code, X86_DX, sizeof(struct qpu_uniform_line));
	x86_scalar(code, X86_ADD | X86_WIDE, X86_DX, X86_REGISTER(X86_SI));
	x86_scalar(code, X86_ADD | X86_WIDE, X86_CX,
		   X86_AT(X86_SI, offsetof(struct qpu_memory, uniform_epoch)));
	x86_scalar(code, X86_COMPARE | X86_WIDE, X86_CX,
		   X86_AT(X86_DX, offsetof(struct qpu_memory, uniforms[0].tag)));
	qpu_emit_exit(it, X86_IF_NOT_EQUAL, step);
	x86_scalar(code, X86_LOAD, X86_CX, X86_REGISTER(X86_AX));
	x86_immediate(code, X86_AND_NUMBER, X86_REGISTER(X86_CX), QPU_CACHE_LINE - QPU_WORD);
	x86_scalar(code, X86_ADD | X86_WIDE, X86_DX, X86_REGISTER(X86_CX));
	count_on(it, stream, QPU_WORD);
	return X86_AT(X86_DX, offsetof(struct qpu_memory, uniforms[0].words));
}

RECIPE(uniform)
{
	return unary(it, X86_V_SPLAT_MEMORY,
		     next_uniform(it, step, X86_AT(QPU_THREAD_REGISTER, recipe->number)));
}

/* Gives zeros if there is none. */
static struct recipe find_recipe(const struct qpu_kernels *kernels, qpu_kernel *kernel)
{
	qpu_kernel *const *operations = kernels->operations, *const *unpacks = kernels->unpacks;
	const struct recipe recipes[] = {
		{ kernels->copy, copy, 0, 0 },
		{ kernels->select, blend, 0, 0 },
		{ kernels->take_result, take_result, 0, 0 },
		{ kernels->uniform, uniform, 0, offsetof(struct qpu_thread, uniforms) },
		{ kernels->second_uniform, uniform, 0,
		  offsetof(struct qpu_thread, second_uniforms) },
		{ operations[QPU_OP_FADD], arithmetic, X86_V_FADD, 0 },
		{ operations[QPU_OP_FSUB], arithmetic, X86_V_FSUB, 0 },
		{ operations[QPU_OP_FMUL], arithmetic, X86_V_FMUL, 0 },
		{ operations[QPU_OP_ADD], of_two, X86_V_ADD, 0 },
		{ operations[QPU_OP_SUB], of_two, X86_V_SUB, 0 },
		{ operations[QPU_OP_AND], of_two, X86_V_AND, 0 },
		{ operations[QPU_OP_OR], of_two, X86_V_OR, 0 },
		{ operations[QPU_OP_XOR], of_two, X86_V_XOR, 0 },
		{ operations[QPU_OP_MIN], of_two, X86_V_MIN, 0 },
		{ operations[QPU_OP_MAX], of_two, X86_V_MAX, 0 },
		{ operations[QPU_OP_UMIN], of_two, X86_V_UMIN, 0 },
		{ operations[QPU_OP_UMAX], of_two, X86_V_UMAX, 0 },
		{ operations[QPU_OP_ROR], of_two, X86_V_ROR, 0 },
		{ operations[QPU_OP_SHL], shift, X86_V_SHL, 0 },
		{ operations[QPU_OP_SHR], shift, X86_V_SHR, 0 },
		{ operations[QPU_OP_ASR], shift, X86_V_ASR, 0 },
		{ operations[QPU_OP_NOT], with_number, X86_V_XOR, UINT32_MAX },
		{ operations[QPU_OP_NEG], neg, 0, 0 },
		{ operations[QPU_OP_MULTOP], multop, 0, 0 },
		{ operations[QPU_OP_UMUL24], umul24, 0, 0 },
		{ operations[QPU_OP_ITOF], of_one, X86_V_FROM_SIGNED, 0 },
		{ operations[QPU_OP_UTOF], of_one, X86_V_FROM_UNSIGNED, 0 },
		{ unpacks[QPU_UNPACK_ABS], with_number, X86_V_AND, ~FP_SIGN32 },
		{ unpacks[QPU_UNPACK_L], from_half, 0, 0 },
		{ unpacks[QPU_UNPACK_H], from_half, X86_V_SHR, 16 },
		{ unpacks[QPU_UNPACK_UL], with_number, X86_V_AND, UINT16_MAX },
		{ unpacks[QPU_UNPACK_UH], with_number, X86_V_SHR, 16 },
		{ unpacks[QPU_UNPACK_IH], with_number, X86_V_ASR, 16 },
		{ unpacks[QPU_UNPACK_IL], low_signed, 0, 0 },
		{ kernels->equal, comparison, X86_V_COMPARE, X86_EQUAL },
		{ kernels->negative, negative, 0, 0 },
		{ kernels->float_equal, comparison, X86_V_COMPARE_FLOAT, X86_EQUAL },
		{ kernels->float_below, comparison, X86_V_COMPARE_FLOAT, X86_BELOW },
		{ kernels->carries[QPU_OP_FCMP], comparison, X86_V_COMPARE_FLOAT, X86_AT_MOST },
		{ kernels->carries[QPU_OP_SUB], comparison, X86_V_COMPARE_UNSIGNED, X86_BELOW },
		{ kernels->carries[QPU_OP_MIN], signed_above, 0, 0 },
		{ kernels->carries[QPU_OP_ADD], carry, X86_V_ADD, 0 },
	};

	for (size_t i = 0; i < COUNT_OF(recipes); i++)
		if (recipes[i].kernel == kernel)
			return recipes[i];
	return (struct recipe){ 0 };
}

static bool emit_result(struct qpu_emitter *it, const struct qpu_step *step)
{
	const struct recipe recipe = find_recipe(it->kernels, step->run);

	if (recipe.make)
		write_row(it, ROW_OF(out), recipe.make(it, step, &recipe));
	return recipe.make;
}

static void push(struct qpu_emitter *it, const struct qpu_step *step)
{
	unsigned truths = SOURCE(a);

	if (step->run == it->kernels->push_zero)
		truths = compare(it, X86_V_COMPARE, X86_EQUAL, truths, read_row(it, ROW_ZERO));
	write_row(it, ROW_FLAG_B, read_row(it, ROW_FLAG_A));
	write_row(it, ROW_FLAG_A, truths);
}

static void update(struct qpu_emitter *it, const struct qpu_step *step)
{
	bool is_nor = step->run == it->kernels->update_nor;
	unsigned truths = inverted_by(it, SOURCE(a), is_nor ? ~step->value : step->value);

	write_row(it, ROW_FLAG_A,
		  binary(it, is_nor ? X86_V_AND_NOT : X86_V_AND, read_row(it, ROW_FLAG_A), truths));
}

static void decide(struct qpu_emitter *it, const struct qpu_step *step)
{
	bool seeks_clear = step->value == QPU_WHEN_ALLA || step->value == QPU_WHEN_ANYNA;
	bool needs_none = step->value == QPU_WHEN_ALLA || step->value == QPU_WHEN_ALLNA;
	unsigned flags = inverted_by(it, read_row(it, ROW_FLAG_A), -(uint32_t)seeks_clear);

	x86_vector(&it->code, X86_V_TEST, MASK, flags, X86_REGISTER(SOURCE(b)));
	x86_test_mask(&it->code, MASK);
	x86_set_if(&it->code, needs_none ? X86_IF_EQUAL : X86_IF_NOT_EQUAL, THREAD(branch_taken));
}

static void uniforms_from_uniform(struct qpu_emitter *it, const struct qpu_step *step)
{
	x86_immediate(&it->code, X86_COMPARE_BYTE, THREAD(branch_taken), false);
	size_t not_taken = x86_jump_if(&it->code, X86_IF_EQUAL);

	x86_scalar(&it->code, X86_LOAD, X86_AX, row_at(ROW_OF(a)));
	if (step->value)
		x86_scalar(&it->code, X86_ADD, X86_AX, THREAD(uniforms));
	x86_scalar(&it->code, X86_STORE, X86_AX, THREAD(uniforms));
	x86_land(&it->code, not_taken);
}

static void start_second_stream(struct qpu_emitter *it, const struct qpu_step *step)
{
	x86_scalar(&it->code, X86_LOAD, X86_AX, row_at(ROW_OF(a)));
	x86_scalar(&it->code, X86_STORE, X86_AX, THREAD(second_uniforms));
}

static void give_data(struct qpu_emitter *it, const struct qpu_step *step)
{
	unsigned data = SOURCE(a);

	x86_scalar(&it->code, X86_LOAD, X86_AX, THREAD(tmu.data_count));
	x86_immediate(&it->code, X86_COMPARE_NUMBER, X86_REGISTER(X86_AX), TMU_MOST_DATA);
	qpu_emit_exit(it, X86_IF_EQUAL, step);
	index_rows(it, TMU_MOST_DATA);
	count_on(it, THREAD(tmu.data_count), 1);
	x86_vector(&it->code, X86_V_STORE, data, 0,
		   X86_AT(X86_CX, offsetof(struct qpu_thread, data)));
}

/* Only a texture has more than one word. */
static void first_config_from_uniform(struct qpu_emitter *it, const struct qpu_step *step)
{
	x86_immediate(&it->code, X86_COMPARE_NUMBER, THREAD(tmu.config_count), 0);
	qpu_emit_exit(it, X86_IF_NOT_EQUAL, step);
	x86_scalar(&it->code, X86_LOAD, X86_AX, next_uniform(it, step, THREAD(uniforms)));
	x86_scalar(&it->code, X86_STORE, X86_AX, THREAD(tmu.config));
	x86_immediate(&it->code, X86_SET_NUMBER, THREAD(tmu.config_count), 1);
}

bool qpu_emit_step(struct qpu_emitter *emitter, const struct qpu_step *step)
{
	const struct qpu_kernels *kernels = emitter->kernels;
	qpu_kernel *run = step->run;

	if (run == kernels->push || run == kernels->push_zero)
		push(emitter, step);
	else if (run == kernels->update_and || run == kernels->update_nor)
		update(emitter, step);
	else if (run == kernels->decide && step->value != QPU_WHEN_A0 &&
		 step->value != QPU_WHEN_NA0)
		decide(emitter, step);
	else if (run == qpu_always_branch)
		x86_immediate(&emitter->code, X86_SET_BYTE, THREAD(branch_taken), true);
	else if (run == qpu_uniforms_from_uniform)
		uniforms_from_uniform(emitter, step);
	else if (run == qpu_start_second_stream)
		start_second_stream(emitter, step);
	else if (run == kernels->give_data)
		give_data(emitter, step);
	else if (run == qpu_tmu_config_from_uniform && step[1].run == kernels->lookup)
		first_config_from_uniform(emitter, step);
	else
		return emit_result(emitter, step);
	return true;
}
