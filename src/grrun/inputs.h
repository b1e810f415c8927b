/* What -i and --input-dir supply. Each file is used, or the call is refused. */
#ifndef GRRUN_INPUTS_H
#define GRRUN_INPUTS_H

#include "src/grrun/options.h"

/* `chosen` has a flag for each entry, and `values` an empty array for each port. */
bool inputs_load(const struct options *options, const struct recording *recording,
		 const bool *chosen, byte_array *values, struct diag *diag);

#endif
