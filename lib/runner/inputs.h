/* What -i and --input-dir supply. Each file is used, or the call is refused. */
#ifndef RUNNER_INPUTS_H
#define RUNNER_INPUTS_H

#include "runner/request.h"

/* `chosen` has a flag for each entry, and `values` an empty array for each port. */
bool inputs_load(const struct run_request *request, const struct recording *recording,
		 const bool *chosen, byte_array *values, struct diag *diag);

#endif
