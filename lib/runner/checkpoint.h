/* libgr's stored checkpoints as files, with grrun's note of the run that led to them. */
#ifndef RUNNER_CHECKPOINT_H
#define RUNNER_CHECKPOINT_H

#include <stdio.h>

#include "replay/player.h"

enum {
	DIGEST_SIZE = 16
};

/* Where a stopped run stood among the rounds of --repeat. Each count is 0 if it is not known. */
struct rounds {
	uint64_t left; /* counting the one that was stopped */
	uint64_t total;
	bool some_ended;
};

struct history {
	struct rounds rounds;
	/* Both are NULL for a checkpoint that has no note. */
	uint8_t *begun;                  /* for each entry, 1 if the run has begun it */
	uint8_t (*digests)[DIGEST_SIZE]; /* of what each port was supplied with; or zeros */
};

void history_start(struct history *history, const struct recording *recording);
void history_free(struct history *history);

struct restored {
	uint32_t entry;   /* that is to be resumed, or GR_NONE */
	uint32_t actions; /* how many of its actions have run */
	struct history history;
};

bool checkpoint_write(FILE *stream, struct player *player, const struct recording *recording,
		      const struct history *history, struct diag *diag);
/* Free the history even if this fails. */
bool checkpoint_restore(const char *path, struct player *player, const struct recording *recording,
			struct restored *restored, struct diag *diag);

#endif
