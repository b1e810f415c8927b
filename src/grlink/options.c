#include <elf.h>
#include <strings.h>

#include "base/text.h"
#include "cli/paths.h"
#include "cli/tool.h"
#include "src/grlink/options.h"

enum {
	OPTION_STRIP = 256,
	OPTION_STATS,
	OPTION_DISABLE,
	OPTION_FUSE,
	OPTION_SMALLEST,
	OPTION_VECTOR,
	OPTION_TOLERANCE,
	OPTION_EMIT,
	OPTION_HEADER,
	OPTION_SYMBOL,
	OPTION_MACHINE,
	OPTION_SIGN,
};

#ifdef __aarch64__
enum {
	DEFAULT_MACHINE = EM_AARCH64
};
#else
enum {
	DEFAULT_MACHINE = EM_X86_64
};
#endif

static const struct argp_option option_table[] = {
	{ "output", 'o', "FILE", 0, "Write the container here", 0 },
	{ NULL, 'O', "LEVEL", 0, "0 stays faithful to the trace; 2, the default, runs the passes",
	  0 },
	{ "manifest", 'm', "FILE", 0, "Split, rename and fuse entries as this manifest says", 0 },
	{ "strip", OPTION_STRIP, NULL, 0,
	  "Drop debugging data, and symbols that replay does not need", 0 },
	{ "sign", OPTION_SIGN, "KEY", 0, "Sign it with this Ed25519 private key, a PEM file", 0 },
	{ "disable", OPTION_DISABLE, "PASS,...", 0, "Turn passes off by name", 0 },
	{ "fuse-jobs", OPTION_FUSE, NULL, 0,
	  "Link each entry's jobs into one chain (not yet run on silicon)", 0 },
	{ "smallest", OPTION_SMALLEST, NULL, 0,
	  "Compress all that shrinks, though it loads more slowly", 0 },
	{ "stats", OPTION_STATS, NULL, 0, "Print what each pass saved, as JSON", 0 },
	{ "json", 0, NULL, OPTION_ALIAS, NULL, 0 },
	{ "vector", OPTION_VECTOR, "SEED|DIR", 0,
	  "Embed a test vector: seeded inputs, or DIR/PORT.bin; may be repeated", 0 },
	{ "tolerance", OPTION_TOLERANCE, "T", 0,
	  "Let a test vector's floats differ by T times the largest expected value", 0 },
	{ NULL, 0, NULL, 0, "For firmware with no file system:", 1 },
	{ "emit", OPTION_EMIT, "KIND", 0,
	  "container (the default), or object: a linkable .o and a C header", 1 },
	{ "header", OPTION_HEADER, "FILE", 0,
	  "Where the header goes (default: the output, ending in .h)", 1 },
	{ "symbol", OPTION_SYMBOL, "NAME", 0,
	  "What the object's and the header's names start with (default: from the output)", 1 },
	{ "machine", OPTION_MACHINE, "CPU", 0, "aarch64 or x86-64 (default: this machine)", 1 },
	{ 0 },
};

static unsigned parse_passes(const struct argp_state *state, char *text)
{
	const char *names[MOST_PASSES + 1] = { 0 };

	for (size_t i = 0; passes[i].name; i++)
		names[i] = passes[i].name;
	return tool_choices(state, "--disable", text, names);
}

static unsigned parse_machine(const struct argp_state *state, const char *text)
{
	static const char *const names[] = { "aarch64", "x86-64", NULL };
	static const unsigned machines[] = { EM_AARCH64, EM_X86_64 };

	/* As uname spells it. */
	return strcasecmp(text, "x86_64") ? machines[tool_choice(state, "--machine", text, names)]
					  : EM_X86_64;
}

static void check_paths(const struct link_options *options, const struct argp_state *state)
{
	path_list paths = { 0 };

	for (size_t i = 0; i < options->input_count; i++)
		paths_add(&paths, "an input", options->inputs[i], PATH_INPUT, 0);
	paths_add(&paths, "--manifest", options->manifest, PATH_INPUT, 0);
	paths_add(&paths, "--sign", options->signing_key, PATH_INPUT, 0);
	paths_add(&paths, "-o", options->output, PATH_BINARY_OUTPUT, 0);
	paths_add(&paths, "the header", options->header, PATH_TEXT_OUTPUT, 0);
	/* Statistics may follow a header, since both are text. */
	if (options->stats && !path_is_standard(options->header))
		paths_add(&paths, "--stats", "-", PATH_TEXT_OUTPUT, 0);
	paths_check(state, &paths);
}

static void check_options(struct link_options *options, const struct argp_state *state)
{
	if (!options->input_count)
		tool_usage_error(state, "name at least one object or XML file to link");
	if (!options->output)
		tool_usage_error(state, "name the output with -o");
	if (options->fuse && !options->optimise)
		tool_usage_error(state, "--fuse-jobs needs -O2");
	if (options->smallest && !options->optimise)
		tool_usage_error(state, "--smallest needs -O2");
	if (!options->emit_object && (options->header || options->symbol))
		tool_usage_error(state, "--header and --symbol need --emit object");
	if (options->emit_object && path_is_standard(options->output) &&
	    !(options->header && options->symbol))
		tool_usage_error(state, "with -o -, --emit object needs --header and --symbol");
	bool implies_header = options->emit_object && !options->header;

	if (implies_header)
		options->header =
			xasprintf("%.*s.h", (int)stem_length(options->output), options->output);
	check_paths(options, state);
	if (implies_header)
		paths_check_implied(options->header, HEADER_SIGNATURE,
				    "say where the header goes, with --header");
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	static const char *const levels[] = { "0", "2", NULL };
	static const char *const kinds[] = { "container", "object", NULL };
	struct link_options *options = state->input;

	switch (key) {
	case 'o':
		options->output = text;
		break;
	case 'O':
		options->optimise = tool_choice(state, "-O", text, levels);
		break;
	case 'm':
		options->manifest = text;
		break;
	case OPTION_STRIP:
		options->strip = true;
		break;
	case OPTION_SIGN:
		options->signing_key = text;
		break;
	case OPTION_STATS:
		options->stats = true;
		break;
	case OPTION_DISABLE:
		options->disabled |= parse_passes(state, text);
		break;
	case OPTION_FUSE:
		options->fuse = true;
		break;
	case OPTION_SMALLEST:
		options->smallest = true;
		break;
	case OPTION_VECTOR:
		ARRAY_PUSH(options->vectors, text);
		break;
	case OPTION_TOLERANCE:
		options->tolerance = tool_real(state, "--tolerance", text);
		break;
	case OPTION_EMIT:
		options->emit_object = tool_choice(state, "--emit", text, kinds);
		break;
	case OPTION_HEADER:
		free(options->header);
		options->header = xstrdup(text);
		break;
	case OPTION_SYMBOL:
		options->symbol = text;
		break;
	case OPTION_MACHINE:
		options->machine = parse_machine(state, text);
		break;
	case ARGP_KEY_ARGS:
		options->inputs = state->argv + state->next;
		options->input_count = (size_t)(state->argc - state->next);
		break;
	case ARGP_KEY_END:
		check_options(options, state);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static char *list_passes(int key, const char *text, void *input)
{
	(void)input;
	if (key != ARGP_KEY_HELP_POST_DOC)
		return (char *)text;
	char *list = xstrdup("Passes, in order:");

	for (const struct pass *pass = passes; pass->name; pass++)
		text_append(&list, "\n  %-17s%s", pass->name, pass->summary);
	return list;
}

void options_parse(struct link_options *options, int argc, char **argv)
{
	static const struct argp argp = { .options = option_table,
					  .parser = parse_option,
					  .args_doc = "-o OUTPUT INPUT...",
					  .doc = "Link objects or XML into a verified container.\v",
					  .help_filter = list_passes };

	*options = (struct link_options){ .optimise = true, .machine = DEFAULT_MACHINE };
	tool_start("grlink", &argp, argc, argv, options);
}
