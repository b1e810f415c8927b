/* grcheck: says whether this board can replay, and if not, why. */
#include "base/output.h"
#include "cli/tool.h"
#include "commands/options.h"
#include "diagnose/report.h"
#include "gr-device.h"

enum {
	OPTION_JSON = 256
};

struct options {
	const char *device, *report;
	bool json;
};

/* A name that could never open is a usage error, and no fault of the board's. */
static void check_device(const struct argp_state *state, const char *name)
{
	struct gr_device *device;

	if (gr_device_open(&device, name) == GR_E_ARGUMENT)
		tool_usage_error(state, "%s", gr_last_error()->message);
	gr_device_close(device);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;
	path_list paths = { 0 };

	switch (key) {
	case 'd':
		options_set_once(state, "--device", &options->device, text);
		check_device(state, text);
		break;
	case 'o':
		options_set_once(state, "-o", &options->report, text);
		break;
	case OPTION_JSON:
		options->json = true;
		break;
	case ARGP_KEY_END:
		paths_add(&paths, "the report", "-", PATH_TEXT_OUTPUT, 0);
		paths_add(&paths, "-o", options->report, PATH_TEXT_OUTPUT, 0);
		paths_check(state, &paths);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static bool check_board(const struct options *options, struct output *file, struct diag *diag)
{
	struct survey survey;
	struct trials trials;

	survey_board(&survey);
	trials_run(&trials, options->device, &survey);
	(options->json ? report_as_json : report_as_text)(&survey, &trials, stdout);
	if (options->report)
		(options->json ? report_as_json : report_as_text)(&survey, &trials, file->stream);
	size_t count = survey.problems.count;

	trials_free(&trials);
	survey_free(&survey);
	return (!options->report || output_commit(file, diag)) &&
	       (!count || diag_fail(diag, "found %zu problem%s", count, count == 1 ? "" : "s"));
}

int main(int argc, char **argv)
{
	static const struct argp_option option_table[] = {
		{ "device", 'd', "NAME", 0,
		  "drm, kernel, daemon, uio, optee or model (default: the first that is there)",
		  0 },
		{ "output", 'o', "FILE", 0, "Save the report too, to attach to a bug", 0 },
		{ "json", OPTION_JSON, NULL, 0, "Give the report as JSON", 0 },
		{ 0 },
	};
	static const struct argp argp = { .options = option_table,
					  .parser = parse_option,
					  .doc = "Check that this board's GPU replays correctly, "
						 "and say how to mend it if not." };
	struct options options = { 0 };
	struct output file = { 0 };
	struct diag diag;

	tool_start("grcheck", &argp, argc, argv, &options);
	bool ok = (!options.report || output_open(&file, options.report, &diag)) &&
		  check_board(&options, &file, &diag);

	output_discard(&file);
	return tool_finish(ok, &diag);
}
