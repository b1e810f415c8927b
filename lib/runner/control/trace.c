/* Describes each action and register access, with the model's time. */
#include <inttypes.h>

#include "recording/describe.h"
#include "runner/control/parts.h"

void trace_event(const struct control *control, const char *what, const char *detail)
{
	if (!control->options->trace)
		return;
	char *line =
		xasprintf("%12" PRIu64 " ns  %s%s", model_now_ns(model_of(control)), what, detail);

	control->options->trace(line);
	free(line);
}

void trace_action(const struct control *control, uint32_t number)
{
	if (!control->options->trace)
		return;
	char *label = xasprintf("action %" PRIu32 ": ", number);
	char *text = action_describe(control->recording,
				     recording_action_at(control->recording, number));

	trace_event(control, label, text);
	free(text);
	free(label);
}

static void trace_access(const struct control *control, const char *verb, unsigned group,
			 uint32_t offset, uint32_t value)
{
	const struct gpu_register *reg =
		gpu_register_by_id(control->player->sku->interface, GR_REGISTER_ID(group, offset));
	char *text = xasprintf("%s 0x%" PRIx32, reg ? reg->name : "?", value);

	trace_event(control, verb, text);
	free(text);
}

static uint32_t traced_read(void *context, unsigned group, uint32_t offset)
{
	uint32_t value = control_of(context)->untraced.read(context, group, offset);

	trace_access(control_of(context), "    read ", group, offset, value);
	return value;
}

static void traced_write(void *context, unsigned group, uint32_t offset, uint32_t value)
{
	control_of(context)->untraced.write(context, group, offset, value);
	trace_access(control_of(context), "    write ", group, offset, value);
}

void trace_attach(struct control *control, struct model_platform *platform)
{
	if (!control->options->trace)
		return;
	control->untraced = platform->callbacks;
	platform->callbacks.read = traced_read;
	platform->callbacks.write = traced_write;
}
