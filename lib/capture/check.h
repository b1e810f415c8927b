/* Replays a recording on the model, and compares its results with the program's. */
#ifndef CAPTURE_CHECK_H
#define CAPTURE_CHECK_H

#include "capture/lower/lower.h"

/* As a fraction of the largest float in a tensor. */
double check_tolerance(const struct capture *capture);
/* Uses the values of the user's run and of the checks, through all the inferences of a loop. */
bool check_recording(const struct capture *capture, const struct lowered *lowered,
		     struct diag *diag);

#endif
