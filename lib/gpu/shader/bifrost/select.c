/* Routes a tuple's sources through its three register ports and its one uniform or constant. */
#include "base/alloc.h"
#include "base/bytes.h"
#include "gpu/shader/bifrost/pack.h"

struct routes {
	unsigned port_count;
	uint64_t ports[3];
	bool has_constants;
	struct mali_operand words[2]; /* MALI_OPERAND_UNDEFINED while free */
};

static bool is_constant(const struct mali_operand *source)
{
	return source->kind == MALI_OPERAND_CONSTANT || source->kind == MALI_OPERAND_ADDRESS;
}

/* In order of use, since the FMA unit's first two sources cannot come from port 2. */
static bool take_port(struct routes *routes, uint64_t number)
{
	for (unsigned i = 0; i < routes->port_count; i++)
		if (routes->ports[i] == number)
			return true;
	if (routes->port_count == COUNT_OF(routes->ports))
		return false;
	routes->ports[routes->port_count++] = number;
	if (routes->port_count == 2) {
		routes->ports[1] = MAX(routes->ports[0], number);
		routes->ports[0] = MIN(routes->ports[0], number);
	}
	return true;
}

static bool take_word(struct routes *routes, const struct mali_operand *source, unsigned word)
{
	struct mali_operand *own = &routes->words[word];
	const struct mali_operand *other = &routes->words[!word];

	if (own->kind != MALI_OPERAND_UNDEFINED)
		return own->kind == source->kind && own->value == source->value;
	if (other->kind != MALI_OPERAND_UNDEFINED &&
	    (is_constant(source)
		     ? !is_constant(other)
		     : other->kind != source->kind || other->value / 2 != source->value / 2))
		return false;
	*own = *source;
	return true;
}

/* MALI_SELECTOR_COUNT if there is no room. */
static unsigned route(struct routes *routes, const struct mali_instruction *instruction,
		      struct mali_operand *source)
{
	unsigned port = 0, word = source->value % 2;

	if (source->kind == MALI_OPERAND_ZERO && mali_unit_is_fma(instruction->unit) &&
	    mali_takes_fma_zero(instruction))
		return MALI_SELECTOR_STAGE;
	if (source->kind == MALI_OPERAND_ZERO && routes->has_constants)
		source->kind = MALI_OPERAND_CONSTANT;
	switch (source->kind) {
	case MALI_OPERAND_REGISTER:
		while (routes->ports[port] != source->value)
			port++;
		return port;
	case MALI_OPERAND_FMA:
		return MALI_SELECTOR_STAGE;
	case MALI_OPERAND_LAST_FMA:
		return MALI_SELECTOR_LAST_FMA;
	case MALI_OPERAND_LAST_ADD:
		return MALI_SELECTOR_LAST_ADD;
	case MALI_OPERAND_CONSTANT:
		word = !take_word(routes, source, 0);
		break;
	case MALI_OPERAND_ADDRESS:
		word = 1;
		break;
	default:
		break;
	}
	return take_word(routes, source, word) ? MALI_SELECTOR_FAU_LOW + word : MALI_SELECTOR_COUNT;
}

#define SWAP_FIRST_TWO(array)                                                                      \
	do {                                                                                       \
		__typeof__(*(array)) first = (array)[0];                                           \
		(array)[0] = (array)[1];                                                           \
		(array)[1] = first;                                                                \
	} while (0)

/* For the instructions in which the order of two selectors stands for a modifier. */
static bool swap_sources(struct mali_operation *operation)
{
	static const uint8_t mirrored[MALI_CMPF_COUNT] = {
		[MALI_CMPF_EQ] = MALI_CMPF_EQ,     [MALI_CMPF_NE] = MALI_CMPF_NE,
		[MALI_CMPF_GT] = MALI_CMPF_LT,     [MALI_CMPF_LT] = MALI_CMPF_GT,
		[MALI_CMPF_GE] = MALI_CMPF_LE,     [MALI_CMPF_LE] = MALI_CMPF_GE,
		[MALI_CMPF_GTLT] = MALI_CMPF_GTLT,
	};
	union mali_modifiers *with = &operation->instruction.with;
	enum mali_op op = operation->instruction.op;
	bool compares = (op == MALI_OP_BRANCH || op == MALI_OP_FCMP) && mirrored[with->cmpf];
	bool commutes = (op == MALI_OP_FADD || op == MALI_OP_FMAX || op == MALI_OP_FMIN) &&
			with->sem != MALI_SEM_C && with->sem != MALI_SEM_INVERSE_C;

	if (!compares && !commutes)
		return false;
	with->cmpf = mirrored[with->cmpf];
	SWAP_FIRST_TWO(operation->sources);
	SWAP_FIRST_TWO(operation->instruction.selectors);
	SWAP_FIRST_TWO(with->abs);
	SWAP_FIRST_TWO(with->neg);
	SWAP_FIRST_TWO(with->lane);
	return true;
}

static bool select_operation(struct routes *routes, struct mali_operation *operation,
			     unsigned features)
{
	struct mali_instruction *instruction = &operation->instruction;
	uint32_t bits;

	for (unsigned i = 0; i < instruction->source_count; i++) {
		instruction->selectors[i] =
			(uint8_t)route(routes, instruction, &operation->sources[i]);
		if (instruction->selectors[i] == MALI_SELECTOR_COUNT)
			return false;
	}
	if (!mali_instruction_encode(instruction, features, &bits) &&
	    !(swap_sources(operation) && mali_instruction_encode(instruction, features, &bits)))
		return false;
	instruction->bits = bits;
	return true;
}

bool mali_tuple_select(struct mali_tuple *tuple, unsigned features)
{
	struct routes routes = { .words = { { MALI_OPERAND_UNDEFINED, 0 },
					    { MALI_OPERAND_UNDEFINED, 0 } } };

	for (unsigned i = 0; i < 2; i++) {
		MALI_FOR_EACH_SOURCE(source, mali_operation_at(tuple, i)) {
			routes.has_constants |= is_constant(source);
			if (source->kind == MALI_OPERAND_REGISTER &&
			    !take_port(&routes, source->value))
				return false;
		}
	}
	return select_operation(&routes, &tuple->fma, features) &&
	       select_operation(&routes, &tuple->add, features);
}
