/* grverify: runs libgr's verifier on files, as a device would before loading them. */
#include <string.h>

#include "cli/file.h"
#include "cli/json.h"
#include "cli/number.h"
#include "cli/text.h"
#include "cli/tool.h"
#include "gpu/option.h"
#include "recording/file.h"
#include "recording/lower.h"
#include "recording/verify.h"

enum {
	OPTION_MAX_GPU_MEM = 256,
	OPTION_MAX_TIME,
	OPTION_GPU,
	OPTION_JSON
};
enum {
	NS_PER_MS = 1000000
};

struct options {
	struct gr_options limits;
	const struct gpu_sku *sku;
	bool json, quiet;
	char **files;
	int file_count;
};

static const struct argp_option option_table[] = {
	{ "max-gpu-mem", OPTION_MAX_GPU_MEM, "SIZE", 0,
	  "Refuse a file that needs more GPU memory, such as 64M (default 4G)", 0 },
	{ "max-time", OPTION_MAX_TIME, "MS", 0,
	  "Refuse an entry whose delays and timeouts add up to more", 0 },
	{ "gpu", OPTION_GPU, "GPU", 0, "Refuse a file that this GPU cannot replay", 0 },
	{ "json", OPTION_JSON, NULL, 0, "Report as JSON", 0 },
	{ "quiet", 'q', NULL, 0, "Say nothing of files that pass", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case OPTION_MAX_GPU_MEM:
		options->limits.memory_cap = tool_size(state, "--max-gpu-mem", text);
		/* To libgr, 0 means the default. */
		options->limits.memory_cap += !options->limits.memory_cap;
		break;
	case OPTION_MAX_TIME:
		options->limits.time_cap_ns =
			tool_number(state, "--max-time", text, 1, UINT32_MAX) * NS_PER_MS;
		break;
	case OPTION_GPU:
		options->sku = gpu_option(state, "--gpu", text);
		break;
	case OPTION_JSON:
		options->json = true;
		break;
	case 'q':
		options->quiet = true;
		break;
	case ARGP_KEY_ARGS:
		options->files = state->argv + state->next;
		options->file_count = state->argc - state->next;
		break;
	case ARGP_KEY_NO_ARGS:
		tool_usage_error(state, "name at least one file to verify");
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

/* A container's own bytes are verified. An object or XML is verified as `grlink -O0` would link it.
 */
static bool verify(const struct options *options, const char *path, struct recording *recording,
		   struct gr_summary *summary, struct diag *diag)
{
	const char *name = file_display_name(path);
	byte_array bytes;
	bool ok = file_read(path, RECORDING_MAX_FILE_SIZE, &bytes, diag) &&
		  recording_parse(name, &bytes, recording, diag) &&
		  (!options->sku || recording_fits_gpu(name, recording, options->sku, diag));

	if (ok && elf_has_magic(&bytes) && recording->kind == GR_KIND_CONTAINER)
		ok = container_verify(name, recording, &bytes, &options->limits, summary, diag);
	else if (ok)
		ok = (recording_lower(recording, diag) || diag_wrap(diag, "%s: ", name)) &&
		     recording_verify(name, recording, &options->limits, summary, diag);
	ARRAY_FREE(bytes);
	return ok;
}

static void report_failure(struct json *json, const char *message)
{
	const char *rule = text_ends_with(message, "]") ? strrchr(message, '[') : NULL;
	char *name =
		rule ? xasprintf("%.*s", (int)strlen(rule) - 2, rule + 1) : xstrdup("unreadable");

	json_string(json, "rule", name);
	json_string(json, "message", message);
	free(name);
}

static bool visit(const struct options *options, const char *path, struct json *json)
{
	struct gr_summary summary = { .struct_size = sizeof(summary) };
	struct recording recording = { 0 };
	struct diag diag;
	bool ok = verify(options, path, &recording, &summary, &diag);

	tool_finish(ok, &diag);
	if (options->json) {
		json_begin_object(json, NULL);
		json_string(json, "file", path);
		json_bool(json, "ok", ok);
		if (ok) {
			json_string(json, "gpu", recording.sku->name);
			json_number(json, "actions", summary.actions);
			json_number(json, "gpu_bytes", summary.gpu_bytes);
			json_number(json, "total_bytes", summary.total_bytes);
			json_number(json, "longest_entry_ns", summary.longest_entry_ns);
		} else {
			report_failure(json, diag.text);
		}
		json_end_object(json);
	} else if (ok && !options->quiet) {
		char *name = text_printable(file_display_name(path));

		printf("%s: ok: %s, %u actions, %s of GPU memory\n", name, recording.sku->name,
		       summary.actions, number_format_size(summary.total_bytes).text);
		free(name);
	}
	recording_free(&recording);
	return ok;
}

int main(int argc, char **argv)
{
	static const struct argp argp = { .options = option_table,
					  .parser = parse_option,
					  .args_doc = "FILE...",
					  .doc = "Check that containers are safe to replay, with "
						 "the verifier that libgr runs." };
	struct options options = { .limits.struct_size = sizeof(options.limits) };
	struct json json = { .stream = stdout };
	bool ok = true;

	tool_start("grverify", &argp, argc, argv, &options);
	if (options.json) {
		json_begin_object(&json, NULL);
		json_begin_array(&json, "files");
	}
	for (int i = 0; i < options.file_count; i++)
		ok = visit(&options, options.files[i], &json) && ok;
	if (options.json) {
		json_end_array(&json);
		json_bool(&json, "ok", ok);
		json_end_object(&json);
	}
	return ok ? EXIT_SUCCESS : EXIT_REFUSED;
}
