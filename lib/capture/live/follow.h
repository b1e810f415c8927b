/*
 * Compares a run with a recording, with no GPU. It does the recording's writes and copies, takes
 * the jobs' results from the run, and compares all that a job or the caller reads with what they
 * got.
 */
#ifndef CAPTURE_LIVE_FOLLOW_H
#define CAPTURE_LIVE_FOLLOW_H

#include "capture/lower/lowered.h"
#include "capture/trace/capture.h"

/* If the CPU changed an element of a port, this has the element before and after. */
struct departure {
	bool is_of_port;
	double from, to;
};

/* Fails if the CPU did anything in this run that the recording does not do. */
bool follow_trace(const struct capture *capture, struct lowered *lowered, const struct trace *trace,
		  struct departure *departure, struct diag *diag);

#endif
