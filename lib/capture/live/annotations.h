/* Answers the calls of grrec.h: takes the user's values, and hands out the magic ones. */
#ifndef CAPTURE_LIVE_ANNOTATIONS_H
#define CAPTURE_LIVE_ANNOTATIONS_H

#include "capture/live/recorder.h"
#include "capture/live/session.h"
#include "capture/trace/inferences.h"

struct annotator {
	const struct session *session;
	const struct recorder *recorder;
	struct trace *trace;
	bool skipping;          /* The first inference after the skipped ones has yet to begin. */
	char *first_input;      /* The calls for this input count the inferences. */
	uint64_t inferences;    /* This many have begun while skipping. */
	struct inferences loop; /* This is the user's run's, once that run has ended. */
	uint64_t other_calls; /* This many calls of unrecorded inferences have had magic values. */
	uint64_t kept_bytes;  /* The trace's calls hold this many bytes. */
	bool failed;
	struct diag failure;
};

void annotator_take(void *annotator, const struct annotation *annotation);
/* Call this once the program has ended. */
void annotator_finish(struct annotator *annotator);

#endif
