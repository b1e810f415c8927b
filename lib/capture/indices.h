/* Finds the tensors that feed addresses. */
#ifndef CAPTURE_INDICES_H
#define CAPTURE_INDICES_H

#include "capture/lower/lowered.h"
#include "capture/trace/capture.h"

/* Narrows each such tensor's domain to the values that stay within the recording's memory. */
bool capture_narrow_to_indices(struct capture *capture, const struct lowered *lowered,
			       struct diag *diag);

#endif
