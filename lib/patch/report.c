/* Keeps the changes and refusals, and lists them. */
#include <inttypes.h>

#include "base/json.h"
#include "patch/patch.h"

const char *const rule_names[GPU_RULE_COUNT + 1] = {
	[GPU_RULE_PAGE_TABLE] = "page-table", [GPU_RULE_AFFINITY] = "affinity",
	[GPU_RULE_IDENTITY] = "identity",     [GPU_RULE_POWER] = "power",
	[GPU_RULE_SETTINGS] = "settings",     [GPU_RULE_TIMEOUT] = "timeout",
	[GPU_RULE_SCRATCH] = "scratch",       [GPU_RULE_DESCRIPTOR] = "descriptor",
	[GPU_RULE_IMAGE] = "image",           [GPU_RULE_SHADER] = "shader",
};

void note_change(struct patch *patch, struct change change)
{
	ARRAY_PUSH(patch->changes, change);
}

char *hex_text(uint64_t value)
{
	return xasprintf("0x%" PRIx64, value);
}

void refuse(struct patch *patch, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	ARRAY_PUSH(patch->refusals, xvasprintf(format, arguments));
	va_end(arguments);
}

void write_changes(const struct patch *patch, FILE *stream)
{
	ARRAY_FOR_EACH(change, patch->changes)
		fprintf(stream, "%s: %s: %s -> %s [%s]\n", change->place, change->what,
			change->old_value, change->new_value, change->rule);
}

static void write_texts(struct json *json, const char *key, const text_array *texts)
{
	json_begin_array(json, key);
	ARRAY_FOR_EACH(text, *texts)
		json_string(json, NULL, *text);
	json_end_array(json);
}

void write_changes_json(const struct patch *patch, bool ok, FILE *stream)
{
	struct json json = { .stream = stream };

	json_begin_object(&json, NULL);
	json_bool(&json, "ok", ok);
	json_string(&json, "from", patch->retargeting.from->name);
	json_string(&json, "to", patch->retargeting.to->name);
	json_begin_array(&json, "changes");
	ARRAY_FOR_EACH(change, patch->changes) {
		json_begin_object(&json, NULL);
		json_string(&json, "rule", change->rule);
		json_string(&json, "place", change->place);
		json_string(&json, "what", change->what);
		json_string(&json, "old", change->old_value);
		json_string(&json, "new", change->new_value);
		json_end_object(&json);
	}
	json_end_array(&json);
	write_texts(&json, "warnings", &patch->retargeting.warnings);
	write_texts(&json, "refusals", &patch->refusals);
	json_end_object(&json);
}

void patch_free(struct patch *patch)
{
	ARRAY_FOR_EACH(change, patch->changes) {
		free(change->place);
		free(change->what);
		free(change->old_value);
		free(change->new_value);
	}
	ARRAY_FREE(patch->changes);
	texts_free(&patch->refusals);
	gpu_retargeting_free(&patch->retargeting);
}
