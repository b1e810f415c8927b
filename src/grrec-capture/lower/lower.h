/* Turns the runs of a program into a recording. docs/capture.md explains how. */
#ifndef LOWER_LOWER_H
#define LOWER_LOWER_H

#include "src/grrec-capture/trace/capture.h"

enum lower_result {
	LOWER_OK,
	LOWER_REFUSED,
	LOWER_AMBIGUOUS /* more runs may tell true matches from false */
};

/*
 * The recording has a port for each tensor, in order. So that it can be checked, the caller may
 * supply even those that are by value. Free it whatever the result. If a capture with a moved run
 * gives a fixed-address recording, `diag` says why.
 */
enum lower_result lower_capture(const struct capture *capture, struct recording *recording,
				struct diag *diag);
/* To be called once the recording has been checked. */
void lower_fix_values(const struct capture *capture, struct recording *recording);

/* The first job whose results may depend on a port. */
enum lower_result lower_first_live_job(const struct capture *capture, size_t *job,
				       struct diag *diag);

#endif
