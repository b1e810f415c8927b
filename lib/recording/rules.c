#include "recording/rules.h"

#include "base/alloc.h"

const struct diag_rule rule_unreadable = { "unreadable", RULE_OF_TOOLS,
					   "The file cannot be opened or parsed" };
const struct diag_rule rule_too_large = { "too-large", RULE_OF_TOOLS,
					  "The file is past a limit of the tools" };

#define DEVICE_RULE(status, number, name, summary) { status, { name, RULE_OF_DEVICE, summary } },
#define REPLAY_RULE(status, number, name, summary) { status, { name, RULE_OF_REPLAY, summary } },

static const struct status_rule {
	enum gr_status status;
	struct diag_rule rule;
} device_rules[] = { GR_RULE_STATUSES(DEVICE_RULE) },
  replay_rules[] = { GR_CALL_STATUSES(REPLAY_RULE) };

const struct diag_rule *status_rule(enum gr_status status)
{
	static const struct diag_rule unknown = { "unknown", RULE_OF_REPLAY,
						  "The status is not known to this release" };

	for (size_t i = 0; i < COUNT_OF(device_rules); i++)
		if (device_rules[i].status == status)
			return &device_rules[i].rule;
	for (size_t i = 0; i < COUNT_OF(replay_rules); i++)
		if (replay_rules[i].status == status)
			return &replay_rules[i].rule;
	return &unknown;
}

size_t device_rule_count(void)
{
	return COUNT_OF(device_rules);
}

const struct diag_rule *device_rule_at(size_t index)
{
	return &device_rules[index].rule;
}
