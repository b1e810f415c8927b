/* Every rule that grverify can report. grverify(1) has an entry for each. */
#ifndef VERIFY_RULES_H
#define VERIFY_RULES_H

#include "recording/rules.h"

/* These are grverify's own rules. Each is listed once, as X(variable, name, kind, summary). */
/* clang-format off */
#define VERIFY_RULES(X) \
	X(rule_file_kind, "file-kind", RULE_OF_POLICY, "The policy takes containers only") \
	X(rule_file_size, "file-size", RULE_OF_POLICY, \
	  "The file is larger than the policy allows") \
	X(rule_job_count, "job-count", RULE_OF_POLICY, \
	  "An entry runs more job chains than the policy allows") \
	X(rule_bytes_moved, "bytes-moved", RULE_OF_POLICY, \
	  "An entry moves more bytes than the policy allows") \
	X(rule_register_denied, "register-denied", RULE_OF_POLICY, \
	  "The policy denies a register that the file names") \
	X(rule_chain_endless, "chain-endless", RULE_OF_LINT, "A job chain never ends") \
	X(rule_job_invalid, "job-invalid", RULE_OF_LINT, "A job's descriptor does not decode") \
	X(rule_pointer_unmapped, "pointer-unmapped", RULE_OF_LINT, \
	  "A job points outside mapped memory") \
	X(rule_shader_not_executable, "shader-not-executable", RULE_OF_LINT, \
	  "A shader lies in pages that cannot be executed") \
	X(rule_shader_invalid, "shader-invalid", RULE_OF_LINT, "A shader does not decode") \
	X(rule_job_too_long, "job-too-long", RULE_OF_LINT, \
	  "A submission may take so long that the kernel's driver ends it") \
	X(rule_unchecked, "unchecked", RULE_OF_LINT, "The lint rules could not look at some job")
/* clang-format on */

#define DECLARE_RULE(variable, name, kind, summary) extern const struct diag_rule variable;
VERIFY_RULES(DECLARE_RULE)

extern const char *const rule_kind_names[];

/* These cover every rule that grverify reports, and give NULL for no rule. Names ignore case. */
const struct diag_rule *rule_at(size_t index);
const struct diag_rule *rule_named(const char *name);
/* The rule must be one of those. */
size_t rule_index(const struct diag_rule *rule);

enum {
	MOST_RULES = 64
};

#endif
