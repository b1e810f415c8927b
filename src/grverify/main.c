/* grverify: runs libgr's verifier on files, as a device would, then the policy and lint rules. */
#include "base/file.h"
#include "base/number.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/tool.h"
#include "src/grverify/options.h"
#include "verify/check.h"
#include "verify/report.h"

static bool read_requirements(const struct options *options, struct policy *policy, key_array *keys,
			      struct diag *diag)
{
	if (options->policy_path && !policy_read(options->policy_path, policy, diag))
		return false;
	options_override(options, policy);
	ARRAY_FOR_EACH(path, policy->key_paths) {
		struct public_key key;

		if (!public_key_read(*path, &key, diag))
			return false;
		ARRAY_PUSH(*keys, key);
	}
	return true;
}

static void print_verdict(const struct verdict *verdict, bool quiet)
{
	ARRAY_FOR_EACH(finding, verdict->findings)
		diag_print("%s%s",
			   finding->level == LEVEL_ERROR ? "" : "warning: ", finding->message);
	if (quiet || verdict_failure(verdict))
		return;
	char *name = text_printable(file_display_name(verdict->path));

	printf("%s: ok: %s, %u actions, %s of GPU memory%s\n", name, verdict->sku->name,
	       verdict->summary.actions, number_format_size(verdict->summary.total_bytes).text,
	       verdict->signature_checked ? ", good signature" : "");
	if (verdict->wants_footprints)
		printf("%s: %zu of %zu jobs cannot fault\n", name, verdict->safe_jobs,
		       verdict->safe_jobs + verdict->bounded_jobs.count);
	ARRAY_FOR_EACH(job, verdict->bounded_jobs)
		printf("%s: %s has only a bound\n", name, job->name);
	free(name);
}

static bool write_reports(const struct options *options, const verdict_array *verdicts)
{
	static void (*const writers[REPORT_FORMATS])(
		FILE *, const verdict_array *) = { [REPORT_JSON] = report_json,
						   [REPORT_SARIF] = report_sarif,
						   [REPORT_JUNIT] = report_junit };
	bool ok = true;

	for (size_t i = 0; i < REPORT_FORMATS; i++) {
		struct output output;
		struct diag diag;

		if (!options->report_paths[i])
			continue;
		bool opened = output_open(&output, options->report_paths[i], &diag);

		if (opened)
			writers[i](output.stream, verdicts);
		ok = !tool_finish(opened && output_commit(&output, &diag), &diag) && ok;
	}
	return ok;
}

static bool visit_files(const struct options *options, const struct policy *policy,
			const key_array *keys)
{
	verdict_array verdicts = { 0 };
	bool ok = true;

	for (int i = 0; i < options->file_count; i++) {
		struct verdict verdict = { .path = options->files[i],
					   .wants_footprints = options->footprints };

		check_file(policy, keys, &verdict);
		print_verdict(&verdict, options->quiet);
		ok = ok && !verdict_failure(&verdict);
		ARRAY_PUSH(verdicts, verdict);
	}
	ok = write_reports(options, &verdicts) && ok;
	ARRAY_FOR_EACH(verdict, verdicts)
		verdict_free(verdict);
	ARRAY_FREE(verdicts);
	return ok;
}

int main(int argc, char **argv)
{
	struct options options;
	struct policy policy = { 0 };
	key_array keys = { 0 };
	struct diag diag;

	options_parse(&options, argc, argv);
	bool ok = !tool_finish(read_requirements(&options, &policy, &keys, &diag), &diag) &&
		  visit_files(&options, &policy, &keys);

	ARRAY_FREE(keys);
	policy_free(&policy);
	policy_free(&options.given);
	return ok ? EXIT_SUCCESS : EXIT_REFUSED;
}
