/*
 * Finds the pointers in recorded bytes, by comparing two runs on the same input at different
 * addresses. A word is a pointer if it differs by just as much as the buffer that it points into.
 */
#ifndef CAPTURE_LOWER_RELOCATIONS_H
#define CAPTURE_LOWER_RELOCATIONS_H

#include "capture/lower/facts.h"

typedef ARRAY(struct relocation) relocation_array;

/*
 * Adds the pointers among the bytes that have this fact, and gives the fact to the whole of each.
 * A difference that no pointer explains ends the relocatability.
 */
void find_relocations(const struct visit *visit, struct byte_facts *known, enum byte_fact fact,
		      relocation_array *relocations, struct relocatability *relocatability);

#endif
