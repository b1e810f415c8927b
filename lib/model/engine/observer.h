/*
 * Runs a job so as to learn what it touches on every input. Bytes and register lanes that may
 * differ between inputs are dependent, and their values count for nothing. A dependent branch is
 * followed both ways. docs/internals/footprints.md explains the method.
 */
#ifndef MODEL_ENGINE_OBSERVER_H
#define MODEL_ENGINE_OBSERVER_H

#include "base/limits.h"
#include "model/engine/shadow.h"

/* What an engine says of an instruction before the model's usual code runs it. */
struct observed_access {
	bool is_certain; /* it happens on every input */
	bool stores_dependent;
	bool is_atomic;
	bool loaded_dependent; /* the answer */
};

/* Fill in the first fields, and zero the rest. */
struct observer {
	const struct gpu_sku *sku;
	/* The page at an aligned GPU address, or NULL if it does not allow that. */
	uint8_t *(*page)(void *context, uint64_t address, bool writes, bool executes);
	void *context;
	uint64_t most_work; /* in steps, of a few nanoseconds each */
	/* For a run on one input: the clock and atomic operations give values like any other. */
	bool is_concrete;
	/* Hears of loads and stores. Each instruction of a job has its own `site`. May be NULL. */
	void (*listen)(void *listener, uint64_t site, uint64_t address, uint64_t size);
	void *listener;

	struct shadow shadow;
	uint64_t work, work_before_grid, work_before_group, groups_begun, group_count;
	bool is_exhausted;

	/* Of the last job. The shadow has its sets. */
	const gpu_spans *write_bound;
	bool reads_anywhere, writes_anywhere;

	uint64_t grids_begun, instruction; /* any number below 2^48 that tells it from the others */
	struct observed_access access;
	uint64_t doubts; /* counts the uncertain stores that made some byte dependent */
};

/* Empties the last job's sets. The next cannot write outside `write_bound`, which must last. */
void observer_begin_job(struct observer *observer, const gpu_spans *write_bound);
/* Says that the job may read and write anywhere. */
void observer_give_up(struct observer *observer);

/* The rest is for the engines. A group is some threads whose accesses are in a known order. */
void observer_begin_grid(struct observer *observer, uint64_t group_count);
/* Both are false once there is too much work. */
bool observer_begin_group(struct observer *observer);

static inline bool observer_add_work(struct observer *observer, uint64_t steps)
{
	observer->work += steps;
	observer->is_exhausted |=
		observer->work > observer->most_work ||
		observer->work - observer->work_before_group > LIMIT_OBSERVED_GROUP_STEPS;
	return !observer->is_exhausted;
}

/*
 * `set` is SHADOW_READ, SHADOW_MAYBE_READ or SHADOW_FETCHED. It returns a bit for each dependent
 * byte. Past the 64th they wrap around.
 */
uint64_t observer_read(struct observer *observer, enum shadow_set set, uint64_t address,
		       uint64_t size);
void observer_write(struct observer *observer, uint64_t address, uint64_t size, bool is_certain,
		    bool is_dependent);
/*
 * The same for up to 16 bytes in many lanes, with a bit for each. `words` has the lanes in which
 * each 32-bit word is dependent. The load adds to it.
 */
void observer_read_lanes(struct observer *observer, const uint64_t *addresses, uint64_t lanes,
			 uint64_t uncertain, unsigned size, uint64_t *words);
void observer_write_lanes(struct observer *observer, const uint64_t *addresses, uint64_t lanes,
			  uint64_t uncertain, unsigned size, const uint64_t *words);
/* For a store whose address is dependent. */
void observer_write_anywhere(struct observer *observer);

/* These two go by `access`. */
void observer_load(struct observer *observer, uint64_t address, uint64_t size);
void observer_store(struct observer *observer, uint64_t address, uint64_t size);

#endif
