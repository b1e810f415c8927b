/* Decides which runs to make, and in what order. */
#ifndef CAPTURE_LIVE_RUNS_H
#define CAPTURE_LIVE_RUNS_H

#include "capture/live/session.h"
#include "capture/lower/lower.h"

/* Makes all the runs after the user's, and replaces `lowered` with the result. */
enum lower_result live_record(struct session *session, struct lowered *lowered, struct diag *diag);

#endif
