/* libgr's stored checkpoints as files. */
#ifndef GRRUN_CHECKPOINT_H
#define GRRUN_CHECKPOINT_H

#include <stdio.h>

#include "ports/model/player.h"

bool checkpoint_write(FILE *stream, struct player *player, struct diag *diag);
/* Gives the entry that is then to be resumed, or GR_NONE. */
bool checkpoint_restore(const char *path, struct player *player, uint32_t *entry,
			struct diag *diag);

#endif
