/* Chooses which of the constant bytes to record, and whether each inference writes them. */
#ifndef CAPTURE_LOWER_WRITES_H
#define CAPTURE_LOWER_WRITES_H

#include "capture/lower/facts.h"
#include "capture/lower/unknown.h"

/*
 * Gives BYTE_WRITE or BYTE_HOIST to the bytes that are to be recorded. Returns true if a loop is
 * seen to come back to the buffer. Bytes that the loop resets only at times go to `unknowns`.
 */
bool choose_writes(const struct visit *visit, struct byte_facts *known, unknown_array *unknowns);

#endif
