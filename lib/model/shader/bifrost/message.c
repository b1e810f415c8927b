#include "model/shader/bifrost/message.h"

#include <inttypes.h>

#include "gpu/interface/mali-jm/mali.h"
#include "model/shader/bifrost/alu.h"
#include "model/shader/bifrost/image.h"
#include "model/shader/bifrost/texture.h"

enum {
	MAX_MESSAGE_SIZE = MAX_STAGING * 4
};

static const struct mali_instruction *instruction_of(const struct message *message)
{
	return &message->site->operation->instruction;
}

static bool atom_returns(enum mali_op op)
{
	return op == MALI_OP_ATOM_C_RETURN || op == MALI_OP_ATOM_C1_RETURN;
}

bool message_is_known(const struct site *site)
{
	enum mali_op partner = site->tuple->fma.instruction.op;

	return site->operation->instruction.op != MALI_OP_ATOM_CX || atom_returns(partner) ||
	       partner == MALI_OP_ATOM_C || partner == MALI_OP_ATOM_C1;
}

struct staging message_staging(const struct site *site)
{
	const struct mali_instruction *instruction = &site->operation->instruction;
	const union mali_modifiers *with = &instruction->with;
	unsigned size = mali_message_size(instruction), words = (size + 3) / 4;
	bool keeps_bytes = size % 4 && with->part != MALI_PART_W0 && with->part != MALI_PART_D0;

	switch (instruction->op) {
	case MALI_OP_LOAD:
		return (struct staging){ keeps_bytes ? words : 0,
					 with->part == MALI_PART_D0 ? 2 : words };
	case MALI_OP_STORE:
		return (struct staging){ words, 0 };
	case MALI_OP_AXCHG:
		return (struct staging){ words, words };
	case MALI_OP_ACMPXCHG:
		return (struct staging){ 2 * words, words };
	case MALI_OP_ACMPSTORE:
		return (struct staging){ 2 * words, 0 };
	case MALI_OP_ATOM_CX:
		return (struct staging){ 0, atom_returns(site->tuple->fma.instruction.op) ? 2 : 0 };
	case MALI_OP_LD_GCLK:
		return (struct staging){ 0, 2 };
	case MALI_OP_TEXC:
	case MALI_OP_TEXS_2D:
		return texture_staging(site);
	default:
		return image_staging(instruction);
	}
}

enum address_form message_address_form(const struct site *site)
{
	const struct mali_instruction *partner = &site->tuple->fma.instruction;

	if (partner->op != MALI_OP_SHADDXL)
		return ADDRESS_PLAIN;
	if (partner->with.type == MALI_TYPE_I64)
		return ADDRESS_WIDE_SUM;
	return site->operation->sources[0].kind == MALI_OPERAND_FMA ? ADDRESS_CARRIED
								    : ADDRESS_PLAIN;
}

static uint64_t address_of(const struct message *message)
{
	enum mali_segment segment = instruction_of(message)->with.segment;
	enum address_form form = message_address_form(message->site);
	uint32_t low = message->in[0], high = message->in[1];

	if (form == ADDRESS_WIDE_SUM) {
		high += low << message->site->tuple->fma.instruction.with.shift;
		low = message->in[INPUT_FMA];
	}
	if (form != ADDRESS_PLAIN)
		high += message->in[INPUT_CARRY];
	if (segment == MALI_SEGMENT_TL || segment == MALI_SEGMENT_WLS)
		return batch_segment_base(message->batch, segment, message->lane) + low;
	return (uint64_t)high << 32 | low;
}

static void staging_to_bytes(const struct message *message, uint8_t *bytes)
{
	for (size_t i = 0; i < MAX_STAGING; i++)
		store_le(bytes + 4 * i, 4, message->in[INPUT_STAGING + i]);
}

static void bytes_to_staging(struct message *message, const uint8_t *bytes)
{
	for (size_t i = 0; i < MAX_STAGING; i++)
		message->in[INPUT_STAGING + i] = (uint32_t)load_le(bytes + 4 * i, 4);
}

/* The high word of `place` picks the buffer. Bytes past its end read as zero. */
static bool read_uniform_buffer(struct batch *batch, uint64_t place, uint8_t *bytes, size_t size)
{
	uint64_t index = place >> 32, offset = (uint32_t)place, start, end;
	uint8_t buffer[MALI_UNIFORM_BUFFER_SIZE];

	if (index >= tables_of(batch)->uniform_buffer_count)
		return true;
	if (!guest_read_descriptor(&batch->memory,
				   tables_of(batch)->uniform_buffers + index * sizeof(buffer),
				   buffer, sizeof(buffer)))
		return false;
	start = gpu_field_get(buffer, MALI_UNIFORM_BUFFER_POINTER) * MALI_UNIFORM_ENTRY_SIZE;
	end = (gpu_field_get(buffer, MALI_UNIFORM_BUFFER_LAST_ENTRY) + 1) * MALI_UNIFORM_ENTRY_SIZE;
	return offset >= end ||
	       batch_load(&batch->memory, start + offset, bytes, MIN(size, end - offset));
}

static bool load(struct message *message)
{
	static const struct {
		uint8_t offset, extended_size;
	} parts[MALI_PART_COUNT] = {
		[MALI_PART_B1] = { 1, 0 }, [MALI_PART_B2] = { 2, 0 }, [MALI_PART_B3] = { 3, 0 },
		[MALI_PART_H0] = { 0, 2 }, [MALI_PART_H1] = { 2, 2 }, [MALI_PART_W0] = { 0, 4 },
		[MALI_PART_D0] = { 0, 8 },
	};
	const union mali_modifiers *with = &instruction_of(message)->with;
	unsigned size = mali_message_size(instruction_of(message));
	uint8_t value[MAX_MESSAGE_SIZE] = { 0 }, registers[MAX_MESSAGE_SIZE];
	bool negative;

	if (with->segment != MALI_SEGMENT_UBO)
		batch_trace(message->batch, ACCESS_LOAD, message->lane, address_of(message), size);
	if (with->segment == MALI_SEGMENT_UBO
		    ? !read_uniform_buffer(message->batch, address_of(message), value, size)
		    : !batch_load(&message->batch->memory, address_of(message), value, size))
		return false;
	negative = with->extend == MALI_EXTEND_SEXT && (value[size - 1] & 0x80);
	staging_to_bytes(message, registers);
	for (unsigned i = 0; i < MAX(size, parts[with->part].extended_size); i++)
		registers[parts[with->part].offset + i] = i >= size && negative ? 0xff : value[i];
	bytes_to_staging(message, registers);
	return true;
}

static bool store(struct message *message)
{
	unsigned size = mali_message_size(instruction_of(message));
	uint8_t bytes[MAX_MESSAGE_SIZE];

	staging_to_bytes(message, bytes);
	batch_trace(message->batch, ACCESS_STORE, message->lane, address_of(message), size);
	return batch_store(&message->batch->memory, address_of(message), bytes, size);
}

/* A job with atomics runs on one host thread, so they need no lock. */
static bool read_number(struct message *message, unsigned size, uint64_t *value)
{
	uint8_t bytes[sizeof(*value)];

	if (!batch_load(&message->batch->memory, address_of(message), bytes, size))
		return false;
	*value = load_le(bytes, size);
	return true;
}

static bool write_number(struct message *message, unsigned size, uint64_t value)
{
	uint8_t bytes[sizeof(value)];

	store_le(bytes, size, value);
	return batch_store(&message->batch->memory, address_of(message), bytes, size);
}

static void answer(struct message *message, uint64_t value)
{
	message->in[INPUT_STAGING] = (uint32_t)value;
	message->in[INPUT_STAGING + 1] = (uint32_t)(value >> 32);
}

/* The staging registers hold the new value, then the one to compare with. */
static bool exchange(struct message *message)
{
	unsigned size = mali_message_size(instruction_of(message));
	uint8_t bytes[MAX_MESSAGE_SIZE];
	uint64_t old;

	staging_to_bytes(message, bytes);
	if (!read_number(message, size, &old))
		return false;
	answer(message, old);
	if (instruction_of(message)->op != MALI_OP_AXCHG && old != load_le(bytes + size, size))
		return true;
	return write_number(message, size, load_le(bytes, size));
}

/*
 * The chip merges a warp's atomics, and ATOM_POST applies to the old value the share of the threads
 * that came before. Here each thread goes alone, so that share changes nothing.
 */
static bool atomic(struct message *message)
{
	static const struct {
		uint8_t atom;
		uint32_t argument;
	} implied[MALI_ATOM_COUNT] = {
		[MALI_ATOM_AINC] = { MALI_ATOM_AADD, 1 },
		[MALI_ATOM_ADEC] = { MALI_ATOM_AADD, ~0U },
		[MALI_ATOM_AUMAX1] = { MALI_ATOM_AUMAX, 1 },
		[MALI_ATOM_ASMAX1] = { MALI_ATOM_ASMAX, 1 },
		[MALI_ATOM_AOR1] = { MALI_ATOM_AOR, 1 },
	};
	enum mali_atom atom = message->site->tuple->fma.instruction.with.atom;
	uint32_t argument = message->in[2];
	uint64_t old;

	if (implied[atom].atom) {
		argument = implied[atom].argument;
		atom = implied[atom].atom;
	}
	if (!read_number(message, 4, &old))
		return false;
	answer(message, atom == MALI_ATOM_AADD || atom == MALI_ATOM_AXOR ? old : old | old << 32);
	return write_number(message, 4, alu_atomic(atom, (uint32_t)old, argument));
}

bool message_send(struct message *message)
{
	switch (instruction_of(message)->op) {
	case MALI_OP_LOAD:
		return load(message);
	case MALI_OP_STORE:
		return store(message);
	case MALI_OP_AXCHG:
	case MALI_OP_ACMPXCHG:
	case MALI_OP_ACMPSTORE:
		return exchange(message);
	case MALI_OP_ATOM_CX:
		return atomic(message);
	case MALI_OP_LD_GCLK:
		answer(message,
		       message->batch->bindings->start_ns +
			       estimate_ns(message->batch->bindings->sku, message->batch->cycles));
		return true;
	case MALI_OP_TEXC:
	case MALI_OP_TEXS_2D:
		return texture_send(message);
	default:
		return image_send(message);
	}
}
