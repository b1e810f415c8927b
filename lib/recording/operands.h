/* Each action's name and operands: the one table behind the binary form, XML and listings. */
#ifndef RECORDING_OPERANDS_H
#define RECORDING_OPERANDS_H

#include "recording/recording.h"

enum operand_kind {
	OPERAND_HEX32,
	OPERAND_HEX64,
	OPERAND_DECIMAL,
	OPERAND_CHOICE,
	OPERAND_REGISTER,
	OPERAND_LINE,
	OPERAND_FORMAT,
	OPERAND_PORT,
};

struct operand {
	const char *name;
	size_t offset; /* in struct action */
	enum operand_kind kind;
	const char *const *choices;
	bool optional;
	uint64_t fallback; /* an optional operand with this value is not shown */
	bool high_half;    /* files store it above the operand before it, in the same number */
};

struct opcode {
	const char *name;
	struct operand operands[GPU_JOB_WORDS + 2]; /* in the order of the binary form */
};

extern const struct opcode opcodes[GR_OP_COUNT];

static inline bool action_names_register(const struct action *action)
{
	return action->opcode == GR_OP_READ || action->opcode == GR_OP_WAIT ||
	       action->opcode == GR_OP_WRITE;
}

/* It maps, unmaps or moves memory, and leaves the GPU alone. */
static inline bool action_is_on_memory(const struct action *action)
{
	return GR_MEMORY_OPCODES >> action->opcode & 1;
}

static inline bool action_moves_bytes(const struct action *action)
{
	return action_is_on_memory(action) && action->opcode != GR_OP_MAP &&
	       action->opcode != GR_OP_UNMAP;
}

static inline bool action_names_port(const struct action *action)
{
	return action->opcode == GR_OP_COPY_IN || action->opcode == GR_OP_COPY_OUT;
}

/* A `run job`, or the start of a job's bracket. */
static inline bool action_is_job(const struct action *action)
{
	return action->opcode == GR_OP_RUN_JOB || action->opcode == GR_OP_BEGIN_JOB;
}

static inline bool action_waits(const struct action *action)
{
	return action->opcode == GR_OP_WAIT || action->opcode == GR_OP_WAIT_INTERRUPT;
}

/* Gives the list in `opcodes` or, for `run job`, one that it makes in `room`. */
const struct operand *opcode_operands(const struct recording *recording, enum gr_opcode opcode,
				      struct opcode *room);

#define OPERANDS_FOR_EACH(operand, recording, opcode_number)                                       \
	for (const struct operand *operand =                                                       \
		     opcode_operands(recording, opcode_number, &(struct opcode){ 0 });             \
	     (operand)->name; (operand)++)

/* Each list is in the order of its enum, and ends with NULL. */
extern const char *const access_names[],
	*const role_names[], *const binding_names[], *const type_names[], *const directness_names[];

struct operand_text {
	char text[GR_MAX_NAME + 1];
};

uint64_t operand_get(const struct action *action, const struct operand *operand);
void operand_set(struct action *action, const struct operand *operand, uint64_t value);
bool operand_is_named(const struct operand *operand);
bool operand_is_shown(const struct action *action, const struct operand *operand);
uint64_t operand_limit(const struct operand *operand);
/* NULL if the value has no name. */
const char *operand_name(const struct recording *recording, const struct operand *operand,
			 uint64_t value);
struct operand_text operand_format(const struct recording *recording, const struct operand *operand,
				   uint64_t value);
bool operand_parse(const struct recording *recording, const struct operand *operand,
		   const char *text, uint64_t *value, struct diag *diag);

#endif
