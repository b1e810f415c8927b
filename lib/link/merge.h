/* What the steps of merging share. */
#ifndef LINK_MERGE_H
#define LINK_MERGE_H

#include "recording/regions.h"

struct merger {
	struct recording *into, *from;
	struct diag *diag;
	uint64_t distance;                     /* that unshared memory moves by */
	uint64_t kept_bits;                    /* of an address, which the move leaves alone */
	size_t *buffer_indices, *port_indices; /* in `into`, of each of `from`'s */
	struct ranges shared;                  /* in `from`'s addresses */
};

/* Gives the new address of memory that is not shared. */
static inline uint64_t merger_move(const struct merger *merger, uint64_t address)
{
	return (address & merger->kept_bits) | ((address + merger->distance) & ~merger->kept_bits);
}

/* place.c: sets `distance` and `kept_bits`, once it is known what is shared. */
bool find_room(struct merger *merger);

/* names.c */
bool port_is_shareable(const struct port *port);
/* A name that several inputs use, but for `init` or a shared port, gains each file's name. */
void qualify_clashes(struct recording *recordings, char *const *paths, size_t count);

/* move.c: adds the actions of `from`, once its ports and buffers have their places. */
bool move_entries(struct merger *merger);

#endif
