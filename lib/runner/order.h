/* Which entries a run replays. */
#ifndef RUNNER_ORDER_H
#define RUNNER_ORDER_H

#include "recording/recording.h"

struct entry_order {
	ARRAY(uint32_t) entries;
	bool *chosen; /* one per entry of the recording */
};

/* Those named, after `init`; with no names, all. Free the order even if this fails. */
bool entry_order_choose(struct entry_order *order, const char *file,
			const struct recording *recording, const char *const *names, size_t count,
			struct diag *diag);
bool entries_are_only_init(const struct recording *recording, const bool *chosen);
/* Runs the entries `rounds` times, but `init` only once. Stops when `run` gives false. */
bool entry_order_run(const struct entry_order *order, const struct recording *recording,
		     uint64_t rounds, bool (*run)(void *context, uint32_t entry), void *context);

struct order_place {
	uint64_t round;
	size_t next; /* in `entries` */
};

/* The same from a place on, showing no progress. The place stays where `run` gave false. */
bool entry_order_run_from(const struct entry_order *order, const struct recording *recording,
			  uint64_t rounds, struct order_place *place,
			  bool (*run)(void *context, uint32_t entry), void *context);
void entry_order_free(struct entry_order *order);

#endif
