/*
 * Finds CPU work that the sample does not trigger, such as a clamp, and narrows each port's domain
 * to the values that the program only copies. If no such domain holds the sample's, it refuses.
 */
#ifndef CAPTURE_LIVE_GUARDS_H
#define CAPTURE_LIVE_GUARDS_H

#include "capture/live/session.h"
#include "capture/lower/lowered.h"

bool guards_find_domains(struct session *session, struct lowered *lowered, struct diag *diag);

#endif
