#include "gpu/shader/mali/chain.h"

#include <inttypes.h>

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

/* Mesa 26 leaves an indirect dispatch with no type, for the job that it depends on to write. */
static uint64_t kind_of(const struct mali_descriptor *job, bool follows_another)
{
	uint64_t kind = gpu_field_get(job->bytes, MALI_JOB_TYPE);

	return !kind && follows_another && gpu_field_get(job->bytes, MALI_JOB_DEPENDENCY_1)
		       ? MALI_JOB_KIND_COMPUTE
		       : kind;
}

static bool read_job(struct mali_walk *walk, const struct mali_job_format *format, uint64_t place,
		     struct mali_descriptor *job)
{
	const struct {
		const char *name;
		size_t size;
	} kinds[] = {
		[MALI_JOB_KIND_NULL] = { "null", MALI_JOB_SIZE },
		[MALI_JOB_KIND_WRITE_VALUE] = { "write-value", MALI_WRITE_VALUE_JOB_SIZE },
		[MALI_JOB_KIND_CACHE_FLUSH] = { "cache-flush", MALI_CACHE_FLUSH_JOB_SIZE },
		[MALI_JOB_KIND_COMPUTE] = { "compute", format->size },
	};
	struct gpu_job *summary = &walk->chain->jobs.items[walk->chain->jobs.count - 1];

	if (summary->address % MALI_JOB_ALIGNMENT)
		return diag_fail(walk->diag, "its address is not a multiple of %d",
				 MALI_JOB_ALIGNMENT);
	if (!mali_fetch(walk, "header", summary->address, MALI_JOB_SIZE, job))
		return false;
	uint64_t kind = kind_of(job, walk->chain->jobs.count > 1);

	if ((format->states_pointer_size && !gpu_field_get(job->bytes, MALI_JOB_IS_64_BIT)) ||
	    !kind || kind > MALI_JOB_KIND_MALLOC_VERTEX)
		return diag_fail(walk->diag, "these bytes are not a job header");
	if (kind >= COUNT_OF(kinds))
		return diag_fail(walk->diag,
				 "type %" PRIu64 " is a graphics job, not a compute job", kind);
	summary->type = kinds[kind].name;
	summary->waits_for_earlier = gpu_field_get(job->bytes, MALI_JOB_BARRIER);
	mali_list_pointer(walk, (struct gpu_pointer){ .name = "job",
						      .kind = GPU_TARGET_JOB,
						      .place = place,
						      .target = summary->address,
						      .size = kinds[kind].size });
	if (!mali_fetch(walk, "descriptor", summary->address, kinds[kind].size, job))
		return false;
	if (kind == MALI_JOB_KIND_WRITE_VALUE &&
	    mali_follow(walk, job, MALI_WRITE_VALUE_JOB_ADDRESS, "value", GPU_TARGET_DATA, 0))
		mali_last_pointer(walk)->is_stored_to = true;
	return kind != MALI_JOB_KIND_COMPUTE || format->read(walk, job);
}

bool mali_read_chain(struct mali_walk *walk, const struct mali_job_format *format, uint64_t head)
{
	struct gpu_chain *chain = walk->chain;
	struct diag *diag = walk->diag;
	struct mali_descriptor job;
	uint64_t address = head, place = 0;

	*chain = (struct gpu_chain){ 0 };
	do {
		size_t count = chain->jobs.count;

		/* Comparing with the job half-way back finds any loop within two rounds. */
		chain->endless = count == MALI_LONGEST_CHAIN ||
				 (count && chain->jobs.items[count / 2].address == address);
		if (chain->endless)
			return diag_fail(diag, "job at 0x%" PRIx64 ": the chain never ends",
					 address);
		ARRAY_PUSH(chain->jobs,
			   (struct gpu_job){ .address = address,
					     .status_size = MALI_JOB_WRITE_BACK_SIZE });
		if (!read_job(walk, format, place, &job))
			return diag_wrap(diag, "job at 0x%" PRIx64 ": ", address);
		place = address + MALI_JOB_NEXT_OFFSET;
		address = gpu_field_get(job.bytes, MALI_JOB_NEXT);
	} while (address);
	return true;
}

void mali_link_job(uint8_t *job, size_t index, uint64_t next)
{
	gpu_field_set(job, MALI_JOB_BARRIER, 1);
	gpu_field_set(job, MALI_JOB_INDEX, index + 1);
	gpu_field_set(job, MALI_JOB_DEPENDENCY_1, index);
	gpu_field_set(job, MALI_JOB_DEPENDENCY_2, 0);
	gpu_field_set(job, MALI_JOB_NEXT, next);
}
