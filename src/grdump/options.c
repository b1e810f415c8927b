#include "src/grdump/options.h"

#include <string.h>

#include "cli/paths.h"
#include "cli/tool.h"

enum {
	OPTION_JSON = 256,
	OPTION_ALL,
	OPTION_FORM /* plus an enum form */
};

static const char part_keys[] = "spmajdf"; /* in the order of enum part */
static const char *const form_options[] = { "", "--xml", "--timeline", "--html", "--diff" };

static const struct argp_option option_table[] = {
	{ "summary", 's', NULL, 0, "The target GPU, totals and entries", 0 },
	{ "ports", 'p', NULL, 0, "Inputs, outputs, weights and state", 0 },
	{ "memory", 'm', NULL, 0, "The memory map", 0 },
	{ "actions", 'a', NULL, 0, "Every action", 0 },
	{ "jobs", 'j', NULL, 0, "Job chains and what they point at", 0 },
	{ "all", OPTION_ALL, NULL, 0, "The same as -a -j -m -p -s", 0 },
	{ "disassemble", 'd', NULL, 0, "The shaders' instructions", 0 },
	{ "footprints", 'f', NULL, 0, "What each job reads and writes", 0 },
	{ "json", OPTION_JSON, NULL, 0, "Report as JSON; by default, as with --all", 1 },
	{ "xml", OPTION_FORM + FORM_XML, NULL, 0, "Write the whole file as XML, which grlink reads",
	  1 },
	{ "timeline", OPTION_FORM + FORM_TIMELINE, NULL, 0, "Write a trace that Perfetto opens",
	  1 },
	{ "html", OPTION_FORM + FORM_HTML, NULL, 0, "Write one self-contained page of charts", 1 },
	{ "diff", OPTION_FORM + FORM_DIFF, NULL, 0, "Show what differs between two files", 1 },
	{ "output", 'o', "FILE", 0, "Write here, in place of standard output", 2 },
	{ 0 },
};

static void check_options(struct options *options, const struct argp_state *state)
{
	bool compares = options->form == FORM_DIFF;
	path_list paths = { 0 };

	if (compares && options->path_count != MOST_FILES)
		tool_usage_error(state, "--diff takes two files");
	if (!options->path_count)
		tool_usage_error(state, "name the file to show");
	if (!compares && options->path_count > 1)
		tool_usage_error(state, "shows one file, but '%s' is a second", options->paths[1]);
	/* A timeline is JSON already. */
	if (options->form &&
	    (options->parts || (options->json && !compares && options->form != FORM_TIMELINE)))
		tool_usage_error(state, "%s writes the whole file, and goes with no other option",
				 form_options[options->form]);
	for (size_t i = 0; i < options->path_count; i++)
		paths_add(&paths, "an input", options->paths[i], PATH_INPUT, 0);
	paths_add(&paths, "-o", options->output, PATH_TEXT_OUTPUT, 0);
	paths_check(state, &paths);
	if (!options->parts)
		options->parts = options->json ? ALL_BUT_SHADERS : PART_SUMMARY | PART_PORTS;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;
	const char *part = key > 0 && key < OPTION_JSON ? strchr(part_keys, key) : NULL;

	if (part) {
		options->parts |= 1U << (part - part_keys);
	} else if (key > OPTION_FORM && key <= OPTION_FORM + FORM_DIFF) {
		enum form form = (enum form)(key - OPTION_FORM);

		if (options->form && options->form != form)
			tool_usage_error(state, "choose one of %s and %s",
					 form_options[options->form], form_options[form]);
		options->form = form;
	} else if (key == OPTION_ALL) {
		options->parts |= ALL_BUT_SHADERS;
	} else if (key == OPTION_JSON) {
		options->json = true;
	} else if (key == 'o') {
		options->output = text;
	} else if (key == ARGP_KEY_ARGS) {
		options->paths = state->argv + state->next;
		options->path_count = (size_t)(state->argc - state->next);
	} else if (key == ARGP_KEY_END) {
		check_options(options, state);
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

void options_parse(struct options *options, int argc, char **argv)
{
	static const struct argp argp = { .options = option_table,
					  .parser = parse_option,
					  .args_doc = "FILE\n--diff FILE FILE",
					  .doc = "Show what a GPUReplay object or container holds. "
						 "With no options, its summary and ports." };

	*options = (struct options){ .output = "-" };
	tool_start("grdump", &argp, argc, argv, options);
}
