/* GPU memory as an ELF core file, with a segment for each mapping. */
#ifndef RUNNER_DUMP_H
#define RUNNER_DUMP_H

#include <stdio.h>

#include "recording/recording.h"

/* `recording` is the container that `gr` has loaded. */
void dump_memory(FILE *stream, const struct recording *recording, struct gr *gr);

#endif
