#include "model/shader/qpu/x86.h"

enum {
	REX_WIDE = 0x48,
	ESCAPE = 0x0f,
	EVEX = 0x62,
	VEX = 0xc5,
	MODE_SHORT_OFFSET = 0x40,
	MODE_LONG_OFFSET = 0x80,
	MODE_REGISTER = 0xc0,
	OFFSET_SIZE = sizeof(int32_t),
	VECTOR_SIZE = 64
};

static void put(byte_array *code, size_t size, uint64_t value)
{
	store_le(bytes_extend(code, size), size, value);
}

void x86_byte(byte_array *code, unsigned byte)
{
	put(code, 1, byte);
}

void x86_entry(byte_array *code)
{
	put(code, sizeof(uint32_t), 0xfa1e0ff3); /* endbr64 */
}

/* An offset of one byte counts in `unit`s. */
static void put_operands(byte_array *code, unsigned field, struct x86_operand operand, size_t unit)
{
	unsigned numbers = field % 8 << 3 | operand.number % 8;

	if (!operand.is_memory) {
		x86_byte(code, MODE_REGISTER | numbers);
	} else if (operand.offset % unit == 0 && operand.offset / unit <= INT8_MAX) {
		x86_byte(code, MODE_SHORT_OFFSET | numbers);
		put(code, 1, operand.offset / unit);
	} else {
		x86_byte(code, MODE_LONG_OFFSET | numbers);
		put(code, OFFSET_SIZE, operand.offset);
	}
}

void x86_scalar(byte_array *code, unsigned operation, enum x86_register target,
		struct x86_operand operand)
{
	if (operation & X86_WIDE)
		x86_byte(code, REX_WIDE);
	x86_byte(code, (uint8_t)operation);
	put_operands(code, target, operand, 1);
}

void x86_immediate(byte_array *code, enum x86_immediate operation, struct x86_operand operand,
		   uint32_t number)
{
	x86_byte(code, (uint8_t)operation);
	put_operands(code, operation >> 8 & 0xf, operand, 1);
	put(code, operation >> 12, number);
}

void x86_multiply(byte_array *code, enum x86_register target, uint32_t factor)
{
	x86_scalar(code, 0x69, target, X86_REGISTER(target));
	put(code, sizeof(factor), factor);
}

void x86_set_pointer(byte_array *code, enum x86_register target, const void *pointer)
{
	x86_byte(code, REX_WIDE);
	x86_byte(code, 0xb8 + target);
	put(code, sizeof(uint64_t), (uintptr_t)pointer);
}

void x86_set_if(byte_array *code, enum x86_condition condition, struct x86_operand byte)
{
	x86_byte(code, ESCAPE);
	x86_scalar(code, 0x90 + condition, 0, byte);
}

size_t x86_jump_if(byte_array *code, enum x86_condition condition)
{
	x86_byte(code, ESCAPE);
	x86_byte(code, 0x80 + condition);
	put(code, OFFSET_SIZE, 0);
	return code->count;
}

void x86_land(byte_array *code, size_t jump)
{
	store_le(code->items + jump - OFFSET_SIZE, OFFSET_SIZE, code->count - jump);
}

/* The prefix has the upper bits of the registers' numbers, inverted. */
void x86_vector(byte_array *code, enum x86_vector operation, unsigned target, unsigned first,
		struct x86_operand second)
{
	const unsigned always_set = 4, of_512_bits = 0x40;
	unsigned upper = (target & 8) << 4 | (second.number & 24) << 2 | (target & 16);

	x86_byte(code, EVEX);
	x86_byte(code, (upper ^ 0xf0) | (operation >> 8 & 0xf));
	x86_byte(code, (~first & 15) << 3 | always_set | operation >> 12);
	x86_byte(code, of_512_bits | (~first & 16) >> 1);
	x86_byte(code, (uint8_t)operation);
	put_operands(code, target, second,
		     operation == X86_V_SPLAT_MEMORY ? sizeof(uint32_t) : VECTOR_SIZE);
}

void x86_test_mask(byte_array *code, unsigned mask)
{
	x86_byte(code, VEX);
	x86_byte(code, 0xf8);
	x86_scalar(code, 0x98, mask, X86_REGISTER(mask)); /* kortestw */
}
