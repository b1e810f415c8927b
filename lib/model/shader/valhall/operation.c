#include "model/engine/simt/watch.h"
#include "model/shader/valhall/message.h"
#include "model/shader/valhall/valhall.h"

uint16_t valhall_special_row(const struct valhall_operand *operand)
{
	uint16_t word = operand->value % 2;

	switch (operand->value / 2) {
	case VALHALL_SPECIAL_THREAD_LOCAL_POINTER:
		return ROW_TLS_LOW + word;
	case VALHALL_SPECIAL_WORKGROUP_LOCAL_POINTER:
		return ROW_WLS_LOW + word;
	case VALHALL_SPECIAL_LANE_ID:
		return word ? ROW_DISCARD : ROW_LANE_ID;
	case VALHALL_SPECIAL_WARP_ID:
		return word ? ROW_DISCARD : ROW_WARP_ID;
	case VALHALL_SPECIAL_CORE_ID:
		return word ? ROW_DISCARD : ROW_CORE_ID;
	default:
		return ROW_DISCARD;
	}
}

/* Mesa 26 narrows a float by adding -0 to it, with half a register as the destination. What other
 * 32-bit results become there is not known. */
static bool fit_to_half(struct valhall_instruction *instruction)
{
	union mali_modifiers *with = &instruction->with;
	struct valhall_operand *sources = instruction->sources;

	if (alu_type_of(with->type).count > 1)
		return true;
	if (instruction->op != MALI_OP_FADD || sources[1].kind != VALHALL_OPERAND_CONSTANT ||
	    sources[1].value || !with->neg[1])
		return false;
	instruction->op = MALI_OP_V2F32_TO_V2F16;
	sources[1] = sources[0];
	with->abs[1] = with->abs[0];
	with->neg[1] = with->neg[0];
	with->lane[1] = with->lane[0];
	return true;
}

const char *valhall_prepare_operation(struct valhall_instruction *instruction)
{
	const struct valhall_message_kind *kind = valhall_message_kind(instruction->op);

	if (instruction->part && !fit_to_half(instruction))
		return "writes a 32-bit result to half a register";
	if (instruction->with.opaque || instruction->flow == VALHALL_FLOW_DISCARD)
		return "has no meaning that the software GPU knows in a compute shader";
	for (unsigned i = 0; i < instruction->source_count; i++)
		if (instruction->sources[i].kind == VALHALL_OPERAND_SPECIAL &&
		    valhall_special_row(&instruction->sources[i]) == ROW_DISCARD)
			return "reads a special value that the software GPU lacks";
	if (!kind)
		return NULL;
	struct staging staging = kind->staging(instruction);

	return staging.reads == instruction->staged.count &&
			       staging.writes == instruction->written.count &&
			       staging.reads <= MAX_ARGUMENTS
		       ? NULL
		       : "has a count of staging registers that does not fit it";
}

unsigned valhall_staged_inputs(const struct valhall_instruction *instruction,
			       struct valhall_registers *registers)
{
	const struct valhall_message_kind *kind = valhall_message_kind(instruction->op);
	bool is_load = instruction->op == MALI_OP_LOAD || instruction->op == MALI_OP_LD_BUFFER;

	*registers = is_load && access_load_staging(&instruction->with).reads ? instruction->written
									      : instruction->staged;
	return kind && kind->has_arguments ? INPUT_ARGUMENTS : INPUT_STAGING;
}

static bool send_each(struct batch *batch, const struct valhall_message_kind *kind,
		      const struct step *step)
{
	struct valhall_message message = { .batch = batch,
					   .instruction = valhall_operation_of(step)->instruction };

	FOR_EACH_BIT(lane, batch->active) {
		message.lane = lane;
		for (unsigned i = 0; i < INPUT_COUNT; i++)
			message.in[i] = batch->rows[step->rows.in[i]].lanes[lane];
		if (!kind->send(&message))
			return false;
		for (unsigned i = 0; i < message.instruction->written.count; i++)
			batch->rows[step->rows.out[i]].lanes[lane] = message.in[INPUT_STAGING + i];
	}
	return true;
}

bool valhall_run_operation(struct batch *batch, const struct step *step)
{
	const struct valhall_operation *operation = valhall_operation_of(step);
	const struct valhall_instruction *instruction = operation->instruction;
	const struct valhall_message_kind *kind = valhall_message_kind(instruction->op);
	struct alu alu = { .op = instruction->op,
			   .source_count = instruction->source_count,
			   .with = &instruction->with,
			   .mode = operation->mode };

	if (kind)
		return send_each(batch, kind, step);
	lanes_compute(batch, &alu, &step->rows);
	return true;
}

bool valhall_watch_operation(struct watch *watch, const struct step *step)
{
	enum mali_op op = valhall_operation_of(step)->instruction->op;
	const struct valhall_message_kind *kind = valhall_message_kind(op);

	if (!kind)
		return lanes_watch(watch, step, op);
	unsigned steering = kind->has_arguments ? INPUT_COUNT : MAX_SOURCES;
	struct watched_message message = { .steered = watch_inputs(watch, step, 0, steering),
					   .staged = watch_inputs(watch, step, steering,
								  INPUT_COUNT - steering),
					   .loads = kind->loads,
					   .stores = kind->stores };

	/* Finding an address reads only descriptors, so all the lanes can do it at once. */
	if (!kind->loads && !kind->stores && !(message.steered & watch->batch->active))
		return lanes_watch(watch, step, op);
	return access_watch(watch, step, message);
}
