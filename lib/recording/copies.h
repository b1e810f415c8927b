/* Bounds what following a recording's copies costs: a few of them can fill a terabyte. */
#ifndef RECORDING_COPIES_H
#define RECORDING_COPIES_H

#include "recording/recording.h"

/* Comes before a walk. Only bytes that an upload gave count, since an image holds no others. */
bool recording_check_copies(const char *name, const struct recording *recording, struct diag *diag);

#endif
