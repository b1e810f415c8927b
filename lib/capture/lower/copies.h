/* Explains bytes that vary as copies of a staged input, or of what GPU memory held earlier. */
#ifndef CAPTURE_LOWER_COPIES_H
#define CAPTURE_LOWER_COPIES_H

#include "capture/lower/action_draft.h"
#include "capture/lower/facts.h"

/* This is what the copies so far have taken from one staged input. */
struct staged_use {
	uint64_t bytes;
	size_t first_job;
	size_t entries; /* This many entries had begun when the input was last copied in. */
};

struct copier {
	struct action_draft *draft;
	struct staged_use *uses; /* There is one for each tensor. */
};

/* Adds a copy that covers the byte at this offset. Returns false if it is no plain copy. */
bool explain_as_copy(const struct visit *visit, struct byte_facts *known, uint64_t offset,
		     const struct copier *copier);

#endif
