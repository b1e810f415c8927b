/* The rules that look inside jobs, through the GPU's decoder. libgr has none of them. */
#ifndef VERIFY_LINT_H
#define VERIFY_LINT_H

#include "verify/policy.h"

/* The recording must be a container that libgr's verifier has passed. */
void lint_check(const struct policy *policy, const struct recording *recording,
		struct verdict *verdict);

#endif
