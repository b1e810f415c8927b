#include "config.h"

#include <libxml/uri.h>

#include "base/json.h"
#include "base/text.h"
#include "verify/report.h"

#define SARIF_SCHEMA                                                                               \
	"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"                      \
	"sarif-schema-2.1.0.json"

/* In SARIF's messages, a lone brace starts a placeholder, and a bracket may start a link. */
static void write_message(struct json *json, const char *key, const char *text)
{
	char *printable = text_printable(text);
	ARRAY(char) escaped = { 0 };

	for (const char *next = printable; *next; next++) {
		if (*next == '{' || *next == '}')
			ARRAY_PUSH(escaped, *next);
		ARRAY_PUSH(escaped, *next);
		if (next[0] == ']' && next[1] == '(')
			ARRAY_PUSH(escaped, ' ');
	}
	ARRAY_PUSH(escaped, '\0');
	json_begin_object(json, key);
	json_string(json, "text", escaped.items);
	json_end_object(json);
	ARRAY_FREE(escaped);
	free(printable);
}

static void write_tool(struct json *json)
{
	json_begin_object(json, "tool");
	json_begin_object(json, "driver");
	json_string(json, "name", "grverify");
	json_string(json, "version", PACKAGE_VERSION);
	json_begin_array(json, "rules");
	for (size_t i = 0; rule_at(i); i++) {
		json_begin_object(json, NULL);
		json_string(json, "id", rule_at(i)->name);
		write_message(json, "shortDescription", rule_at(i)->summary);
		write_message(json, "help", "See the rule's entry in grverify(1).");
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
	json_end_object(json);
}

static void write_path(struct json *json, const char *key, const char *path)
{
	xmlChar *escaped = xmlURIEscapeStr(BAD_CAST path, BAD_CAST "/");

	if (!escaped)
		out_of_memory();
	char *uri = xasprintf("%s%s", *path == '/' ? "file://" : "", escaped);

	json_begin_object(json, key);
	json_string(json, "uri", uri);
	json_end_object(json);
	xmlFree(escaped);
	free(uri);
}

static void write_result(struct json *json, const char *path, const struct finding *finding)
{
	json_begin_object(json, NULL);
	json_string(json, "ruleId", finding->rule->name);
	json_number(json, "ruleIndex", rule_index(finding->rule));
	json_string(json, "level", level_names[finding->level]);
	write_message(json, "message", finding->message);
	json_begin_array(json, "locations");
	json_begin_object(json, NULL);
	json_begin_object(json, "physicalLocation");
	write_path(json, "artifactLocation", path);
	if (finding->line) {
		json_begin_object(json, "region");
		json_number(json, "startLine", finding->line);
		json_end_object(json);
	}
	json_end_object(json);
	json_end_object(json);
	json_end_array(json);
	json_end_object(json);
}

void report_sarif(FILE *stream, const verdict_array *verdicts)
{
	struct json json = { .stream = stream };

	json_begin_object(&json, NULL);
	json_string(&json, "$schema", SARIF_SCHEMA);
	json_string(&json, "version", "2.1.0");
	json_begin_array(&json, "runs");
	json_begin_object(&json, NULL);
	write_tool(&json);
	json_begin_array(&json, "results");
	ARRAY_FOR_EACH(verdict, *verdicts)
		ARRAY_FOR_EACH(finding, verdict->findings)
			write_result(&json, verdict->path, finding);
	json_end_array(&json);
	json_end_object(&json);
	json_end_array(&json);
	json_end_object(&json);
}
