/* Every rule that grverify can report. grverify(1) has an entry for each. */
#ifndef VERIFY_RULES_H
#define VERIFY_RULES_H

#include "recording/rules.h"

extern const char *const rule_kind_names[];

/* Each gives NULL if there is none. Names ignore letter case. */
const struct diag_rule *rule_at(size_t index);
const struct diag_rule *rule_named(const char *name);
size_t rule_index(const struct diag_rule *rule);

enum {
	MOST_RULES = 64
};

#endif
