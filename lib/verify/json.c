#include "base/json.h"

#include "verify/report.h"

static void write_findings(struct json *json, const struct verdict *verdict)
{
	json_begin_array(json, "findings");
	ARRAY_FOR_EACH(finding, verdict->findings) {
		json_begin_object(json, NULL);
		json_string(json, "rule", finding->rule->name);
		json_string(json, "level", level_names[finding->level]);
		json_string(json, "message", finding->message);
		if (finding->line)
			json_number(json, "line", finding->line);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_footprints(struct json *json, const struct verdict *verdict)
{
	json_number(json, "jobs_that_cannot_fault", verdict->safe_jobs);
	json_begin_array(json, "bounded_jobs");
	ARRAY_FOR_EACH(job, verdict->bounded_jobs)
		json_number(json, NULL, job->number);
	json_end_array(json);
}

static void write_file(struct json *json, const struct verdict *verdict)
{
	const struct finding *failure = verdict_failure(verdict);

	json_begin_object(json, NULL);
	json_string(json, "file", verdict->path);
	json_bool(json, "ok", !failure);
	if (failure) {
		json_string(json, "rule", failure->rule->name);
		json_string(json, "message", failure->message);
	} else {
		json_string(json, "gpu", verdict->sku->name);
		json_number(json, "actions", verdict->summary.actions);
		json_number(json, "gpu_bytes", verdict->summary.gpu_bytes);
		json_number(json, "total_bytes", verdict->summary.total_bytes);
		json_number(json, "longest_entry_ns", verdict->summary.longest_entry_ns);
		json_bool(json, "signature_checked", verdict->signature_checked);
		if (verdict->wants_footprints)
			write_footprints(json, verdict);
	}
	write_findings(json, verdict);
	json_end_object(json);
}

void report_json(FILE *stream, const verdict_array *verdicts)
{
	struct json json = { .stream = stream };
	bool ok = true;

	json_begin_object(&json, NULL);
	json_begin_array(&json, "files");
	ARRAY_FOR_EACH(verdict, *verdicts) {
		write_file(&json, verdict);
		ok = ok && !verdict_failure(verdict);
	}
	json_end_array(&json);
	json_bool(&json, "ok", ok);
	json_end_object(&json);
}
