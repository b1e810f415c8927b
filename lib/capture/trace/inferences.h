/* Where the inferences of an annotated loop begin and end. The first that counts is recorded. */
#ifndef CAPTURE_TRACE_INFERENCES_H
#define CAPTURE_TRACE_INFERENCES_H

#include "capture/trace/capture.h"

struct inferences {
	size_t marked_job;   /* the first of the recorded one, by the marks */
	size_t end_job;      /* of the recorded one; that of the run, unless there is such a loop */
	ARRAY(size_t) later; /* the first job of each that follows it */
};

/* By the marks of the user's run. The caller frees `later`. */
struct inferences inferences_find(const struct capture *capture);
/* The end of the later inference with this index. */
size_t inferences_end(const struct inferences *inferences, const struct trace *user, size_t index);
/* How many later inferences have begun by the time of a call that follows so many jobs. */
size_t inferences_begun(const struct inferences *inferences, size_t jobs_before, bool is_input);

#endif
