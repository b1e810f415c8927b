/* What differs between two recordings. */
#ifndef DUMP_DIFF_H
#define DUMP_DIFF_H

#include "dump/report.h"

/* Writes to the first one's stream, or its JSON. False only if they could not be compared. */
bool report_difference(const struct report *first, const struct report *second, struct diag *diag);

/* A listing with no numbers that an unrelated change would shift. False if it grows too long. */
bool listing_write(const struct report *report, struct diag *diag);

#endif
