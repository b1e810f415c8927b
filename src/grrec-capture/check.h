/* Holds a recording to the program's own results. */
#ifndef CAPTURE_CHECK_H
#define CAPTURE_CHECK_H

#include "src/grrec-capture/trace/capture.h"

/*
 * Replays it on the model: on the user's input, and then on the input of each check run, one after
 * the other with no `init` between them.
 */
bool check_recording(const struct capture *capture, const struct recording *recording,
		     struct diag *diag);

#endif
