/* The names of a classifier's classes, and the best of them. */
#ifndef RUNNER_LABELS_H
#define RUNNER_LABELS_H

#include "base/json.h"
#include "recording/recording.h"

struct labels {
	byte_array text;
	ARRAY(const char *) lines, names;
};

/* Free them even if this fails. */
bool labels_read(const char *path, struct labels *labels, struct diag *diag);
/* Chooses `names` from the lines. False unless that gives so many. */
bool labels_fit(struct labels *labels, uint64_t count);
void labels_free(struct labels *labels);
/* `scores` is the port's data, with an element for each label. With no `json`, it writes text. */
void labels_write(const struct labels *labels, const struct port *port, const uint8_t *scores,
		  size_t top, FILE *stream, struct json *json);

#endif
