/* Reports for programs to read, each of a whole run. */
#ifndef VERIFY_REPORT_H
#define VERIFY_REPORT_H

#include <stdio.h>

#include "verify/verdict.h"

typedef ARRAY(struct verdict) verdict_array;

void report_json(FILE *stream, const verdict_array *verdicts);
/* SARIF 2.1.0, for code scanning. */
void report_sarif(FILE *stream, const verdict_array *verdicts);
/* JUnit's XML, with a test case for each file. */
void report_junit(FILE *stream, const verdict_array *verdicts);

#endif
