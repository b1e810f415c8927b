/* Takes out of `init` the jobs that are tainted, and those whose results nothing reads. */
#ifndef CAPTURE_LOWER_DROP_H
#define CAPTURE_LOWER_DROP_H

#include "capture/lower/lowered.h"
#include "capture/lower/runs.h"

/* `inherited` is what an inference may read of all that `init` leaves. */
void drop_init_jobs(const struct runs *runs, const bool *tainted, const struct ranges *inherited,
		    struct lowered *lowered);

#endif
