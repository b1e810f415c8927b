#include "recording/describe.h"

#include <inttypes.h>

#include "base/text.h"
#include "recording/operands.h"

char *action_describe(const struct recording *recording, const struct action *action)
{
	struct text_stream text;
	FILE *stream = text_stream_open(&text);

	fputs(opcodes[action->opcode].name, stream);
	OPERANDS_FOR_EACH(operand, recording, action->opcode)
		if (operand_is_shown(action, operand))
			fprintf(stream, " %s=%s", operand->name,
				operand_format(recording, operand, operand_get(action, operand))
					.text);
	if (action->extents.count)
		fprintf(stream, " %" PRIu64 " bytes in %zu extents from 0x%" PRIx64,
			upload_size(action), action->extents.count,
			action->extents.items[0].address);
	if (action->label)
		fprintf(stream, " '%s'", action->label);
	if (action->origin)
		fprintf(stream, "  ; %s:%" PRIu64, recording->source ? recording->source : "",
			action->origin);
	return text_stream_close(&text);
}

struct job_name job_name(size_t number, const char *label)
{
	struct job_name name;

	if (label)
		snprintf(name.text, sizeof(name.text), "job %zu '%s'", number, label);
	else
		snprintf(name.text, sizeof(name.text), "job %zu", number);
	return name;
}
