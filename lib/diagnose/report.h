/* What grcheck found, as text for a person and as JSON. */
#ifndef DIAGNOSE_REPORT_H
#define DIAGNOSE_REPORT_H

#include "diagnose/trials.h"

void report_as_text(const struct survey *survey, const struct trials *trials, FILE *stream);
void report_as_json(const struct survey *survey, const struct trials *trials, FILE *stream);

#endif
