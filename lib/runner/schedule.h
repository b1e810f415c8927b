/* Takes a run from its start or a checkpoint, through its rounds, to its end or its stop. */
#ifndef RUNNER_SCHEDULE_H
#define RUNNER_SCHEDULE_H

#include "runner/control/control.h"
#include "runner/restore.h"

/* `history` is then what a checkpoint is to say of the run. Free it even if this fails. */
bool schedule_run(struct control *control, const struct run_request *request,
		  const struct entry_order *order, const struct port_files *files,
		  struct history *history, struct diag *diag);

#endif
