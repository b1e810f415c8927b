/*
 * Settles, by the jobs' footprints, what passes from one inference to the next. In a loop that is
 * state. Elsewhere each replay must start as the program did, so it is put back.
 */
#ifndef CAPTURE_LOWER_CARRY_H
#define CAPTURE_LOWER_CARRY_H

#include "capture/lower/assemble.h"
#include "capture/lower/lowered.h"

/*
 * Takes the recording out of the assembly, which has `copy_count` copies, and gives it back pruned
 * in `lowered`. The caller frees both, even after a failure.
 */
bool carry_settle(const struct runs *runs, const struct partition *partition,
		  const struct updates *updates, size_t copy_count, struct assembly *assembly,
		  struct lowered *lowered, struct refusal *refusal);

#endif
