/* grpatch: retargets a recording to another GPU with the same shader architecture. */
#include "analysis/walk.h"
#include "base/file.h"
#include "base/output.h"
#include "cli/gpu_option.h"
#include "cli/paths.h"
#include "cli/tool.h"
#include "patch/patch.h"
#include "recording/file.h"
#include "recording/verify.h"

#define DEFAULT_TOLERANCE 1e-4

enum {
	OPTION_TO = 256,
	OPTION_DISABLE,
	OPTION_TOLERANCE,
	OPTION_JSON
};

struct options {
	const struct gpu_sku *to;
	const char *input, *output;
	unsigned disabled;
	double tolerance;
	bool dry_run, json;
};

static const struct argp_option option_table[] = {
	{ "to", OPTION_TO, "GPU", 0, "The GPU that the result is for", 0 },
	{ "output", 'o', "FILE", 0, "Write the result here", 0 },
	{ "dry-run", 'n', NULL, 0, "Check everything and list each change, but write no file", 0 },
	{ "json", OPTION_JSON, NULL, 0, "List the changes and refusals as JSON", 0 },
	{ "disable", OPTION_DISABLE, "RULE,...", 0, "Turn rules off by name, to study their effect",
	  0 },
	{ "tolerance", OPTION_TOLERANCE, "T", 0,
	  "How far expanded instructions may move a test vector's outputs, as a share of the "
	  "largest (default 1e-4)",
	  0 },
	{ 0 },
};

static void check_paths(const struct options *options, const struct argp_state *state)
{
	path_list paths = { 0 };

	paths_add(&paths, "the input", options->input, PATH_INPUT, "in place");
	if (!options->dry_run)
		paths_add(&paths, "-o", options->output, PATH_BINARY_OUTPUT, "in place");
	paths_add(&paths, "--json", options->json ? "-" : NULL, PATH_TEXT_OUTPUT, 0);
	paths_check(state, &paths);
}

static void check_options(const struct options *options, const struct argp_state *state)
{
	if (!options->input)
		tool_usage_error(state, "name the file to retarget");
	if (!options->to)
		tool_usage_error(state, "name the target with --to: one of %s",
				 gpu_sku_names().text);
	if (!options->dry_run && !options->output)
		tool_usage_error(state, "name the result with -o, or ask for --dry-run");
	check_paths(options, state);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case OPTION_TO:
		options->to = gpu_option(state, "--to", text);
		break;
	case 'o':
		options->output = text;
		break;
	case 'n':
		options->dry_run = true;
		break;
	case OPTION_JSON:
		options->json = true;
		break;
	case OPTION_DISABLE:
		options->disabled |= tool_choices(state, "--disable", text, rule_names);
		break;
	case OPTION_TOLERANCE:
		options->tolerance = tool_real(state, "--tolerance", text);
		break;
	case ARGP_KEY_ARG:
		if (options->input)
			tool_usage_error(state, "'%s' is one too many; it takes one file", text);
		options->input = text;
		break;
	case ARGP_KEY_END:
		check_options(options, state);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static bool retarget(const struct options *options, struct patch *patch, struct diag *diag)
{
	const struct gpu_sku *from = patch->retargeting.from, *to = options->to;

	if (from == gpu_base(to) && from->chips.count) {
		check_more_cores(patch);
		patch_header(patch);
	} else if (from->interface == to->interface && from->shader == to->shader &&
		   patch->retargeter) {
		check_addresses(patch);
		recording_forget_links(patch->recording);
		recording_fix_cores(patch->recording);
		patch_actions(patch);
		patch_jobs(patch);
	} else if (patch->retargeter && can_adopt_jobs(from, to)) {
		check_jobs_are_whole(patch);
		recording_forget_links(patch->recording);
		recording_fix_cores(patch->recording);
		patch_jobs(patch);
		adopt_jobs(patch);
	} else {
		return diag_fail(diag, "nothing converts from %s to %s; record it again",
				 from->name, to->name) ||
		       diag_at(diag, "header") || diag_in_file(diag, patch->name);
	}
	ARRAY_FOR_EACH(warning, patch->retargeting.warnings)
		diag_notify(diag_report, DIAG_WARNING, patch->name, "%s", *warning);
	ARRAY_FOR_EACH(refusal, patch->refusals)
		diag_print("%s: %s", patch->name, *refusal);
	if (patch->refusals.count)
		return diag_fail_in(diag, patch->name, 0,
				    "cannot be retargeted from %s to %s; record it on a %s",
				    from->name, to->name, to->name);
	return (recording_verify_as_container(patch->name, patch->recording, diag) &&
		check_vectors(patch, options->tolerance, diag)) ||
	       diag_add(diag, "; that is after retargeting to %s, so nothing was written",
			to->name);
}

static bool check_not_in_place(const struct options *options, struct diag *diag)
{
	const char *input = path_is_standard(options->input) ? "/dev/stdin" : options->input;

	return options->dry_run || !file_is_same(options->output, input) ||
	       diag_fail_in(diag, options->output, 0,
			    "its signature would be lost; name another file with -o");
}

static bool run(const struct options *options, const byte_array *bytes, struct recording *recording,
		struct diag *diag)
{
	struct patch patch = { .name = file_display_name(options->input),
			       .recording = recording,
			       .retargeter = recording->sku->decoder->retargeter,
			       .retargeting = { .from = recording->sku,
						.to = options->to,
						.from_cores = recording->cores,
						.skipped_rules = options->disabled } };
	bool same =
		recording->sku == gpu_base(options->to) && recording->cores == options->to->cores;
	bool drops_signature = !same && elf_is_signed(bytes);
	bool ok = (!drops_signature || check_not_in_place(options, diag)) &&
		  recording_verify_as_container(patch.name, patch.recording, diag) &&
		  (same || retarget(options, &patch, diag));

	if (ok && drops_signature) {
		const char *warning = "the signature is dropped, since the bytes change; sign the "
				      "result with grlink -O0 --sign";

		diag_notify(diag_report, DIAG_WARNING, patch.name, "%s", warning);
		ARRAY_PUSH(patch.retargeting.warnings, xstrdup(warning));
	}
	if (ok && !options->dry_run)
		ok = same && elf_has_magic(bytes)
			     ? file_write(options->output, bytes->items, bytes->count, diag)
			     : recording_write(recording, options->output, diag);
	if (options->json)
		write_changes_json(&patch, ok, stdout);
	else if (ok && options->dry_run)
		write_changes(&patch, stdout);
	patch_free(&patch);
	return ok;
}

int main(int argc, char **argv)
{
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.args_doc = "FILE",
		.doc = "Retarget an object or a container to another GPU of the same architecture."
	};
	struct options options = { .tolerance = DEFAULT_TOLERANCE };
	struct recording recording = { 0 };
	byte_array bytes = { 0 };
	struct diag diag;

	tool_start("grpatch", &argp, argc, argv, &options);
	bool ok = recording_open_file(options.input, &bytes, &diag) &&
		  recording_parse(file_display_name(options.input), &bytes, &recording, &diag) &&
		  recording_check_work(file_display_name(options.input), &recording, &diag) &&
		  run(&options, &bytes, &recording, &diag);

	recording_free(&recording);
	store_close_file(&bytes);
	return tool_finish(ok, &diag);
}
