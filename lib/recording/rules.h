/* The rules that a file or its replay can break. verify/rules.h adds those of policies and lint. */
#ifndef RECORDING_RULES_H
#define RECORDING_RULES_H

#include "base/diag.h"
#include "gr.h"

extern const struct diag_rule rule_unreadable, rule_too_large;

/* Every failure of libgr is a rule. A status of a later release gives the rule `unknown`. */
const struct diag_rule *status_rule(enum gr_status status);
/* These list the rules of libgr's verifier, in the order of GR_RULE_STATUSES. */
size_t device_rule_count(void);
const struct diag_rule *device_rule_at(size_t index);

#endif
