/*
 * A clause is rewritten as steps: instructions that run one after another, each seeing all results
 * before it. Flattening makes them, expansion replaces those that the target lacks, allocation
 * gives their temporaries registers, and scheduling packs them into clauses again.
 */
#ifndef GPU_SHADER_BIFROST_RETARGET_STEPS_H
#define GPU_SHADER_BIFROST_RETARGET_STEPS_H

#include "gpu/shader/bifrost/pack.h"
#include "gpu/shader/bifrost/shader.h"

/* Registers from MALI_REGISTERS up are temporaries, each written once. */
#define NO_RESULT UINT64_MAX

struct step {
	struct mali_operation operation; /* only its instruction and sources */
	uint64_t result;
	bool joined;           /* it passes a hidden value to the next step, in the same tuple */
	uint64_t reads, lands; /* a message's staging registers, a bit for each */
};

struct steps {
	ARRAY(struct step) list;
	uint64_t temporaries;
	unsigned features; /* of the target */
	bool approximate;  /* some result may differ in its last places */
};

typedef ARRAY(struct mali_clause) clause_array;

/* None for a temporary. */
static inline uint64_t register_bit(uint64_t number)
{
	return number < MALI_REGISTERS ? UINT64_C(1) << number : 0;
}

/* steps.c */
uint64_t steps_temporary(struct steps *steps);
void steps_move(struct steps *steps, uint64_t result, struct mali_operand source);
/* Adds an instruction that the target has, after copying sources that would not fit in a tuple. */
void steps_add(struct steps *steps, const struct mali_operation *operation, uint64_t result);
bool instruction_exists_on(const struct mali_instruction *instruction, enum mali_unit unit,
			   unsigned features);
bool instruction_exists(const struct mali_instruction *instruction, unsigned features);
struct mali_operation plain_operation(enum mali_unit unit, enum mali_op op);
bool instruction_is_message(const struct mali_instruction *instruction);

/*
 * assemble.c. Adds steps from text such as "x = FMA.f32.rtz A, y.neg, 0.5; y = MOV.i32 x". Capitals
 * are `sources`, with the modifiers that `with` gives them; the modifier "*" stands for those of
 * the whole instruction. The last line writes `result`. False if the target lacks some line's
 * encoding.
 */
bool steps_assemble(struct steps *steps, const char *text, const struct mali_operand *sources,
		    const union mali_modifiers *with, uint64_t result);

/* expand.c. Each adds the instruction or its equivalent, and is false if the target has neither. */
bool steps_expand(struct steps *steps, const struct mali_operation *operation, uint64_t result);
/* `words` are the low and high words of three sources; so is `result`. */
bool steps_expand_wide(struct steps *steps, enum mali_op op, const struct mali_operand words[6],
		       const uint64_t result[2]);

/* flatten.c */
bool steps_flatten(const struct mali_clause *clause, struct steps *steps, struct diag *diag);

/* registers.c. The rest of it holds only for instructions that pass the first. */
bool registers_are_known(const struct mali_instruction *instruction);
void find_staging(const struct mali_clause *clause, const struct mali_tuple *tuple, uint64_t *reads,
		  uint64_t *lands);
/* Indices of the clauses that may run next, the one after it first; SIZE_MAX for none. */
void find_successors(const struct mali_shader *shader, const struct mali_clause *clause,
		     size_t successors[2]);
/* For each clause, the registers whose values are needed after it. The caller frees them. */
uint64_t *find_live_registers(const struct mali_shader *shader);
/* False if `usable` has too few registers that are free. */
bool steps_allocate(struct steps *steps, uint64_t live_after, uint64_t usable);

/* schedule.c. Appends at least one clause; the last ends as `original` does. */
bool steps_schedule(const struct steps *steps, const struct mali_clause *original,
		    clause_array *clauses, struct diag *diag);

#endif
