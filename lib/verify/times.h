/* The rule on how long a submission takes, by the times that were recorded. */
#ifndef VERIFY_TIMES_H
#define VERIFY_TIMES_H

#include "verify/policy.h"

/* The target is the slowest of the policy's GPUs that fit, or else the one that was recorded. */
void times_check(const struct policy *policy, const struct recording *recording,
		 struct verdict *verdict);

#endif
