/* What the steps of merging share. */
#ifndef LINK_MERGE_H
#define LINK_MERGE_H

#include "recording/regions.h"

struct merger {
	struct recording *into, *from;
	struct diag *diag;
	uint64_t distance;                     /* that unshared memory moves by */
	size_t *buffer_indices, *port_indices; /* in `into`, of each of `from`'s */
	struct ranges shared;                  /* in `from`'s addresses */
};

/* names.c */
bool port_is_shareable(const struct port *port);
/* A name that several inputs use, but for `init` or a shared port, gains each file's name. */
void qualify_clashes(struct recording *recordings, char *const *paths, size_t count);

/* move.c: adds the actions of `from`, once its ports and buffers have their places. */
bool move_entries(struct merger *merger);

#endif
