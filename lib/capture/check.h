/* Replays a recording on the model, and compares its results with the program's. */
#ifndef CAPTURE_CHECK_H
#define CAPTURE_CHECK_H

#include "capture/lower/lowered.h"
#include "capture/trace/capture.h"

/* Gives the error that is allowed, as a fraction of the largest float in a tensor. */
double check_tolerance(const struct capture *capture);
/* Replays the user's run, and then the checks or else the magic runs, through all of a loop. */
bool check_recording(const struct capture *capture, const struct lowered *lowered,
		     struct diag *diag);

#endif
