/* What a replay does with outputs besides saving them: --labels and --expect. */
#ifndef RUNNER_RESULTS_H
#define RUNNER_RESULTS_H

#include "runner/files.h"
#include "runner/labels.h"

struct results_options {
	ARRAY(const char *) expected; /* Each is [PORT=]FILE, and so is `labels`. */
	const char *labels;
	uint64_t top;
	double tolerance;
	diag_listener *listener; /* This takes notes, and may be NULL. */
};

struct results {
	const struct results_options *options;
	struct labels labels;
	const struct port *scored; /* that the labels are for; or NULL */
	uint8_t *scores;
	ARRAY(struct expectation {
		const struct port *port;
		const char *path;
		byte_array value;
	})
	expectations;
};

/* Before the replay. Free the results even if this fails. */
bool results_open(struct results *results, const struct results_options *options,
		  struct port_files *files, struct diag *diag);
/* After it; fails unless each output is as expected. */
bool results_take(struct results *results, struct port_files *files, struct diag *diag);
/* Writes the best classes to `json` or, if that is NULL, as text to `stream`. */
void results_write(const struct results *results, FILE *stream, struct json *json);
void results_free(struct results *results);

#endif
