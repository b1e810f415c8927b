/* grdump: shows what an object or a container holds. */
#include "analysis/walk.h"
#include "base/file.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/tool.h"
#include "dump/diff.h"
#include "dump/html/page.h"
#include "dump/timeline.h"
#include "recording/elf/salvage.h"
#include "recording/file.h"
#include "src/grdump/options.h"

struct input {
	char *name;
	byte_array bytes;
	struct recording recording;
	bool damaged;
	struct diag damage;
};

static bool input_open(struct input *input, const char *path, const struct options *options,
		       struct diag *diag)
{
	const char *name = file_display_name(path);
	struct diag end;

	input->name = options->json ? xstrdup(name) : text_printable(name);
	if (!recording_open_file(path, &input->bytes, diag))
		return false;
	if (recording_parse(name, &input->bytes, &input->recording, diag))
		return true;
	/* Part of a file as XML could be linked, and would pass for a whole one. */
	input->damaged = options->form != FORM_XML && options->form != FORM_DIFF &&
			 elf_salvage(&input->bytes, &input->recording, &end);
	if (input->damaged) {
		input->damage = *diag;
		diag_append(&input->damage, "; %s", end.text);
	}
	return input->damaged;
}

static bool decodes_jobs(const struct options *options)
{
	return options->form == FORM_PARTS
		       ? options->parts & (PART_JOBS | PART_SHADERS | PART_FOOTPRINTS)
		       : options->form != FORM_XML;
}

static void input_close(struct input *input)
{
	recording_free(&input->recording);
	store_close_file(&input->bytes);
	free(input->name);
}

static bool show_parts(const struct report *report, unsigned parts, const char *damage,
		       struct diag *diag)
{
	/* In the order of enum part. */
	static void (*const reporters[])(const struct report *) = { report_summary, report_ports,
								    report_memory, report_actions,
								    report_jobs };

	if (report->json)
		json_begin_object(report->json, NULL);
	if (report->json && damage)
		json_string(report->json, "damage", damage);
	for (unsigned i = 0; i < COUNT_OF(reporters); i++)
		if (parts >> i & 1)
			reporters[i](report);
	bool ok = !(parts & PART_SHADERS) || report_shaders(report, diag);

	if (parts & PART_FOOTPRINTS)
		ok = report_footprints(report, diag) && ok;
	if (report->json)
		json_end_object(report->json);
	return ok;
}

static void show_timeline(const struct report *report)
{
	struct timeline timeline;

	timeline_make(&timeline, report->recording);
	timeline_write(&timeline, report->name, report->stream);
	timeline_free(&timeline);
}

static bool show(const struct options *options, const struct input *inputs, FILE *stream,
		 struct diag *diag)
{
	const struct diag_message message = diag_message(&inputs->damage);
	const char *damage = inputs->damaged ? message.text : NULL;
	struct json json = { .stream = stream };
	struct report reports[MOST_FILES];

	for (size_t i = 0; i < MOST_FILES; i++)
		reports[i] =
			(struct report){ inputs[i].name, &inputs[i].bytes, &inputs[i].recording,
					 stream, options->json ? &json : NULL };
	switch (options->form) {
	case FORM_PARTS:
		return show_parts(reports, options->parts, damage, diag);
	case FORM_DIFF:
		return report_difference(&reports[0], &reports[1], diag);
	case FORM_XML:
		xml_write(reports->recording, stream);
		break;
	case FORM_TIMELINE:
		show_timeline(reports);
		break;
	case FORM_HTML:
		page_write(reports, damage);
		break;
	}
	return true;
}

int main(int argc, char **argv)
{
	struct input inputs[MOST_FILES] = { 0 };
	struct output output = { 0 };
	struct options options;
	struct diag diag;
	bool ok = true;

	options_parse(&options, argc, argv);
	for (size_t i = 0; ok && i < options.path_count; i++)
		ok = input_open(&inputs[i], options.paths[i], &options, &diag) &&
		     (!decodes_jobs(&options) ||
		      recording_check_work(inputs[i].name, &inputs[i].recording, &diag));
	/* Damage explains whatever does not decode. */
	ok = ok && output_open(&output, options.output, &diag) &&
	     (show(&options, inputs, output.stream, &diag) || inputs->damaged) &&
	     output_commit(&output, &diag);
	if (ok && inputs->damaged) {
		diag = inputs->damage;
		ok = false;
	}
	output_discard(&output);
	for (size_t i = 0; i < MOST_FILES; i++)
		input_close(&inputs[i]);
	return tool_finish(ok, &diag);
}
