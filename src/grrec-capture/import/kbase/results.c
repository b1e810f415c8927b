/* The dump was taken after the run, so wherever a job writes it holds that run's results. */
#include <inttypes.h>

#include "analysis/prune.h"
#include "recording/edit.h"
#include "src/grrec-capture/import/common.h"
#include "src/grrec-capture/import/kbase/files.h"

/* What was there before the run is lost, so it starts as zeros, like memory that was not dumped. */
static void erase_results(struct recording *recording, footprint_array *footprints,
			  struct ranges *overwritten)
{
	struct ranges results = { 0 };

	ARRAY_FOR_EACH(footprint, *footprints)
		if (footprint->writes.is_exact)
			ranges_add_common(&results, &footprint->dependent, overwritten);
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			upload_erase(action, &results);
	ranges_free(&results);
}

/* Where a job only may write, its results cannot be told from constants. */
static bool check_nothing_left(const char *folder, const struct recording *recording,
			       footprint_array *footprints, struct ranges *overwritten,
			       struct diag *diag)
{
	struct ranges uncertain = { 0 };

	ARRAY_FOR_EACH(footprint, *footprints)
		ranges_add_common(&uncertain, &footprint->dependent, overwritten);
	uint64_t address = import_find_held(recording, &uncertain);

	ranges_free(&uncertain);
	return !address ||
	       diag_fail(diag,
			 "%s: it depends on the input whether a job writes to 0x%" PRIx64
			 ", so the dump may have the traced run's results there in place of what "
			 "the run started with; record the program live",
			 folder, address);
}

bool kbase_forget_results(const char *folder, struct recording *recording, struct diag *diag)
{
	static const struct footprint_options options = { .progress = "replaying job" };
	footprint_array footprints;
	bool ok = footprints_bound(recording, &footprints, diag) || diag_wrap(diag, "%s: ", folder);
	struct ranges data = footprints_written_data(&footprints),
		      overwritten = import_unwanted(recording, &data);

	if (ok)
		recording_drop_unread(recording, &footprints);
	/* The recorder leaves tensors out of its dump, so the replay is seldom needed. */
	if (ok && import_find_held(recording, &overwritten)) {
		footprints_observe(recording, &options, &footprints);
		recording_drop_unread(recording, &footprints);
		erase_results(recording, &footprints, &overwritten);
		ok = check_nothing_left(folder, recording, &footprints, &overwritten, diag);
	}
	ranges_free(&overwritten);
	ranges_free(&data);
	footprints_free(&footprints);
	return ok;
}
