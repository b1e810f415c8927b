/*
 * The instructions of command streams. This interpreter has a queue's registers and its calls, and
 * leaves each access to memory and each dispatch to its caller.
 */
#ifndef GPU_INTERFACE_MALI_CSF_STREAM_H
#define GPU_INTERFACE_MALI_CSF_STREAM_H

#include <stdio.h>

#include "base/diag.h"
#include "gpu/field.h"
#include "gr/mali-csf/registers.h"

#define CSF_GET(word, FIELD) GPU_BITS(word, CSF_CS_##FIELD)
#define CSF_PUT(FIELD, value) ((uint64_t)(value) << CSF_CS_##FIELD##_SHIFT & CSF_CS_##FIELD)
#define CSF_OP(NAME) CSF_PUT(OPCODE, CSF_OPCODE_##NAME)
#define CSF_WAIT_FOR_ALL (CSF_OP(WAIT) | CSF_PUT(MASK, (1U << CSF_WAIT_SLOTS) - 1))

enum {
	CSF_MOST_OPERANDS = 16,
	CSF_REGISTER_SIZE = sizeof(uint32_t),
	/* Tools that follow a stream to its end take one that is longer for endless. */
	CSF_LONGEST_RUN = 1 << 22
};

struct csf_call {
	uint64_t start, next, end;
};

enum csf_hold {
	CSF_NOT_HELD,
	CSF_HELD_BY_LOAD,
	CSF_HELD_BY_STORE
};

/* A zeroed one is idle. */
struct csf_queue {
	uint32_t registers[CSF_REGISTERS];
	struct csf_call calls[CSF_CALL_DEPTH];
	uint32_t depth;
	/* Loads and stores signal this slot, and hold their registers until a wait for it. */
	uint32_t access_slot;
	uint8_t holds[CSF_REGISTERS]; /* Each is an enum csf_hold. */
};

enum csf_effect_kind {
	CSF_EFFECT_NONE,
	CSF_EFFECT_CALL,        /* The queue has gone to `size` bytes at `address`. */
	CSF_EFFECT_TILER_SETUP, /* It matters only to drawing. */
	CSF_EFFECT_LOAD,        /* The caller fills the registers that are `set`. */
	CSF_EFFECT_STORE,       /* The caller stores those that are `passed`. */
	CSF_EFFECT_STORE_STATE, /* `value` is a CSF_STATE. */
	CSF_EFFECT_SYNC_ADD,
	CSF_EFFECT_SYNC_SET,
	CSF_EFFECT_SYNC_WAIT,
	CSF_EFFECT_FLUSH,
	CSF_EFFECT_DISPATCH
};

struct csf_operands {
	uint8_t items[CSF_MOST_OPERANDS];
	size_t count;
};

struct csf_effect {
	enum csf_effect_kind kind;
	uint64_t instruction, address, size, value;
	/* The queue itself goes by the registers in `used`, and only hands on those in `passed`. */
	struct csf_operands used, passed, set;
	uint32_t exception; /* This is set if the instruction fails. */
};

/* Starts a stream on an idle queue. */
void csf_begin(struct csf_queue *queue, uint64_t address, uint64_t size);
/* Returns from the calls that have ended, and gives false if that leaves the queue idle. */
bool csf_has_next(struct csf_queue *queue);
/* Gives the address of the next instruction, and moves past it. */
uint64_t csf_advance(struct csf_queue *queue);
/* An idle queue takes its instruction from a ring, where there are no branches. */
bool csf_execute(struct csf_queue *queue, uint64_t instruction, struct csf_effect *effect,
		 struct diag *diag);

/* Gives the place in memory of a register that is loaded or stored. */
static inline uint64_t csf_place_of(const struct csf_effect *effect, unsigned number)
{
	return effect->address +
	       (number - CSF_GET(effect->instruction, TARGET)) * CSF_REGISTER_SIZE;
}

/* These take what a sync object holds. */
bool csf_wait_is_over(const struct csf_effect *wait, uint64_t count);
uint64_t csf_new_count(const struct csf_effect *sync, uint64_t count);

/* These are the positions in `passed` of a dispatch's registers. The first four are pairs. */
enum csf_dispatch_operand {
	CSF_PASSED_RESOURCES = 0,
	CSF_PASSED_UNIFORMS = 2,
	CSF_PASSED_PROGRAM = 4,
	CSF_PASSED_STORAGE = 6,
	CSF_PASSED_ATTRIBUTE_OFFSET = 8,
	CSF_PASSED_GROUP_SIZE,
	CSF_PASSED_OFFSETS,
	CSF_PASSED_GROUPS = CSF_PASSED_OFFSETS + 3
};

static inline uint64_t csf_pair(const struct csf_queue *queue, size_t low)
{
	return queue->registers[low] | (uint64_t)queue->registers[low + 1] << 32;
}

/* Gives NULL for a number that is no opcode. */
const char *csf_opcode_name(uint64_t opcode);
const char *csf_exception_name(uint32_t status);
void csf_print_instruction(FILE *stream, uint64_t address, uint64_t instruction);

#endif
