/* Replays a recording on the model, with inputs of zero, to learn its times. */
#ifndef DUMP_DRY_RUN_H
#define DUMP_DRY_RUN_H

#include "replay/player.h"

/* Close the player even if this fails. */
bool dry_run_open(struct player *player, const struct recording *recording, bool separate_jobs);
/* Runs each entry once. */
bool dry_run(struct player *player, const struct recording *recording);

#endif
