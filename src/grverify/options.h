/* grverify's command line. */
#ifndef GRVERIFY_OPTIONS_H
#define GRVERIFY_OPTIONS_H

#include "verify/policy.h"

enum report_format {
	REPORT_JSON,
	REPORT_SARIF,
	REPORT_JUNIT,
	REPORT_FORMATS
};

struct options {
	const char *policy_path;
	struct policy given;                      /* what the other options ask for */
	const char *report_paths[REPORT_FORMATS]; /* NULL for those not wanted */
	bool quiet;                               /* also when a report takes standard output */
	bool footprints;
	char **files;
	int file_count;
};

void options_parse(struct options *options, int argc, char **argv);
/* Each option that was given takes the place of the policy's setting. */
void options_override(const struct options *options, struct policy *policy);

#endif
