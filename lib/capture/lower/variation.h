/*
 * Accounts for each byte that the CPU writes and that varies: it is a port's, a copy, or unknown.
 */
#ifndef CAPTURE_LOWER_VARIATION_H
#define CAPTURE_LOWER_VARIATION_H

#include "capture/lower/copies.h"
#include "capture/lower/unknown.h"

bool port_arrives(const struct placement *placement, const struct visit *visit);
/* Copies in the ports that arrive at this visit, and marks their bytes as covered. */
bool copy_ports_in(const struct visit *visit, struct byte_facts *known, struct action_draft *draft,
		   struct refusal *refusal);
/* Covers the CPU's other varying bytes with copies, or failing that lists them as unknown. */
void explain_variation(const struct visit *visit, struct byte_facts *known,
		       const struct copier *copier, unknown_array *unknowns);
/* Tells whether some bytes still vary, which must then be the results of jobs. */
bool holds_results(const struct byte_facts *known);

#endif
