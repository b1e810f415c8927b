/* Replays a recording on the model, with inputs of zero, to learn its times. */
#ifndef REPLAY_DRY_RUN_H
#define REPLAY_DRY_RUN_H

#include "replay/player.h"

/* Close the player even if this fails. */
bool dry_run_open(struct player *player, const struct recording *recording, bool separate_jobs);
/* Runs each entry once. */
bool dry_run(struct player *player, const struct recording *recording);
/* Does both, and leaves a profile in the player. */
bool dry_run_profile(struct player *player, const struct recording *recording);

#endif
