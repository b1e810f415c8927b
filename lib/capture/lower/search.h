/* Looks for whole tensors in the history of GPU memory. */
#ifndef CAPTURE_LOWER_SEARCH_H
#define CAPTURE_LOWER_SEARCH_H

#include "capture/lower/forms.h"
#include "capture/lower/refusal.h"

/* A match is a whole tensor in a buffer, as a job found it or left it. */
struct match {
	uint32_t buffer;
	size_t job;
	struct port port; /* Only the address, the stored type and the loops are set. */
};

typedef ARRAY(struct match) match_array;

/* These are the values that were looked for, and their matches in the order of jobs. */
struct finding {
	struct forms forms;
	match_array matches;
};

/*
 * Each fails if there are too many places to try. The caller frees the finding even then.
 * The first finds where the CPU put the tensor. The second finds where the GPU put it, and gives
 * each match the last job from `first_job` up to `end_job` after which the tensor was there.
 */
bool search_input(const struct runs *runs, const struct tensor *tensor, size_t size,
		  struct finding *finding, struct refusal *refusal);
bool search_output(const struct runs *runs, const struct tensor *tensor, size_t size,
		   size_t first_job, size_t end_job, struct finding *finding,
		   struct refusal *refusal);
void finding_free(struct finding *finding);

bool same_layout(const struct port *a, const struct port *b);

#endif
