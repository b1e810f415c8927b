/* Turns the bytes that are to be written into uploads and fills. */
#ifndef CAPTURE_LOWER_UPLOADS_H
#define CAPTURE_LOWER_UPLOADS_H

#include "capture/lower/facts.h"

/* Adds to `entry` the actions, with their relocations, for the bytes that have this fact. */
void add_uploads(const struct visit *visit, struct byte_facts *known, enum byte_fact fact,
		 struct entry *entry, struct relocatability *relocatability);

#endif
