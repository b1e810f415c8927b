/* grdump: shows what an object or a container holds. */
#include "cli/file.h"
#include "cli/text.h"
#include "cli/tool.h"
#include "recording/file.h"
#include "src/grdump/report.h"

enum {
	OPTION_JSON = 256,
	OPTION_XML,
	OPTION_ALL
};

enum part {
	PART_SUMMARY = 1 << 0,
	PART_PORTS = 1 << 1,
	PART_MEMORY = 1 << 2,
	PART_ACTIONS = 1 << 3,
	PART_JOBS = 1 << 4,
	PART_SHADERS = 1 << 5,
	ALL_BUT_SHADERS = PART_SHADERS - 1,
};

struct options {
	const char *path;
	unsigned parts;
	bool json, xml;
};

static const struct argp_option option_table[] = {
	{ "summary", 's', NULL, 0, "The target GPU, totals and entries", 0 },
	{ "ports", 'p', NULL, 0, "Inputs, outputs, weights and state", 0 },
	{ "memory", 'm', NULL, 0, "The memory map", 0 },
	{ "actions", 'a', NULL, 0, "Every action", 0 },
	{ "jobs", 'j', NULL, 0, "Job chains and what they point at", 0 },
	{ "all", OPTION_ALL, NULL, 0, "All of the above", 0 },
	{ "disassemble", 'd', NULL, 0, "The shaders' instructions", 0 },
	{ "json", OPTION_JSON, NULL, 0, "Report as JSON; by default, as with --all", 1 },
	{ "xml", OPTION_XML, NULL, 0, "Write the whole file as XML, which grlink reads", 1 },
	{ 0 },
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;

	for (unsigned i = 0; i < sizeof("spmajd") - 1; i++) {
		if (key == "spmajd"[i]) {
			options->parts |= 1U << i;
			return 0;
		}
	}
	switch (key) {
	case OPTION_ALL:
		options->parts |= ALL_BUT_SHADERS;
		break;
	case OPTION_JSON:
		options->json = true;
		break;
	case OPTION_XML:
		options->xml = true;
		break;
	case ARGP_KEY_ARG:
		if (options->path)
			tool_usage_error(state, "shows one file, but '%s' is a second", text);
		options->path = text;
		break;
	case ARGP_KEY_END:
		if (!options->path)
			tool_usage_error(state, "name the file to show");
		if (options->xml && (options->json || options->parts))
			tool_usage_error(
				state,
				"--xml writes the whole file, and goes with no other option");
		if (!options->parts)
			options->parts =
				options->json ? ALL_BUT_SHADERS : PART_SUMMARY | PART_PORTS;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static bool show(const struct report *report, unsigned parts, struct diag *diag)
{
	/* In the order of enum part. */
	static void (*const reporters[])(const struct report *) = { report_summary, report_ports,
								    report_memory, report_actions,
								    report_jobs };

	if (report->json)
		json_begin_object(report->json, NULL);
	for (unsigned i = 0; i < COUNT_OF(reporters); i++)
		if (parts >> i & 1)
			reporters[i](report);
	bool ok = !(parts & PART_SHADERS) || report_shaders(report, diag);

	if (report->json)
		json_end_object(report->json);
	return ok;
}

int main(int argc, char **argv)
{
	static const struct argp argp = { .options = option_table,
					  .parser = parse_option,
					  .args_doc = "FILE",
					  .doc = "Show what a GPUReplay object or container holds. "
						 "With no options, its summary and ports." };
	struct options options = { 0 };
	struct recording recording = { 0 };
	struct json json = { .stream = stdout };
	struct diag diag;
	byte_array bytes;

	tool_start("grdump", &argp, argc, argv, &options);
	const char *name = file_display_name(options.path);
	char *printable = text_printable(name);
	bool ok = recording_read_bytes(options.path, &bytes, &diag) &&
		  recording_parse(name, &bytes, &recording, &diag);

	if (ok && options.xml)
		xml_write(&recording, stdout);
	else if (ok)
		ok = show(&(struct report){ options.json ? name : printable, bytes.count,
					    &recording, options.json ? &json : NULL },
			  options.parts, &diag);
	free(printable);
	recording_free(&recording);
	ARRAY_FREE(bytes);
	return tool_finish(ok, &diag);
}
