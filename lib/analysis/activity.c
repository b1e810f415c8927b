#include "analysis/activity.h"

#include <string.h>

static bool shows_finished(const struct gpu_operation *operation, uint32_t awaited, uint64_t reg,
			   uint64_t value)
{
	return operation->status == reg &&
	       (value & awaited) == (operation->until_set ? awaited : 0);
}

static bool starts(const struct gpu_operation *operation, uint32_t written)
{
	return operation->when ? written & operation->when : written | operation->bits;
}

bool action_starts_job(const struct gpu_interface *interface, const struct action *action)
{
	ARRAY_FOR_EACH(operation, interface->operations)
		if (action->opcode == GR_OP_WRITE && operation->unit == GPU_UNIT_JOB &&
		    operation->start == action->reg)
			return true;
	return false;
}

void activity_apply(struct activity *activity, const struct action *action)
{
	for (size_t i = 0; i < activity->interface->operations.count; i++) {
		const struct gpu_operation *operation = &activity->interface->operations.items[i];
		uint32_t *awaited = &activity->awaited[i];
		uint32_t written =
			(uint32_t)(action->flags & GR_SAVED ? action->mask
							    : action->value & action->mask);

		if (action->opcode == GR_OP_WRITE && action->reg == operation->start &&
		    starts(operation, written))
			*awaited |= operation->bits ? operation->bits : written;
		else if (action->opcode == GR_OP_RESET ||
			 (action->opcode == GR_OP_WAIT_INTERRUPT &&
			  action->line == operation->line) ||
			 (action->opcode == GR_OP_WAIT && !(*awaited & ~action->mask) &&
			  shows_finished(operation, *awaited, action->reg, action->value)))
			*awaited = 0;
	}
}

bool activity_is_busy(const struct activity *activity, unsigned units)
{
	for (size_t i = 0; i < activity->interface->operations.count; i++)
		if (activity->awaited[i] && activity->interface->operations.items[i].unit & units)
			return true;
	return false;
}

uint32_t activity_finished_bits(const struct activity *activity, uint64_t reg, uint64_t value)
{
	uint32_t bits = 0;

	for (size_t i = 0; i < activity->interface->operations.count; i++)
		if (shows_finished(&activity->interface->operations.items[i], activity->awaited[i],
				   reg, value))
			bits |= activity->awaited[i];
	return bits;
}

unsigned activity_units_awaiting(const struct activity *activity, uint64_t line)
{
	unsigned units = 0;

	for (size_t i = 0; i < activity->interface->operations.count; i++)
		if (activity->awaited[i] && activity->interface->operations.items[i].line == line)
			units |= activity->interface->operations.items[i].unit;
	return units;
}
