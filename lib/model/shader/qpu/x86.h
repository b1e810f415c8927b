/* Encodes the few x86-64 instructions that native.c needs, as Intel's manual lays them out. */
#ifndef MODEL_SHADER_QPU_X86_H
#define MODEL_SHADER_QPU_X86_H

#include "base/alloc.h"
#include "base/bytes.h"

enum x86_register {
	X86_AX,
	X86_CX,
	X86_DX,
	X86_SI = 6,
	X86_DI
};

/* A register by its number, or else the memory at a scalar register plus an offset. */
struct x86_operand {
	unsigned number;
	bool is_memory;
	size_t offset;
};

#define X86_REGISTER(number) ((struct x86_operand){ number, false, 0 })
#define X86_AT(base, offset) ((struct x86_operand){ base, true, offset })

/* These take a register and an operand, of 32 bits unless X86_WIDE is added. */
enum x86_scalar {
	X86_ADD = 0x03,
	X86_COMPARE = 0x3b,
	X86_TEST = 0x85,
	X86_STORE = 0x89,
	X86_LOAD = 0x8b,
	X86_WIDE = 0x100
};

/* Each takes an operand and a number. It has an opcode, its extension, and the number's size. */
#define X86_FORM(opcode, extension, size) ((opcode) | (extension) << 8 | (size) << 12)
enum x86_immediate {
	X86_ADD_NUMBER = X86_FORM(0x81, 0, 4),
	X86_AND_NUMBER = X86_FORM(0x81, 4, 4),
	X86_COMPARE_NUMBER = X86_FORM(0x81, 7, 4),
	X86_COMPARE_BYTE = X86_FORM(0x80, 7, 1),
	X86_SET_NUMBER = X86_FORM(0xc7, 0, 4),
	X86_SET_BYTE = X86_FORM(0xc6, 0, 1),
	X86_SHIFT_LEFT = X86_FORM(0xc1, 4, 1),
	X86_SHIFT_RIGHT = X86_FORM(0xc1, 5, 1),
	X86_CALL = X86_FORM(0xff, 2, 0),
	X86_JUMP = X86_FORM(0xff, 4, 0)
};

enum x86_condition {
	X86_IF_EQUAL = 4,
	X86_IF_NOT_EQUAL
};

/* These are a whole instruction. A push or a pop has its register added. */
enum x86_byte {
	X86_PUSH = 0x50,
	X86_POP = 0x58,
	X86_RETURN = 0xc3
};

/* AVX-512, on 16 words. Each has an opcode, its map and its prefix. */
#define X86_EVEX(opcode, map, prefix) ((opcode) | (map) << 8 | (prefix) << 12)
enum x86_vector {
	X86_V_LOAD = X86_EVEX(0x6f, 1, 1),
	X86_V_STORE = X86_EVEX(0x7f, 1, 1),
	X86_V_SPLAT_MEMORY = X86_EVEX(0x58, 2, 1),
	X86_V_SPLAT_SCALAR = X86_EVEX(0x7c, 2, 1),
	X86_V_ADD = X86_EVEX(0xfe, 1, 1),
	X86_V_SUB = X86_EVEX(0xfa, 1, 1),
	X86_V_MUL = X86_EVEX(0x40, 2, 1),
	X86_V_AND = X86_EVEX(0xdb, 1, 1),
	X86_V_AND_NOT = X86_EVEX(0xdf, 1, 1), /* It inverts its first source. */
	X86_V_OR = X86_EVEX(0xeb, 1, 1),
	X86_V_XOR = X86_EVEX(0xef, 1, 1),
	X86_V_MIN = X86_EVEX(0x39, 2, 1),
	X86_V_MAX = X86_EVEX(0x3d, 2, 1),
	X86_V_UMIN = X86_EVEX(0x3b, 2, 1),
	X86_V_UMAX = X86_EVEX(0x3f, 2, 1),
	X86_V_SHL = X86_EVEX(0x47, 2, 1),
	X86_V_SHR = X86_EVEX(0x45, 2, 1),
	X86_V_ASR = X86_EVEX(0x46, 2, 1),
	X86_V_ROR = X86_EVEX(0x14, 2, 1),
	X86_V_FADD = X86_EVEX(0x58, 1, 0),
	X86_V_FSUB = X86_EVEX(0x5c, 1, 0),
	X86_V_FMUL = X86_EVEX(0x59, 1, 0),
	X86_V_FROM_SIGNED = X86_EVEX(0x5b, 1, 0),
	X86_V_FROM_UNSIGNED = X86_EVEX(0x7a, 1, 3),
	X86_V_FROM_HALVES = X86_EVEX(0x13, 2, 1),
	X86_V_NARROW = X86_EVEX(0x33, 2, 2), /* Like a store, it writes its operand. */
	X86_V_FROM_MASK = X86_EVEX(0x38, 2, 2),
	X86_V_TEST = X86_EVEX(0x27, 2, 1), /* This writes a mask. */
	/* A byte follows each of the rest. The comparisons write a mask. */
	X86_V_COMPARE = X86_EVEX(0x1f, 3, 1),
	X86_V_COMPARE_UNSIGNED = X86_EVEX(0x1e, 3, 1),
	X86_V_COMPARE_FLOAT = X86_EVEX(0xc2, 1, 0),
	X86_V_LOGIC = X86_EVEX(0x25, 3, 1),
	X86_V_FIX_UP = X86_EVEX(0x54, 3, 1)
};

enum x86_comparison {
	X86_EQUAL,
	X86_BELOW,
	X86_AT_MOST
};

void x86_byte(byte_array *code, unsigned byte);
/* Marks a place that an indirect call may reach. */
void x86_entry(byte_array *code);
void x86_scalar(byte_array *code, unsigned operation, enum x86_register target,
		struct x86_operand operand);
void x86_immediate(byte_array *code, enum x86_immediate operation, struct x86_operand operand,
		   uint32_t number);
void x86_multiply(byte_array *code, enum x86_register target, uint32_t factor);
void x86_set_pointer(byte_array *code, enum x86_register target, const void *pointer);
void x86_set_if(byte_array *code, enum x86_condition condition, struct x86_operand byte);
/* Returns what x86_land() needs to aim the jump at the end of the code. */
size_t x86_jump_if(byte_array *code, enum x86_condition condition);
void x86_land(byte_array *code, size_t jump);

/* `first` is 0 for an operation with one source. */
void x86_vector(byte_array *code, enum x86_vector operation, unsigned target, unsigned first,
		struct x86_operand second);
/* The condition is then "equal" if the mask is empty. */
void x86_test_mask(byte_array *code, unsigned mask);

#endif
