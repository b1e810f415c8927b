/* Traces bytes that the CPU moved, unchanged, back to where they came from. */
#ifndef CAPTURE_LOWER_PIECES_H
#define CAPTURE_LOWER_PIECES_H

#include "capture/lower/action_draft.h"

/* An end of a piece is bytes that each run has: a tensor's form or, with no form, a buffer at a
 * moment. */
struct piece_end {
	const struct form *form;
	uint32_t buffer;
	moment when;
	uint64_t offset;
};

/* A piece is a copy in every run. */
struct piece {
	const struct runs *runs;
	struct piece_end from, to;
	uint64_t size;
	const uint8_t *facts; /* These are the target's. A piece ends at a byte that is covered. */
};

uint64_t piece_end_size(const struct runs *runs, const struct piece_end *end);
uint64_t piece_end_address(const struct runs *runs, const struct piece_end *end);

/* Each takes a piece of up to four bytes, sets its source, and grows it as far as it matches. */
bool piece_find_in_form(struct piece *piece, const struct form *form);
bool piece_find_in_history(struct piece *piece, moment latest);

/* Adds an action that copies the piece out of its buffer while it is there. */
void piece_save(const struct piece *piece, uint64_t to, struct action_draft *draft);

#endif
