/* Unknown bytes differ between runs, and no port or copy supplies them. They are never recorded. */
#ifndef CAPTURE_LOWER_UNKNOWN_H
#define CAPTURE_LOWER_UNKNOWN_H

#include "base/ranges.h"
#include "capture/lower/visit.h"

enum unknown_cause {
	UNKNOWN_COMPUTED,
	UNKNOWN_UNREPEATABLE,
	UNKNOWN_SHADER,
	UNKNOWN_TOO_SCATTERED,
	UNKNOWN_UNSTEADY,
	UNKNOWN_WARM_UP
};

/* The CPU wrote these bytes before a job, and a replay can't write them. */
struct unknown {
	size_t job;
	struct range range;
	enum unknown_cause cause;
	bool is_head;
	/* This input was found only in part at this job, so the bytes may be the rest of it. */
	const struct sighting *partial_input;
};

typedef ARRAY(struct unknown) unknown_array; /* They are in the order of jobs. */

void unknowns_add(unknown_array *unknowns, const struct visit *visit, uint64_t offset,
		  uint64_t size, enum unknown_cause cause);
/* Says why a job that reads the bytes can't be recorded, and returns false. */
bool refuse_unknown(const struct runs *runs, const struct partition *partition,
		    const struct unknown *unknown, struct refusal *refusal);

#endif
