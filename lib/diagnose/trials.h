/* Replays the built-in containers, one for each family of instructions, against their vectors. */
#ifndef DIAGNOSE_TRIALS_H
#define DIAGNOSE_TRIALS_H

#include "diagnose/survey.h"

struct built_in {
	const char *gpu, *family;
	const uint8_t *start, *end;
};

/* The build makes this list from the files in lib/diagnose/containers. A NULL `gpu` ends it. */
extern const struct built_in built_ins[];

enum trial_outcome {
	TRIAL_EXACT,
	TRIAL_CLOSE, /* Floats differ from the model's, within the tolerance. */
	TRIAL_FAILED
};

struct trial {
	const char *family;
	enum trial_outcome outcome;
	char *difference; /* This is NULL if it was exact. */
	uint64_t load_ns, run_ns;
};

struct trials {
	const char *device; /* This is the kind of device, or NULL if none would open. */
	char *gpu;          /* This is NULL if no container loaded. */
	ARRAY(struct trial) all;
};

/* With no name it takes the best device, but never the model. It adds its problems to the survey.
 */
void trials_run(struct trials *trials, const char *device_name, struct survey *survey);
void trials_free(struct trials *trials);

#endif
