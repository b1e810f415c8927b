/* The listing of actions. */
#include "base/number.h"
#include "dump/report.h"
#include "recording/describe.h"
#include "recording/operands.h"

static void json_action(const struct report *report, const struct entry *entry,
			const struct action *action)
{
	struct json *json = report->json;

	json_begin_object(json, NULL);
	json_string(json, "entry", entry->name);
	json_string(json, "action", opcodes[action->opcode].name);
	OPERANDS_FOR_EACH(operand, report->recording, action->opcode) {
		uint64_t value = operand_get(action, operand);

		if (operand->offset == offsetof(struct action, timeout_us))
			json_number(json, "timeout_us", value);
		else if (operand->kind == OPERAND_DECIMAL ||
			 operand->offset == offsetof(struct action, size))
			json_number(json, operand->name, value);
		else
			json_string(json, operand->name,
				    operand_format(report->recording, operand, value).text);
	}
	if (action->opcode == GR_OP_UPLOAD) {
		json_begin_array(json, "extents");
		ARRAY_FOR_EACH(extent, action->extents) {
			json_begin_object(json, NULL);
			json_hex(json, "address", extent->address);
			json_number(json, "size", extent->size);
			json_end_object(json);
		}
		json_end_array(json);
	}
	json_number(json, "delay_ns", action->delay_ns);
	if (action->label)
		json_string(json, "label", action->label);
	if (action->origin)
		json_number(json, "origin", action->origin);
	json_end_object(json);
}

static void print_action(const struct report *report, const struct action *action, size_t number,
			 int depth)
{
	char *text = action_describe(report->recording, action);

	fprintf(report->stream, "  %6zu %10s  %*s%s\n", number,
		action->delay_ns ? number_format_time(action->delay_ns).text : "", 2 * depth, "",
		text);
	free(text);
}

void report_actions(const struct report *report)
{
	enum {
		DEEPEST = 2
	};
	size_t number = 0;

	if (report->json)
		json_begin_array(report->json, "actions");
	ARRAY_FOR_EACH(entry, report->recording->entries) {
		int depth = 0;

		if (!report->json)
			fprintf(report->stream, "\nActions of %s:\n  %6s %10s\n", entry->name,
				"number", "delay");
		ARRAY_FOR_EACH(action, entry->actions) {
			depth -= depth && (action->opcode == GR_OP_END_JOB ||
					   action->opcode == GR_OP_END_INTERRUPT);
			if (report->json)
				json_action(report, entry, action);
			else
				print_action(report, action, number++, depth);
			depth += depth < DEEPEST && (action->opcode == GR_OP_BEGIN_JOB ||
						     action->opcode == GR_OP_WAIT_INTERRUPT);
		}
	}
	if (report->json)
		json_end_array(report->json);
}
