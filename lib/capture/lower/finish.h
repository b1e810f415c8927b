/* Makes the object of a lowered recording that has passed its checks. */
#ifndef CAPTURE_LOWER_FINISH_H
#define CAPTURE_LOWER_FINISH_H

#include "capture/lower/lowered.h"
#include "capture/trace/capture.h"

/*
 * Gives the ports the bindings and domains of their tensors, which the checks have to go beyond,
 * and adds what recovery from a fault needs. It moves the recording out of `lowered`, and warns if
 * that is fixed-address. The caller frees the object, even after a failure.
 */
bool lowered_to_object(const struct capture *capture, struct lowered *lowered,
		       diag_listener *listener, struct recording *object, struct diag *diag);

#endif
