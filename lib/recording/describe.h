/* An action in words, for listings and traces. */
#ifndef RECORDING_DESCRIBE_H
#define RECORDING_DESCRIBE_H

#include "recording/recording.h"

/* On one line, with its origin. The caller frees it. */
char *action_describe(const struct recording *recording, const struct action *action);

#endif
