/* What the family-blind tools call to look inside Mali jobs. */
#include "gpu/mali/job.h"

const char *mali_exception_name(uint32_t status)
{
	static const struct {
		uint32_t code;
		const char *name;
	} exceptions[] = { MALI_EXCEPTION_NAMES };
	uint32_t code = GPU_BITS(status, MALI_AS_FAULTSTATUS_EXCEPTION);

	if (code >= MALI_EXCEPTION_TRANSLATION_FAULT_0)
		code -= code % MALI_TABLE_LEVELS;
	for (size_t i = 0; i < COUNT_OF(exceptions); i++)
		if (exceptions[i].code == code)
			return exceptions[i].name;
	return "an unlisted exception";
}

const struct gpu_decoder mali_decoder = {
	.read_chain = mali_read_chain,
	.link_job = mali_link_job,
	.next_job_offset = MALI_JOB_NEXT_OFFSET,
	.longest_chain = MALI_LONGEST_CHAIN,
	.exception_name = mali_exception_name,
};
