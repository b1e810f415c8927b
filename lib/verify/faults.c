#include "verify/faults.h"

#include "analysis/footprint.h"
#include "base/limits.h"
#include "recording/describe.h"
#include "recording/operands.h"

/* A job that meets unmapped memory in the replay keeps its bound, so an exact one is mapped. */
static bool cannot_fault(const struct footprint *footprint)
{
	return footprint->reads.is_exact && footprint->writes.is_exact;
}

void faults_check(const struct recording *recording, struct verdict *verdict)
{
	static const struct footprint_options options = { .progress = "replaying job",
							  .most_work =
								  LIMIT_OBSERVED_STEPS_ON_REQUEST };
	footprint_array footprints;
	struct diag reported; /* by the lint rules; then no footprint is exact */
	size_t number = 0;

	footprints_find(recording, &options, &footprints, &reported);
	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			if (!action_is_job(action))
				continue;
			if (cannot_fault(&footprints.items[number]))
				verdict->safe_jobs++;
			else
				ARRAY_PUSH(verdict->bounded_jobs,
					   (struct bounded_job){
						   number,
						   xstrdup(job_name(number, action->label).text) });
			number++;
		}
	}
	footprints_free(&footprints);
}
