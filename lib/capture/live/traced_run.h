/* Makes one run of the program, and traces it. */
#ifndef CAPTURE_LIVE_TRACED_RUN_H
#define CAPTURE_LIVE_TRACED_RUN_H

#include "capture/live/probe.h"
#include "capture/live/session.h"

/* Runs on the trace's input values, and fills in the rest of the trace. The probe may be NULL. */
bool live_run(struct session *session, struct trace *trace, struct probe *probe, struct diag *diag);

#endif
