/* Domains for the ports that feed addresses, such as token ids. docs/internals/footprints.md has
 * the method.
 */
#ifndef ANALYSIS_INDEX_DOMAIN_H
#define ANALYSIS_INDEX_DOMAIN_H

#include "analysis/footprint.h"

/*
 * Narrows the domain of each port that steers addresses to the widest interval around its sample in
 * which every access stays in the buffer that it used on the sample. `samples` has, by port, a
 * valid value of each input in the caller's layout; the others are empty. `footprints` are this
 * recording's, from footprints_find(). If none has `is_steered`, this returns at once. It fails if
 * the sample itself cannot be replayed.
 */
bool index_domains_find(struct recording *recording, const footprint_array *footprints,
			const byte_array *samples, struct diag *diag);

#endif
