#include "model/shader/bifrost/image.h"

#include <inttypes.h>

#include "gpu/interface/mali-jm/mali.h"
#include "model/shader/mali/alu.h"
#include "model/shader/mali/texel.h"

/* What LEA_ATTR_TEX passes to LD_CVT or ST_CVT, in three registers. */
struct texel {
	uint64_t address;
	uint32_t pixel_format;
	enum mali_type register_type;
};

enum {
	LEA_WORDS = 3,
	REGISTER_TYPE_SHIFT = 24
};

static unsigned channel_count(const struct mali_instruction *instruction)
{
	return instruction->with.vector + 1U;
}

struct staging image_staging(const struct mali_instruction *instruction)
{
	unsigned words =
		(channel_count(instruction) * alu_type_of(instruction->with.type).bits + 31) / 32;

	if (instruction->op == MALI_OP_ST_CVT)
		return (struct staging){ words, 0 };
	return (struct staging){ 0, instruction->op == MALI_OP_LEA_ATTR_TEX ? LEA_WORDS : words };
}

static uint64_t find_offset(const uint8_t *buffer, uint64_t layout, uint32_t xy, uint64_t z)
{
	const uint8_t *extent = buffer + MALI_ATTRIBUTE_BUFFER_SIZE;
	uint64_t x = xy & 0xffff, y = xy >> 16;

	if (x > gpu_field_get(extent, MALI_ATTRIBUTE_EXTENT_LAST_S) ||
	    y > gpu_field_get(extent, MALI_ATTRIBUTE_EXTENT_LAST_T) ||
	    z > gpu_field_get(extent, MALI_ATTRIBUTE_EXTENT_LAST_R))
		return ADDRESS_NOWHERE;
	return texel_offset(layout == MALI_ATTRIBUTE_LAYOUT_3D_INTERLEAVED, x, y,
			    gpu_field_get(buffer, MALI_ATTRIBUTE_BUFFER_STRIDE),
			    gpu_field_get(extent, MALI_ATTRIBUTE_EXTENT_ROW_STRIDE)) +
	       z * gpu_field_get(extent, MALI_ATTRIBUTE_EXTENT_SLICE_STRIDE);
}

/* The sources are x and y in one word, z, and the attribute's index. */
static bool locate(const struct message *message, struct texel *texel)
{
	const struct tables *tables = tables_of(message->batch);
	struct guest_memory *memory = &message->batch->memory;
	uint8_t attribute[MALI_ATTRIBUTE_SIZE];
	uint8_t buffer[MALI_ATTRIBUTE_BUFFER_SIZE + MALI_ATTRIBUTE_EXTENT_SIZE];
	uint64_t layout, offset;

	if (!guest_read_descriptor(memory, tables->attributes + message->in[2] * sizeof(attribute),
				   attribute, sizeof(attribute)) ||
	    !guest_read_descriptor(memory,
				   tables->attribute_buffers +
					   gpu_field_get(attribute, MALI_ATTRIBUTE_BUFFER_INDEX) *
						   MALI_ATTRIBUTE_BUFFER_SIZE,
				   buffer, sizeof(buffer)))
		return false;
	layout = gpu_field_get(buffer, MALI_ATTRIBUTE_BUFFER_TYPE);
	offset = find_offset(buffer, layout, message->in[0], message->in[1]);
	*texel = (struct texel){ ADDRESS_NOWHERE,
				 (uint32_t)gpu_field_get(attribute, MALI_ATTRIBUTE_FORMAT),
				 message->site->operation->instruction.with.type };
	if (offset >= gpu_field_get(buffer, MALI_ATTRIBUTE_BUFFER_BYTES))
		return true;
	texel->address =
		gpu_field_get(buffer, MALI_ATTRIBUTE_BUFFER_POINTER) * MALI_ATTRIBUTE_BUFFER_UNIT +
		offset + gpu_field_get(attribute, MALI_ATTRIBUTE_OFFSET);
	return layout == MALI_ATTRIBUTE_LAYOUT_3D_LINEAR ||
	       layout == MALI_ATTRIBUTE_LAYOUT_3D_INTERLEAVED ||
	       guest_fault(memory, FAULT_BAD_DATA,
			   "image %" PRIu32 " has layout %" PRIu64 ", which is not an image's",
			   message->in[2], layout);
}

static bool load(struct message *message, const struct texel *texel)
{
	uint32_t channels[TEXEL_CHANNELS];

	if (!texel_load(message->batch, texel->address, texel->pixel_format, channels))
		return false;
	texel_to_registers(channels, message->site->operation->instruction.with.type,
			   message->in + INPUT_STAGING);
	return true;
}

static bool store(struct message *message, const struct texel *texel)
{
	return texel_store(message->batch, texel->address, texel->pixel_format,
			   message->in + INPUT_STAGING,
			   channel_count(&message->site->operation->instruction));
}

/* LD_CVT and ST_CVT don't say how many registers they use, so the model takes only whole words. */
static bool take_located(const struct message *message, struct texel *texel)
{
	*texel = (struct texel){ (uint64_t)message->in[1] << 32 | message->in[0],
				 message->in[2] & alu_mask(REGISTER_TYPE_SHIFT),
				 message->in[2] >> REGISTER_TYPE_SHIFT };
	return (texel->register_type < MALI_TYPE_COUNT &&
		alu_type_of(texel->register_type).bits == 32) ||
	       guest_fault(&message->batch->memory, FAULT_BAD_DATA,
			   "the software GPU lacks conversion 0x%" PRIx32, message->in[2]);
}

bool image_send(struct message *message)
{
	uint32_t *registers = message->in + INPUT_STAGING;
	struct texel texel;

	switch (message->site->operation->instruction.op) {
	case MALI_OP_LD_ATTR_TEX:
		return locate(message, &texel) && load(message, &texel);
	case MALI_OP_LD_CVT:
		return take_located(message, &texel) && load(message, &texel);
	case MALI_OP_ST_CVT:
		return take_located(message, &texel) && store(message, &texel);
	default:
		if (!locate(message, &texel))
			return false;
		registers[0] = (uint32_t)texel.address;
		registers[1] = (uint32_t)(texel.address >> 32);
		registers[2] = texel.pixel_format | (uint32_t)texel.register_type
							    << REGISTER_TYPE_SHIFT;
		return true;
	}
}
