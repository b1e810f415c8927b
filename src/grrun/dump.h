/* GPU memory as an ELF core file, with a segment for each mapping. */
#ifndef GRRUN_DUMP_H
#define GRRUN_DUMP_H

#include <stdio.h>

#include "recording/recording.h"

/* `recording` is the container that `gr` has loaded. */
void dump_memory(FILE *stream, const struct recording *recording, struct gr *gr);

#endif
