/* The parts of grdump's report. Each is text on `stream`, or JSON if `json` is set. */
#ifndef DUMP_REPORT_H
#define DUMP_REPORT_H

#include "base/json.h"
#include "recording/recording.h"

struct report {
	const char *name;
	const byte_array *file;
	const struct recording *recording;
	FILE *stream;
	struct json *json;
};

/* Starts a task that a walk advances, unless the report itself may be showing. */
void report_begin_walk(const struct report *report, const char *what);

void report_summary(const struct report *report);
void report_ports(const struct report *report);
void report_memory(const struct report *report);
void report_actions(const struct report *report);
void report_jobs(const struct report *report);
/* Both are false, after printing all that they can, if something did not decode. */
bool report_shaders(const struct report *report, struct diag *diag);
bool report_footprints(const struct report *report, struct diag *diag);

#endif
