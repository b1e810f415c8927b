/* What each job reads and writes. */
#include <inttypes.h>

#include "analysis/footprint.h"
#include "base/limits.h"
#include "dump/report.h"
#include "recording/describe.h"
#include "recording/operands.h"

/* `kind` is NULL for a set that is neither exact nor a bound. */
static void report_ranges(const struct report *report, const char *name, const char *kind,
			  struct ranges *ranges)
{
	ranges_merge(ranges);
	if (!report->json) {
		ARRAY_FOR_EACH(range, ranges->list)
			fprintf(report->stream,
				"    %-9s %-5s 0x%012" PRIx64 " %" PRIu64 " bytes\n", name,
				kind ? kind : "", range->start, range->end - range->start);
		return;
	}
	json_begin_object(report->json, name);
	if (kind)
		json_string(report->json, "kind", kind);
	json_begin_array(report->json, "ranges");
	ARRAY_FOR_EACH(range, ranges->list) {
		json_begin_object(report->json, NULL);
		json_hex(report->json, "address", range->start);
		json_number(report->json, "size", range->end - range->start);
		json_end_object(report->json);
	}
	json_end_array(report->json);
	json_end_object(report->json);
}

static void report_touched(const struct report *report, const char *name, struct touched *touched)
{
	report_ranges(report, name, touched->is_exact ? "exact" : "bound",
		      touched_at_most(touched));
}

static void report_footprint(const struct report *report, const struct entry *entry,
			     const struct action *job, size_t number, struct footprint *footprint)
{
	if (report->json) {
		json_begin_object(report->json, NULL);
		json_string(report->json, "entry", entry->name);
	} else {
		fprintf(report->stream, "  %s of %s\n", job_name(number, job->label).text,
			entry->name);
	}
	report_touched(report, "reads", &footprint->reads);
	report_touched(report, "writes", &footprint->writes);
	report_ranges(report, "dependent", NULL, &footprint->dependent);
	report_ranges(report, "control", NULL, &footprint->control);
	report_ranges(report, "status", NULL, &footprint->status);
	if (report->json)
		json_end_object(report->json);
}

bool report_footprints(const struct report *report, struct diag *diag)
{
	const struct footprint_options options = { .progress = "replaying job",
						   .most_work = LIMIT_OBSERVED_STEPS_ON_REQUEST };
	footprint_array footprints;
	size_t number = 0;
	bool ok = footprints_find(report->recording, &options, &footprints, diag) ||
		  diag_in_file(diag, report->name);

	if (report->json)
		json_begin_array(report->json, "footprints");
	else
		fputs("\nFootprints:\n", report->stream);
	ARRAY_FOR_EACH(entry, report->recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			if (!action_is_job(action) || number == footprints.count)
				continue;
			report_footprint(report, entry, action, number, &footprints.items[number]);
			number++;
		}
	}
	if (report->json)
		json_end_array(report->json);
	footprints_free(&footprints);
	return ok;
}
