#include "src/grrec-capture/options.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "capture/trace/capture.h"
#include "capture/trace/raw.h"
#include "cli/gpu_option.h"
#include "cli/paths.h"
#include "cli/tool.h"
#include "src/grrec-capture/import/ftrace/ftrace.h"
#include "src/grrec-capture/import/kbase/kbase.h"

enum {
	OPTION_FROM = 256,
	OPTION_GPU,
	OPTION_IN,
	OPTION_OUT,
	OPTION_WARM_UP,
	OPTION_SKIP,
	OPTION_ACCEPT_TWICE,
	OPTION_TRUST_COPIES,
	OPTION_TRUST_SCRATCH,
	OPTION_SAVE_RAW,
	OPTION_RUN_ONLY,
	OPTION_INJECT
};

static const struct argp_option option_table[] = {
	{ "output", 'o', "FILE", 0, "Write the object to FILE", 0 },
	{ "manifest", 'm', "FILE", 0, "Take the ports' types, shapes and roles from FILE", 0 },
	{ "from", OPTION_FROM, "FORMAT", 0, "Import the trace in DIR: kbase, v3d-ftrace or raw",
	  0 },
	{ .doc = "Running a program:" },
	{ "gpu", OPTION_GPU, "GPU", 0,
	  "Record for this GPU or board, on a software GPU (default: this machine's GPU)", 0 },
	{ "in", OPTION_IN, "PORT=FILE", 0, "The program reads an input from FILE", 0 },
	{ "out", OPTION_OUT, "PORT=FILE", 0, "The program writes an output to FILE", 0 },
	{ "warm-up", OPTION_WARM_UP, "N", 0, "Put the first N inferences in the init entry", 0 },
	{ "skip", OPTION_SKIP, "N", 0, "Leave out the jobs of the first N annotated inferences",
	  0 },
	{ "accept-twice", OPTION_ACCEPT_TWICE, NULL, 0,
	  "Accept a tensor that is found in several buffers", 0 },
	{ "trust-copies", OPTION_TRUST_COPIES, NULL, 0,
	  "Assume that the CPU only copies tensors, whatever their values", 0 },
	{ "trust-scratch", OPTION_TRUST_SCRATCH, NULL, 0,
	  "Assume that shaders write scratch memory before they read it", 0 },
	{ "save-raw", OPTION_SAVE_RAW, "DIR", 0, "Keep the raw trace, for --from raw", 0 },
	{ "run-only", OPTION_RUN_ONLY, NULL, 0, "Run the program once, and record nothing", 0 },
	{ "inject", OPTION_INJECT, "FAULT", 0,
	  "With --run-only, give the software GPU a fault, as grrun does", 0 },
	{ 0 }
};

static void parse_injection(const struct argp_state *state, const char *text,
			    struct options *options)
{
	struct diag diag;

	if (options->injects)
		tool_usage_error(state, "--inject takes one fault; use its count to repeat it");
	if (!model_injection_parse(text, &options->injection, &diag))
		tool_usage_error(state, "--inject: %s", diag_message(&diag).text);
	if (options->injection.kind == MODEL_OUT_OF_PAGES ||
	    options->injection.kind == MODEL_CLOCK_JUMP)
		tool_usage_error(state,
				 "--inject: %s is not a fault of the GPU; only grrun can inject it",
				 model_fault_name(options->injection.kind));
	options->injects = true;
}

static enum source parse_source(const struct argp_state *state, const char *name)
{
	static const char *const names[] = { "kbase", "v3d-ftrace", "raw", NULL };

	return (enum source)(SOURCE_KBASE + tool_choice(state, "--from", name, names));
}

static void add_file(const struct argp_state *state, const char *option, char *argument,
		     named_files *files)
{
	const char *path = tool_pair(state, option, argument);

	ARRAY_FOR_EACH(file, *files)
		if (!strcmp(file->port, argument))
			tool_usage_error(state, "%s names the port '%s' twice", option, argument);
	ARRAY_PUSH(*files, (struct named_file){ argument, path });
}

static void take_operands(struct argp_state *state, struct options *options)
{
	char **operands = &state->argv[state->next];

	if (options->source == SOURCE_PROGRAM)
		options->live.command = operands;
	else if (operands[1])
		tool_usage_error(state, "'%s' is one too many; --from takes one folder",
				 operands[1]);
	else
		options->folder = operands[0];
	state->next = state->argc;
}

static void refuse_if(const struct argp_state *state, bool wrong, const char *message)
{
	if (wrong)
		tool_usage_error(state, "%s", message);
}

/* Gives the path of the trace's file with the output's name, if it may have one; or else NULL. */
static char *find_namesake(const struct options *options)
{
	static const char *const patterns[] = { [SOURCE_KBASE] = KBASE_FILE_PATTERN,
						[SOURCE_FTRACE] = FTRACE_FILE_PATTERN,
						[SOURCE_RAW] = RAW_FILE_NAME };
	const char *name = basename(options->output);

	if (!options->folder || fnmatch(patterns[options->source], name, FNM_EXTMATCH))
		return NULL;
	return path_join(options->folder, name);
}

static void check_paths(const struct argp_state *state, const struct options *options)
{
	char *imported = find_namesake(options);
	char *saved = options->live.raw_folder ? path_join(options->live.raw_folder, RAW_FILE_NAME)
					       : NULL;
	path_list paths = { 0 };

	/* The program may well write the file that it read. */
	const char *group = "the program's";

	ARRAY_FOR_EACH(file, options->live.common.inputs)
		paths_add(&paths, "--in", file->path, PATH_INPUT, group);
	if (options->live.command && strchr(options->live.command[0], '/'))
		paths_add(&paths, "the program", options->live.command[0], PATH_INPUT, group);
	for (size_t i = 1; options->live.command && options->live.command[i]; i++)
		if (!path_is_standard_output(options->live.command[i]))
			paths_add(&paths, "a file of the program", options->live.command[i],
				  PATH_INPUT, group);
	/* The program's standard output gives way to the object. */
	ARRAY_FOR_EACH(file, options->live.common.outputs)
		if (!path_is_standard_output(file->path))
			paths_add(&paths, "--out", file->path, PATH_CHILD_OUTPUT, group);
	paths_add(&paths, "--manifest", options->manifest, PATH_INPUT, 0);
	paths_add(&paths, "a part of the trace", imported, PATH_INPUT, 0);
	paths_add(&paths, "--save-raw", saved, PATH_BINARY_OUTPUT, 0);
	paths_add(&paths, "-o", options->output, PATH_BINARY_OUTPUT, 0);
	paths_check(state, &paths);
	if (saved)
		paths_check_implied(saved, RAW_MAGIC, "give --save-raw another folder");
	free(imported);
	free(saved);
}

static void check(const struct argp_state *state, const struct options *options)
{
	bool live = options->source == SOURCE_PROGRAM;
	bool searches = options->live.common.inputs.count || options->live.common.outputs.count ||
			options->live.common.has_warm_up || options->live.skip ||
			options->live.common.accept_twice || options->live.trusts_copies ||
			options->live.common.trusts_scratch;

	refuse_if(state, live && !options->live.command,
		  "give a program after --, or a trace with --from FORMAT DIR");
	refuse_if(state, !live && !options->folder, "--from needs the trace's folder");
	refuse_if(state,
		  !live && (options->live.model || options->live.skip || options->live.raw_folder ||
			    options->run_only),
		  "--gpu, --skip, --save-raw and --run-only are for running a program, not for "
		  "--from");
	refuse_if(state, options->source == SOURCE_KBASE && searches,
		  "a kbase trace lists its own ports; name them in a manifest, with -m");
	refuse_if(state, options->source == SOURCE_FTRACE && searches,
		  "a v3d trace is not searched for ports; name them in a manifest, with -m");
	refuse_if(state,
		  options->run_only && (searches || options->output || options->manifest ||
					options->live.raw_folder),
		  "--run-only records nothing, so it goes with no option but --gpu and --inject");
	refuse_if(state, options->injects && !(options->run_only && options->live.model),
		  "--inject needs --run-only and --gpu");
	if (options->run_only)
		return;
	refuse_if(state, !options->output, "name the object to write, with -o FILE");
	check_paths(state, options);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case 'o':
		options->output = argument;
		break;
	case 'm':
		options->manifest = argument;
		break;
	case OPTION_FROM:
		options->source = parse_source(state, argument);
		break;
	case OPTION_GPU:
		options->live.model = gpu_option(state, "--gpu", argument);
		break;
	case OPTION_IN:
		add_file(state, "--in", argument, &options->live.common.inputs);
		break;
	case OPTION_OUT:
		add_file(state, "--out", argument, &options->live.common.outputs);
		break;
	case OPTION_WARM_UP:
		options->live.common.warm_up =
			tool_number(state, "--warm-up", argument, 0, UINT16_MAX);
		options->live.common.has_warm_up = true;
		break;
	case OPTION_SKIP:
		options->live.skip = tool_number(state, "--skip", argument, 0, UINT16_MAX);
		break;
	case OPTION_ACCEPT_TWICE:
		options->live.common.accept_twice = true;
		break;
	case OPTION_TRUST_COPIES:
		options->live.trusts_copies = true;
		break;
	case OPTION_TRUST_SCRATCH:
		options->live.common.trusts_scratch = true;
		break;
	case OPTION_SAVE_RAW:
		options->live.raw_folder = argument;
		break;
	case OPTION_INJECT:
		parse_injection(state, argument, options);
		break;
	case OPTION_RUN_ONLY:
		options->run_only = true;
		break;
	case ARGP_KEY_ARGS:
		take_operands(state, options);
		break;
	case ARGP_KEY_END:
		check(state, options);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

void options_parse(struct options *options, int argc, char **argv)
{
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.args_doc = "-o OBJECT -- PROGRAM [ARGUMENT...]\n"
			    "--from FORMAT DIR -o OBJECT\n"
			    "--run-only -- PROGRAM [ARGUMENT...]",
		.doc = "Record a program's GPU work, or import a driver's trace, as an object.",
	};

	*options = (struct options){ 0 };
	tool_start("grrec-capture", &argp, argc, argv, options);
}

void options_free(struct options *options)
{
	ARRAY_FREE(options->live.common.inputs);
	ARRAY_FREE(options->live.common.outputs);
}
