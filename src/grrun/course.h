/* Takes a run from its start or a checkpoint, through its rounds, to its end or its stop. */
#ifndef GRRUN_COURSE_H
#define GRRUN_COURSE_H

#include "src/grrun/checkpoint.h"
#include "src/grrun/control.h"
#include "src/grrun/order.h"

/* `rounds` is then what a checkpoint is to say of them. */
bool course_run(struct control *control, const struct entry_order *order, uint64_t repeat,
		struct rounds *rounds, struct diag *diag);

#endif
