/* Takes a run from its start or a checkpoint, through its rounds, to its end or its stop. */
#ifndef RUNNER_COURSE_H
#define RUNNER_COURSE_H

#include "runner/control.h"
#include "runner/restore.h"

/* `history` is then what a checkpoint is to say of the run. Free it even if this fails. */
bool course_run(struct control *control, const struct options *options,
		const struct entry_order *order, const struct port_files *files,
		struct history *history, struct diag *diag);

#endif
