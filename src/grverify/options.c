#include "src/grverify/options.h"

#include <stdio.h>

#include "base/clock.h"
#include "cli/gpu_option.h"
#include "cli/paths.h"

enum {
	OPTION_MAX_GPU_MEM = 256,
	OPTION_MAX_TIME,
	OPTION_GPU,
	OPTION_KEY,
	OPTION_POLICY,
	OPTION_STRICT,
	OPTION_FOOTPRINTS,
	OPTION_LIST_RULES,
	OPTION_REPORT /* plus an enum report_format */
};

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "What to require:", 1 },
	{ "max-gpu-mem", OPTION_MAX_GPU_MEM, "SIZE", 0,
	  "Refuse a file that needs more GPU memory, such as 64M (default 4G)", 0 },
	{ "max-time", OPTION_MAX_TIME, "MS", 0,
	  "Refuse an entry whose delays and timeouts add up to more", 0 },
	{ "gpu", OPTION_GPU, "GPU", 0, "Refuse a file that this GPU cannot replay", 0 },
	{ "key", OPTION_KEY, "PUB", 0,
	  "Refuse a file not signed with this Ed25519 public key; repeat it to trust several", 0 },
	{ "policy", OPTION_POLICY, "FILE", 0, "Read these and more from YAML; see gr-policy(5)",
	  0 },
	{ "strict", OPTION_STRICT, NULL, 0, "Refuse a file for a warning too", 0 },
	{ NULL, 0, NULL, 0, "Reports, on standard output or in FILE:", 2 },
	{ "json", OPTION_REPORT + REPORT_JSON, "FILE", OPTION_ARG_OPTIONAL, "Report as JSON", 0 },
	{ "sarif", OPTION_REPORT + REPORT_SARIF, "FILE", OPTION_ARG_OPTIONAL,
	  "Report as SARIF 2.1.0", 0 },
	{ "junit", OPTION_REPORT + REPORT_JUNIT, "FILE", OPTION_ARG_OPTIONAL, "Report as JUnit XML",
	  0 },
	{ "footprints", OPTION_FOOTPRINTS, NULL, 0,
	  "Replay on the software GPU, and say which jobs cannot fault", 0 },
	{ "quiet", 'q', NULL, 0, "Say nothing of files that pass", 0 },
	{ "list-rules", OPTION_LIST_RULES, NULL, 0, "List the rules, and verify nothing", -1 },
	{ 0 },
};

static void list_rules(void)
{
	for (size_t i = 0; rule_at(i); i++)
		printf("%-22s %-7s %s\n", rule_at(i)->name, rule_kind_names[rule_at(i)->kind],
		       rule_at(i)->summary);
}

static void check_paths(const struct argp_state *state, struct options *options)
{
	static const char *const reports[REPORT_FORMATS] = {
		[REPORT_JSON] = "--json", [REPORT_SARIF] = "--sarif", [REPORT_JUNIT] = "--junit"
	};
	path_list paths = { 0 };

	for (int i = 0; i < options->file_count; i++)
		paths_add(&paths, "an input", options->files[i], PATH_INPUT, 0);
	paths_add(&paths, "--policy", options->policy_path, PATH_INPUT, 0);
	ARRAY_FOR_EACH(key, options->given.key_paths)
		paths_add(&paths, "--key", *key, PATH_INPUT, 0);
	for (size_t i = 0; i < REPORT_FORMATS; i++) {
		paths_add(&paths, reports[i], options->report_paths[i], PATH_TEXT_OUTPUT, 0);
		options->quiet =
			options->quiet || path_is_standard_output(options->report_paths[i]);
	}
	paths_check(state, &paths);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;
	struct policy *given = &options->given;

	switch (key) {
	case OPTION_MAX_GPU_MEM:
		given->caps.memory_cap = tool_memory_cap(state, "--max-gpu-mem", text);
		break;
	case OPTION_MAX_TIME:
		given->caps.time_cap_ns =
			tool_number(state, "--max-time", text, 1, UINT32_MAX) * NS_PER_MS;
		break;
	case OPTION_GPU:
		given->gpus.count = 0;
		ARRAY_PUSH(given->gpus, gpu_option(state, "--gpu", text));
		break;
	case OPTION_KEY:
		ARRAY_PUSH(given->key_paths, xstrdup(text));
		break;
	case OPTION_POLICY:
		if (options->policy_path)
			tool_usage_error(state, "give --policy only once");
		options->policy_path = text;
		break;
	case OPTION_STRICT:
		given->strict = true;
		break;
	case OPTION_REPORT + REPORT_JSON:
	case OPTION_REPORT + REPORT_SARIF:
	case OPTION_REPORT + REPORT_JUNIT:
		options->report_paths[key - OPTION_REPORT] = text ? text : "-";
		break;
	case OPTION_FOOTPRINTS:
		options->footprints = true;
		break;
	case 'q':
		options->quiet = true;
		break;
	case OPTION_LIST_RULES:
		list_rules();
		exit(EXIT_SUCCESS);
	case ARGP_KEY_ARGS:
		options->files = state->argv + state->next;
		options->file_count = state->argc - state->next;
		break;
	case ARGP_KEY_SUCCESS:
		check_paths(state, options);
		break;
	case ARGP_KEY_NO_ARGS:
		tool_usage_error(state, "name at least one file to verify");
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
		.args_doc = "FILE...",
		.doc = "Check that containers are safe to replay, with the "
		       "verifier that libgr runs, and that their jobs are sound."
	};

	*options = (struct options){ 0 };
	tool_start("grverify", &argp, argc, argv, options);
}

void options_override(const struct options *options, struct policy *policy)
{
	const struct policy *given = &options->given;

	if (given->caps.memory_cap)
		policy->caps.memory_cap = given->caps.memory_cap;
	if (given->caps.time_cap_ns)
		policy->caps.time_cap_ns = given->caps.time_cap_ns;
	if (given->gpus.count) {
		policy->gpus.count = 0;
		ARRAY_PUSH(policy->gpus, given->gpus.items[0]);
	}
	if (given->key_paths.count)
		texts_free(&policy->key_paths);
	ARRAY_FOR_EACH(path, given->key_paths)
		ARRAY_PUSH(policy->key_paths, xstrdup(*path));
	policy->strict = policy->strict || given->strict;
}
