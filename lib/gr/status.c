/* Failures: their details and their names. */
#include "gr/internal.h"

void gr_clear_fault(struct gr *gr)
{
	gr_zero(&gr->fault, sizeof(gr->fault));
	gr->fault.entry = gr->fault.action = gr->fault.port = gr->fault.reg = GR_NONE;
}

enum gr_status gr_fail_value(struct gr *gr, enum gr_status status, uint64_t expected,
			     uint64_t actual)
{
	gr->fault.expected = expected;
	gr->fault.actual = actual;
	return status;
}

const char *gr_status_name(enum gr_status status)
{
	/* Packed, since a table of pointers would need relocating. An empty name ends a list. */
	static const char rules[] =
		"ok\0not-container\0truncated\0version\0checksum\0malformed\0"
		"gpu-unknown\0gpu-mismatch\0map-range\0map-overlap\0map-write-execute\0"
		"memory-cap\0register-illegal\0value-illegal\0page-table-illegal\0"
		"order\0data-unmapped\0port-unmapped\0job-unmapped\0wait-unbounded\0"
		"time-cap\0signature\0fixed-address\0";
	static const char others[] =
		"argument\0no-memory\0unbound\0needs-init\0diverged\0timeout\0"
		"job-fault\0mmu-fault\0preempted\0checkpoint\0"
		"input-domain\0output-domain\0needs-entry\0unwritten\0bound-late\0no-result\0";
	const char *name = status < GR_E_ARGUMENT ? rules : others;
	unsigned skip = status < GR_E_ARGUMENT ? status : status - GR_E_ARGUMENT;

	for (; skip && *name; skip--)
		while (*name++)
			;
	return *name ? name : "unknown";
}
