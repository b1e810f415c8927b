/* What Valhall's image and texture instructions ask for. ../mali/sampler.c finds the answer. */
#include <math.h>

#include "base/round.h"
#include "model/engine/sampling.h"
#include "model/shader/mali/sampler.h"
#include "model/shader/valhall/message.h"
#include "model/shader/valhall/resources.h"
#include "model/shader/valhall/valhall.h"

enum {
	/* An image's address is followed by the format that ST_CVT needs. */
	ADDRESS_WORDS = 3,
	/* One word can name a sampler and a texture. Each half has an index, and a table above it.
	 */
	NARROW_INDEX_BITS = 11,
	FETCH_LEVEL_SHIFT = 24
};

static unsigned words_for(unsigned channels, unsigned bits)
{
	return (unsigned)divide_up((uint64_t)channels * bits, 32);
}

static unsigned image_words(const struct valhall_instruction *instruction)
{
	return words_for(instruction->with.vector + 1U, alu_type_of(instruction->with.type).bits);
}

/* The sources are x and y in one word, z and the layer in another, and perhaps a handle. */
static bool request_texel(const struct valhall_message *message, struct sample_request *request)
{
	const struct valhall_instruction *instruction = message->instruction;
	const uint32_t *in = message->in;
	uint32_t handle = instruction->source_count > 2
				  ? in[2]
				  : resource_handle(instruction->with.resource_table,
						    instruction->with.index);

	*request = (struct sample_request){ .kind = SAMPLE_FETCH,
					    .coordinates = { in[0] & UINT16_MAX, in[0] >> 16,
							     in[1] & UINT16_MAX },
					    .layer = in[1] >> 16 };
	return resource_find(message->batch, handle, VALHALL_TYPE_TEXTURE, &request->texture);
}

static struct staging image_load_staging(const struct valhall_instruction *instruction)
{
	return (struct staging){ 0, image_words(instruction) };
}

static bool load_image(struct valhall_message *message)
{
	struct sample_request request;
	struct sample_result result;

	if (!request_texel(message, &request) || !sample_image(message->batch, &request, &result))
		return false;
	texel_to_registers(result.channels, message->instruction->with.type,
			   message->in + INPUT_STAGING);
	return true;
}

static struct staging image_address_staging(const struct valhall_instruction *instruction)
{
	(void)instruction;
	return (struct staging){ 0, ADDRESS_WORDS };
}

static bool locate_in_image(struct valhall_message *message)
{
	struct sample_request request;
	struct sample_place place;

	if (!request_texel(message, &request) || !sample_locate(message->batch, &request, &place))
		return false;
	valhall_answer_address(message, place.address);
	message->in[INPUT_STAGING + 2] = place.pixel_format;
	return true;
}

static struct staging image_store_staging(const struct valhall_instruction *instruction)
{
	return (struct staging){ image_words(instruction), 0 };
}

static bool store_image(struct valhall_message *message)
{
	const union mali_modifiers *with = &message->instruction->with;
	uint64_t address = valhall_message_address(message);

	if (alu_type_of(with->type).bits != 32)
		return guest_fault(&message->batch->memory, FAULT_BAD_DATA,
				   "the software GPU lacks stores of 16-bit registers to images");
	return texel_store(message->batch, address & ADDRESS_NOWHERE ? ADDRESS_NOWHERE : address,
			   message->in[2], message->in + INPUT_STAGING, with->vector + 1U);
}

static bool has_offsets(const union mali_modifiers *with)
{
	return with->other == MALI_OTHER_OFFSET;
}

static struct staging texture_staging(const struct valhall_instruction *instruction)
{
	const union mali_modifiers *with = &instruction->with;

	return (struct staging){ (unsigned)with->dimension + with->array + has_offsets(with) +
					 !!with->lod,
				 words_for((unsigned)__builtin_popcount(with->channels),
					   with->result_width ? 16 : 32) };
}

/* A filter's layer is a float, which OpenGL rounds to the nearest. */
static uint32_t layer_of(uint32_t word, enum sample_kind kind)
{
	if (kind == SAMPLE_FETCH)
		return word;
	return (uint32_t)fp_min(fp_max(rint(fp_unpack(word, FP_SINGLE)), 0), UINT16_MAX);
}

/* The staging registers hold those of its arguments that it has, in this order. */
static void take_arguments(const struct valhall_message *message, struct sample_request *request)
{
	const union mali_modifiers *with = &message->instruction->with;
	const uint32_t *argument = message->in + INPUT_ARGUMENTS;

	for (unsigned axis = 0; axis < with->dimension; axis++)
		request->coordinates[axis] = *argument++;
	if (with->array)
		request->layer = layer_of(*argument++, request->kind);
	uint32_t offsets = has_offsets(with) ? *argument++ : 0;

	for (unsigned axis = 0; axis < SAMPLE_AXES; axis++)
		request->offsets[axis] = (int8_t)(offsets >> 8 * axis);
	if (request->kind == SAMPLE_FETCH)
		request->lod = (int)(offsets >> FETCH_LEVEL_SHIFT) * LOD_UNIT;
	else if (with->lod)
		request->lod = (int16_t)*argument;
}

static uint32_t narrow_handle(uint32_t half)
{
	return resource_handle(half >> NARROW_INDEX_BITS, half & alu_mask(NARROW_INDEX_BITS));
}

static bool find_descriptors(const struct valhall_message *message, struct sample_request *request)
{
	bool is_wide = message->instruction->with.indices;
	uint32_t sampler = is_wide ? message->in[0] : narrow_handle(message->in[0] & UINT16_MAX);
	uint32_t texture = is_wide ? message->in[1] : narrow_handle(message->in[0] >> 16);

	if (!is_wide && message->in[1])
		return guest_fault(&message->batch->memory, FAULT_BAD_DATA,
				   "the software GPU lacks offsets beside a texture's index");
	return resource_find(message->batch, texture, VALHALL_TYPE_TEXTURE, &request->texture) &&
	       (request->kind == SAMPLE_FETCH ||
		resource_find(message->batch, sampler, VALHALL_TYPE_SAMPLER, &request->sampler));
}

/* Only the channels that it asks for are written, with no gaps. */
static void answer_channels(struct valhall_message *message, const struct sample_result *result)
{
	const union mali_modifiers *with = &message->instruction->with;
	enum mali_type narrow = result->are_integers ? MALI_TYPE_U16 : MALI_TYPE_F16;
	uint32_t wanted[TEXEL_CHANNELS] = { 0 };
	unsigned count = 0;

	FOR_EACH_BIT(channel, with->channels)
		wanted[count++] = result->channels[channel];
	texel_to_registers(wanted, with->result_width ? narrow : MALI_TYPE_U32,
			   message->in + INPUT_STAGING);
}

static bool read_texture(struct valhall_message *message)
{
	const struct valhall_instruction *instruction = message->instruction;
	struct sample_request request = { .kind = instruction->op == MALI_OP_TEX_FETCH
							  ? SAMPLE_FETCH
							  : SAMPLE_FILTER };
	struct sample_result result;

	if (instruction->op == MALI_OP_TEX_GATHER) {
		request.kind = SAMPLE_GATHER;
		request.gathered = instruction->with.gather - (unsigned)MALI_GATHER_GATHER4_R;
	}
	take_arguments(message, &request);
	if (!find_descriptors(message, &request) || !sample(message->batch, &request, &result))
		return false;
	answer_channels(message, &result);
	return true;
}

const struct valhall_message_kind valhall_image_load = { image_load_staging, load_image,
							 .loads = true };
const struct valhall_message_kind valhall_image_address = { image_address_staging,
							    .send = locate_in_image };
const struct valhall_message_kind valhall_image_store = { image_store_staging, store_image,
							  .stores = true };
const struct valhall_message_kind valhall_texture = { texture_staging, read_texture, .loads = true,
						      .has_arguments = true };
