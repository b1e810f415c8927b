/* libgr's stored checkpoints as files. */
#ifndef GRRUN_CHECKPOINT_H
#define GRRUN_CHECKPOINT_H

#include <stdio.h>

#include "ports/model/player.h"

/* Where a stopped run stood among the rounds of --repeat. A zeroed one says nothing. */
struct rounds {
	uint64_t left; /* counting the one that was stopped */
	bool some_ended;
};

bool checkpoint_write(FILE *stream, struct player *player, struct rounds rounds, struct diag *diag);
/* Gives the entry that is then to be resumed, or GR_NONE. */
bool checkpoint_restore(const char *path, struct player *player, uint32_t *entry,
			struct rounds *rounds, struct diag *diag);

#endif
