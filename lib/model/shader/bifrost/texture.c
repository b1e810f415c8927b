/* What a texture instruction asks for. sampler.c finds the answer. */
#include "model/shader/bifrost/texture.h"

#include <inttypes.h>

#include "model/shader/mali/sampler.h"

static uint64_t control_field(uint32_t control, struct gpu_field field)
{
	return control >> field.bit & gpu_field_mask(field);
}

static bool is_narrow(uint32_t control)
{
	uint64_t result = control_field(control, MALI_TEXTURE_CONTROL_RESULT);

	return result == MALI_TEXTURE_RESULT_F16 || result == MALI_TEXTURE_RESULT_U16 ||
	       result == MALI_TEXTURE_RESULT_S16;
}

/* TEXC's control word says how many registers it writes. Where that is not a constant, four. */
struct staging texture_staging(const struct site *site)
{
	const struct mali_operation *operation = site->operation;
	const struct mali_operand *control = &operation->sources[2];

	if (operation->instruction.op == MALI_OP_TEXS_2D)
		return (struct staging){ 0, operation->instruction.with.type == MALI_TYPE_F16 ? 2
											      : 4 };
	return (struct staging){
		MIN(MAX_STAGING, MALI_REGISTERS - mali_clause_staging(site->clause)),
		control->kind == MALI_OPERAND_CONSTANT && is_narrow((uint32_t)control->value) ? 2
											      : 4
	};
}

static uint32_t take_argument(const struct message *message, unsigned *taken)
{
	unsigned index = (*taken)++;

	return index < MAX_STAGING ? message->in[INPUT_STAGING + index] : 0;
}

static void take_indices(const struct message *message, uint32_t control, unsigned *taken,
			 struct sample_request *request)
{
	request->texture = request->sampler = control_field(control, MALI_TEXTURE_CONTROL_INDEX);
	if (control_field(control, MALI_TEXTURE_CONTROL_BOTH_INDICES)) {
		request->sampler = control_field(control, MALI_TEXTURE_CONTROL_SAMPLER);
		return;
	}
	if (control_field(control, MALI_TEXTURE_CONTROL_SAMPLER_STAGED))
		request->sampler = take_argument(message, taken);
	if (control_field(control, MALI_TEXTURE_CONTROL_TEXTURE_STAGED))
		request->texture = take_argument(message, taken);
}

static bool is_supported(uint32_t control)
{
	uint64_t operation = control_field(control, MALI_TEXTURE_CONTROL_OPERATION);
	uint64_t mode = control_field(control, MALI_TEXTURE_CONTROL_MODE);
	uint64_t result = control_field(control, MALI_TEXTURE_CONTROL_RESULT);

	if (!control_field(control, MALI_TEXTURE_CONTROL_DIMENSIONS) ||
	    control_field(control, MALI_TEXTURE_CONTROL_SHADOW) ||
	    control_field(~control, MALI_TEXTURE_CONTROL_CHANNELS) ||
	    (!control_field(control, MALI_TEXTURE_CONTROL_BOTH_INDICES) &&
	     control_field(~control, MALI_TEXTURE_CONTROL_SINGLE)))
		return false;
	if (result != MALI_TEXTURE_RESULT_F16 && result != MALI_TEXTURE_RESULT_F32 &&
	    result < MALI_TEXTURE_RESULT_U16)
		return false;
	if (operation == MALI_TEXTURE_OPERATION_FETCH)
		return mode == MALI_TEXTURE_MODE_TEXEL || mode >= MALI_TEXTURE_MODE_GATHER_RED;
	return operation == MALI_TEXTURE_OPERATION_FILTER &&
	       (mode == MALI_TEXTURE_MODE_GIVEN_LOD || mode == MALI_TEXTURE_MODE_ZERO_LOD);
}

/* The staging registers hold those of its arguments that it has, in this order. */
static unsigned take_arguments(const struct message *message, uint32_t control,
			       struct sample_request *request)
{
	uint64_t mode = control_field(control, MALI_TEXTURE_CONTROL_MODE);
	unsigned taken = 0;
	uint32_t offsets = 0;

	if (control_field(control, MALI_TEXTURE_CONTROL_OPERATION) == MALI_TEXTURE_OPERATION_FETCH)
		request->kind = mode == MALI_TEXTURE_MODE_TEXEL ? SAMPLE_FETCH : SAMPLE_GATHER;
	request->gathered = (unsigned)(mode - MALI_TEXTURE_MODE_GATHER_RED);
	if (control_field(control, MALI_TEXTURE_CONTROL_DIMENSIONS) == SAMPLE_AXES)
		request->coordinates[2] = take_argument(message, &taken);
	if (request->kind != SAMPLE_FILTER || mode == MALI_TEXTURE_MODE_GIVEN_LOD)
		request->lod = (int16_t)take_argument(message, &taken);
	if (control_field(control, MALI_TEXTURE_CONTROL_ARRAY))
		request->layer = take_argument(message, &taken);
	if (control_field(control, MALI_TEXTURE_CONTROL_OFFSETS))
		offsets = take_argument(message, &taken);
	for (unsigned axis = 0; axis < SAMPLE_AXES; axis++)
		request->offsets[axis] = (int8_t)(offsets >> 8 * axis);
	take_indices(message, control, &taken, request);
	return taken;
}

unsigned texture_argument_count(uint32_t control)
{
	return take_arguments(&(struct message){ 0 }, control,
			      &(struct sample_request){ .kind = SAMPLE_FILTER });
}

static bool decode_control(const struct message *message, uint32_t control,
			   struct sample_request *request)
{
	return take_arguments(message, control, request) <= MAX_STAGING && is_supported(control) &&
	       is_narrow(control) == (texture_staging(message->site).writes == 2);
}

bool texture_send(struct message *message)
{
	const struct mali_instruction *instruction = &message->site->operation->instruction;
	struct sample_request request = { .kind = SAMPLE_FILTER,
					  .texture = instruction->with.texture_index,
					  .sampler = instruction->with.sampler_index,
					  .coordinates = { message->in[0], message->in[1] } };
	enum mali_type type = instruction->with.type;
	uint32_t control = message->in[2];
	struct sample_result result;

	if (instruction->op == MALI_OP_TEXC) {
		if (!decode_control(message, control, &request))
			return guest_fault(&message->batch->memory, FAULT_BAD_REGISTER,
					   "the software GPU lacks texture operation 0x%08" PRIx32,
					   control);
		type = is_narrow(control) ? MALI_TYPE_U16 : MALI_TYPE_U32;
		if (control_field(control, MALI_TEXTURE_CONTROL_RESULT) == MALI_TEXTURE_RESULT_F16)
			type = MALI_TYPE_F16;
	}
	/* So far, the request has their indices. */
	request.texture = tables_of(message->batch)->textures + request.texture * MALI_TEXTURE_SIZE;
	request.sampler = tables_of(message->batch)->samplers + request.sampler * MALI_SAMPLER_SIZE;
	if (!sample(message->batch, &request, &result))
		return false;
	texel_to_registers(result.channels, type, message->in + INPUT_STAGING);
	return true;
}
