/* An action in words, for listings and traces. */
#ifndef RECORDING_DESCRIBE_H
#define RECORDING_DESCRIBE_H

#include "recording/recording.h"

/* On one line, with its label and origin. The caller frees it. */
char *action_describe(const struct recording *recording, const struct action *action);

/* As "job 3", or with a label "job 3 'conv1'". */
struct job_name {
	char text[sizeof("job 18446744073709551615 ''") + GR_MAX_NAME];
};

struct job_name job_name(size_t number, const char *label);

#endif
