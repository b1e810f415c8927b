/* What a file must satisfy beyond libgr's fixed rules. gr-policy(5) describes it. */
#ifndef VERIFY_POLICY_H
#define VERIFY_POLICY_H

#include "base/text.h"
#include "verify/verdict.h"

/* A zeroed one asks for nothing. */
struct policy {
	ARRAY(const struct gpu_sku *) gpus; /* a file must fit one of them, if there are any */
	text_array key_paths;               /* likewise */
	struct gr_options caps;
	uint64_t max_file_size, max_jobs, max_bytes_moved; /* 0 for no limit */
	bool containers_only, relocatable_only, strict;
	text_array denied_registers;
	struct {
		bool given;
		enum level level;
	} settings[MOST_RULES];
};

/* Free the policy even if this fails. */
bool policy_read(const char *path, struct policy *policy, struct diag *diag);
void policy_free(struct policy *policy);

/* For a lint rule's finding, which would otherwise be of the level `usual`. */
enum level policy_level(const struct policy *policy, const struct diag_rule *rule,
			enum level usual);

/* policy_rules.c: the rules about entries and actions, for a recording that verifies. */
void policy_check(const struct policy *policy, const struct recording *recording,
		  struct verdict *verdict);

#endif
