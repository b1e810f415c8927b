#include "analysis/footprint.h"

#include "analysis/observe.h"

bool footprints_find(const struct recording *recording, const struct footprint_options *options,
		     footprint_array *footprints, struct diag *diag)
{
	if (!footprints_bound(recording, footprints, diag))
		return false;
	footprints_observe(recording, options, footprints);
	return true;
}

void footprints_free(footprint_array *footprints)
{
	ARRAY_FOR_EACH(footprint, *footprints) {
		ranges_free(touched_at_most(&footprint->reads));
		ranges_free(touched_at_most(&footprint->writes));
		ranges_free(&footprint->control);
		ranges_free(&footprint->status);
		ranges_free(&footprint->dependent);
	}
	ARRAY_FREE(*footprints);
}
