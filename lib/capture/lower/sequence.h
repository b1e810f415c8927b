/* Checks that every run submitted the same jobs, on the same buffers. */
#ifndef CAPTURE_LOWER_SEQUENCE_H
#define CAPTURE_LOWER_SEQUENCE_H

#include "capture/lower/refusal.h"
#include "capture/lower/runs.h"

bool sequence_check(const struct runs *runs, struct refusal *refusal);

#endif
