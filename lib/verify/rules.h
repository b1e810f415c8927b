/* Every rule that grverify can report. grverify(1) has an entry for each. */
#ifndef VERIFY_RULES_H
#define VERIFY_RULES_H

#include <stddef.h>

enum rule_kind {
	RULE_OF_TOOLS,  /* the file could not be taken in */
	RULE_OF_DEVICE, /* libgr's own; a device would refuse the file */
	RULE_OF_POLICY,
	RULE_OF_LINT /* only these can be turned off, or into warnings */
};

struct rule {
	const char *name;
	enum rule_kind kind;
	const char *summary;
};

extern const char *const rule_kind_names[];

/* Each gives NULL if there is none. Names ignore letter case. */
const struct rule *rule_at(size_t index);
const struct rule *rule_named(const char *name);
size_t rule_index(const struct rule *rule);

enum {
	MOST_RULES = 64
};

#endif
