#include "verify/rules.h"

#include <strings.h>

#include "base/alloc.h"

const char *const rule_kind_names[] = { "file", "device", "policy", "lint" };

static const struct diag_rule rules[] = {
	{ "unreadable", RULE_OF_TOOLS, "The file cannot be opened or parsed" },
	{ "too-large", RULE_OF_TOOLS, "The file is past a limit of the tools" },

	{ "not-container", RULE_OF_DEVICE, "The file is not a GPUReplay file" },
	{ "truncated", RULE_OF_DEVICE, "The file ends too early" },
	{ "version", RULE_OF_DEVICE, "The file needs a later release" },
	{ "checksum", RULE_OF_DEVICE, "Some byte has changed" },
	{ "signature", RULE_OF_DEVICE, "No trusted key has signed the file" },
	{ "malformed", RULE_OF_DEVICE, "A record or action cannot be decoded" },
	{ "gpu-unknown", RULE_OF_DEVICE, "The file's GPU is not known" },
	{ "gpu-mismatch", RULE_OF_DEVICE, "The file was made for another GPU" },
	{ "map-range", RULE_OF_DEVICE, "A mapping is not whole pages within the GPU's addresses" },
	{ "map-overlap", RULE_OF_DEVICE, "Mappings overlap or are out of order" },
	{ "map-write-execute", RULE_OF_DEVICE, "A page is both writable and executable" },
	{ "memory-cap", RULE_OF_DEVICE, "The file needs more memory than the cap" },
	{ "register-illegal", RULE_OF_DEVICE, "A register is not for recordings to use" },
	{ "value-illegal", RULE_OF_DEVICE, "A value is not legal for its register" },
	{ "page-table-illegal", RULE_OF_DEVICE, "The GPU lacks this kind of page table" },
	{ "order", RULE_OF_DEVICE, "An action comes out of turn" },
	{ "data-unmapped", RULE_OF_DEVICE, "An upload, fill or copy leaves mapped memory" },
	{ "port-unmapped", RULE_OF_DEVICE, "A port leaves mapped memory" },
	{ "job-unmapped", RULE_OF_DEVICE, "The head of a job chain is not mapped" },
	{ "wait-unbounded", RULE_OF_DEVICE, "A timeout or delay is out of bounds" },
	{ "time-cap", RULE_OF_DEVICE, "An entry may take longer than the cap" },
	{ "fixed-address", RULE_OF_DEVICE, "The file cannot be moved to other GPU addresses" },

	{ "file-kind", RULE_OF_POLICY, "The policy takes containers only" },
	{ "file-size", RULE_OF_POLICY, "The file is larger than the policy allows" },
	{ "job-count", RULE_OF_POLICY, "An entry runs more job chains than the policy allows" },
	{ "bytes-moved", RULE_OF_POLICY, "An entry moves more bytes than the policy allows" },
	{ "register-denied", RULE_OF_POLICY, "The policy denies a register that the file names" },

	{ "chain-endless", RULE_OF_LINT, "A job chain never ends" },
	{ "job-invalid", RULE_OF_LINT, "A job's descriptor does not decode" },
	{ "pointer-unmapped", RULE_OF_LINT, "A job points outside mapped memory" },
	{ "shader-not-executable", RULE_OF_LINT, "A shader lies in pages that cannot be executed" },
	{ "shader-invalid", RULE_OF_LINT, "A shader does not decode" },
	{ "unchecked", RULE_OF_LINT, "The lint rules could not look at some job" },
};

_Static_assert(COUNT_OF(rules) <= MOST_RULES, "a policy has a setting for each rule");

const struct diag_rule *rule_at(size_t index)
{
	return index < COUNT_OF(rules) ? &rules[index] : NULL;
}

const struct diag_rule *rule_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(rules); i++)
		if (!strcasecmp(rules[i].name, name))
			return &rules[i];
	return NULL;
}

size_t rule_index(const struct diag_rule *rule)
{
	return (size_t)(rule - rules);
}
