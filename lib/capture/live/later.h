/*
 * A guard may act on the next inference, as when a large result resets the state. Those jobs are
 * not recorded, so what the CPU writes before them is compared with the user's run.
 */
#ifndef CAPTURE_LIVE_LATER_H
#define CAPTURE_LIVE_LATER_H

#include "capture/lower/lowered.h"
#include "capture/trace/capture.h"

/* Fails if this run has other writes to state, or before the jobs of the next inference. */
bool follow_later_writes(const struct capture *capture, struct lowered *lowered,
			 const struct trace *trace, struct diag *diag);

#endif
