/* Checks a command line against the checkpoint that it restores, so that none of it is ignored. */
#ifndef RUNNER_RESTORE_H
#define RUNNER_RESTORE_H

#include "runner/checkpoint.h"
#include "runner/files.h"
#include "runner/order.h"

/* Puts into a started history what the ports are supplied with. */
void restore_digest_inputs(struct history *history, const struct port_files *files);

/* Finds the place after the stopped entry, and checks that those before it have run. */
bool restore_find_place(const struct restored *restored, const struct recording *recording,
			const struct entry_order *order, size_t *next, struct diag *diag);
/* How many rounds to run, counting the stopped one. `asked` is 0 without --repeat. */
bool restore_count_rounds(const struct restored *restored, uint64_t asked, struct rounds *rounds,
			  struct diag *diag);
/*
 * Fails if a port is supplied with something other than what the stored run has already read.
 * Otherwise `history`, which is the new run's, inherits that run's past.
 */
bool restore_check_inputs(const struct restored *restored, const struct port_files *files,
			  const struct entry_order *order, size_t next, struct history *history,
			  struct diag *diag);

#endif
