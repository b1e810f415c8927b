#include "recording/rules.h"

#include "base/alloc.h"

const struct diag_rule rule_unreadable = { "unreadable", RULE_OF_TOOLS,
					   "The file cannot be opened or parsed" };
const struct diag_rule rule_too_large = { "too-large", RULE_OF_TOOLS,
					  "The file is past a limit of the tools" };

#define GR_STATUS(status, name, summary)                                                           \
	{ status, { name, (status) < GR_E_ARGUMENT ? RULE_OF_DEVICE : RULE_OF_REPLAY, summary } },

static const struct {
	enum gr_status status;
	struct diag_rule rule;
} status_rules[] = {
	/* clang-format off */
	GR_STATUS(GR_E_NOT_CONTAINER, "not-container", "The file is not a GPUReplay file")
	GR_STATUS(GR_E_TRUNCATED, "truncated", "The file ends too early")
	GR_STATUS(GR_E_VERSION, "version", "The file needs a later release")
	GR_STATUS(GR_E_CHECKSUM, "checksum", "Some byte has changed")
	GR_STATUS(GR_E_SIGNATURE, "signature", "No trusted key has signed the file")
	GR_STATUS(GR_E_MALFORMED, "malformed", "A record or action cannot be decoded")
	GR_STATUS(GR_E_GPU_UNKNOWN, "gpu-unknown", "The file's GPU is not known")
	GR_STATUS(GR_E_GPU_MISMATCH, "gpu-mismatch", "The file was made for another GPU")
	GR_STATUS(GR_E_MAP_RANGE, "map-range",
		  "A mapping is not whole pages within the GPU's addresses")
	GR_STATUS(GR_E_MAP_OVERLAP, "map-overlap", "Mappings overlap or are out of order")
	GR_STATUS(GR_E_MAP_WRITE_EXECUTE, "map-write-execute",
		  "A page is both writable and executable")
	GR_STATUS(GR_E_MEMORY_CAP, "memory-cap", "The file needs more memory than the cap")
	GR_STATUS(GR_E_REGISTER_ILLEGAL, "register-illegal",
		  "A register is not for recordings to use")
	GR_STATUS(GR_E_VALUE_ILLEGAL, "value-illegal", "A value is not legal for its register")
	GR_STATUS(GR_E_PAGE_TABLE_ILLEGAL, "page-table-illegal",
		  "The GPU lacks this kind of page table")
	GR_STATUS(GR_E_ORDER, "order", "An action comes out of turn")
	GR_STATUS(GR_E_DATA_UNMAPPED, "data-unmapped",
		  "An upload, fill or copy leaves mapped memory")
	GR_STATUS(GR_E_PORT_UNMAPPED, "port-unmapped", "A port leaves mapped memory")
	GR_STATUS(GR_E_JOB_UNMAPPED, "job-unmapped", "The head of a job chain is not mapped")
	GR_STATUS(GR_E_WAIT_UNBOUNDED, "wait-unbounded", "A timeout or delay is out of bounds")
	GR_STATUS(GR_E_TIME_CAP, "time-cap", "An entry may take longer than the cap")
	GR_STATUS(GR_E_FIXED_ADDRESS, "fixed-address",
		  "The file cannot be moved to other GPU addresses")
	GR_STATUS(GR_E_ARGUMENT, "argument", "A call has a bad argument, or comes out of turn")
	GR_STATUS(GR_E_NO_MEMORY, "no-memory", "The platform has no memory left")
	GR_STATUS(GR_E_UNBOUND, "unbound", "An input was not supplied")
	GR_STATUS(GR_E_NEEDS_INIT, "needs-init", "The entry init has not run")
	GR_STATUS(GR_E_DIVERGED, "diverged", "A register did not read as recorded")
	GR_STATUS(GR_E_TIMEOUT, "timeout", "The GPU did not answer in time")
	GR_STATUS(GR_E_JOB_FAULT, "job-fault", "A job failed")
	GR_STATUS(GR_E_MMU_FAULT, "mmu-fault", "The GPU could not access an address")
	GR_STATUS(GR_E_PREEMPTED, "preempted", "The GPU has been handed over")
	GR_STATUS(GR_E_CHECKPOINT, "checkpoint", "A checkpoint is damaged, or does not fit")
	GR_STATUS(GR_E_INPUT_DOMAIN, "input-domain", "An input lies outside its domain")
	GR_STATUS(GR_E_OUTPUT_DOMAIN, "output-domain", "An output lies outside its domain")
	GR_STATUS(GR_E_NEEDS_ENTRY, "needs-entry", "Another entry's results are missing")
	GR_STATUS(GR_E_UNWRITTEN, "unwritten", "No job wrote a result")
	GR_STATUS(GR_E_BOUND_LATE, "bound-late", "Weights were supplied after init")
	GR_STATUS(GR_E_NO_RESULT, "no-result", "No replay has given the output")
	/* clang-format on */
};

const struct diag_rule *status_rule(enum gr_status status)
{
	static const struct diag_rule unknown = { "unknown", RULE_OF_REPLAY,
						  "The status is not known" };

	for (size_t i = 0; i < COUNT_OF(status_rules); i++)
		if (status_rules[i].status == status)
			return &status_rules[i].rule;
	return &unknown;
}

const struct diag_rule *status_rule_at(size_t index)
{
	return index < COUNT_OF(status_rules) ? &status_rules[index].rule : NULL;
}
