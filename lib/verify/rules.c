#include "verify/rules.h"

#include <strings.h>

#include "base/alloc.h"

const char *const rule_kind_names[] = { [RULE_OF_TOOLS] = "file",
					[RULE_OF_DEVICE] = "device",
					[RULE_OF_POLICY] = "policy",
					[RULE_OF_LINT] = "lint" };

#define DEFINE_RULE(variable, name, kind, summary)                                                 \
	const struct diag_rule variable = { name, kind, summary };
#define RULE_ADDRESS(variable, name, kind, summary) &(variable),
#define RULE_NAME(status, number, name, summary) name,

VERIFY_RULES(DEFINE_RULE)

static const struct diag_rule *const file_rules[] = { &rule_unreadable, &rule_too_large };
static const struct diag_rule *const own_rules[] = { VERIFY_RULES(RULE_ADDRESS) };

_Static_assert(COUNT_OF(file_rules) + COUNT_OF(((const char *[]){ GR_RULE_STATUSES(RULE_NAME) })) +
			       COUNT_OF(own_rules) <=
		       MOST_RULES,
	       "a policy has a setting for each rule");

const struct diag_rule *rule_at(size_t index)
{
	if (index < COUNT_OF(file_rules))
		return file_rules[index];
	index -= COUNT_OF(file_rules);
	if (index < device_rule_count())
		return device_rule_at(index);
	index -= device_rule_count();
	return index < COUNT_OF(own_rules) ? own_rules[index] : NULL;
}

const struct diag_rule *rule_named(const char *name)
{
	for (size_t i = 0; rule_at(i); i++)
		if (!strcasecmp(rule_at(i)->name, name))
			return rule_at(i);
	return NULL;
}

size_t rule_index(const struct diag_rule *rule)
{
	size_t index = 0;

	while (rule_at(index) && rule_at(index) != rule)
		index++;
	return index;
}
