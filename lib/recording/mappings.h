/* From an object's map and unmap actions to a container's one table of mappings. */
#ifndef RECORDING_MAPPINGS_H
#define RECORDING_MAPPINGS_H

#include "recording/recording.h"

/* Leaves a container as it is. A failure starts with a place, not with a file. */
bool recording_make_container(struct recording *recording, struct diag *diag);
/* Gives the buffer of each swappable port a mapping of its own. */
void recording_separate_ports(struct recording *recording);

#endif
