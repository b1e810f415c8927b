/* Each job has a dump of its own, which also holds what the jobs before it computed. */
#include <inttypes.h>

#include "analysis/byteset.h"
#include "analysis/flow.h"
#include "analysis/prune.h"
#include "recording/operands.h"
#include "src/grrec-capture/import/common.h"
#include "src/grrec-capture/import/ftrace/files.h"

struct tracker {
	struct byteset computed; /* from a port, by the job that wrote them last */
	struct byteset traced;   /* the same, but a dump has since put the traced values there */
};

static void track(struct tracker *tracker, const struct action *action,
		  const struct effects *effects, const struct footprint *job)
{
	if (action->opcode == GR_OP_UPLOAD || action->opcode == GR_OP_FILL) {
		ARRAY_FOR_EACH(range, effects->writes.list)
			RANGES_FOR_EACH(part, byteset_first_inside, &tracker->computed,
					range->start, range->end)
				byteset_add(&tracker->traced, part);
	} else {
		byteset_remove_all(&tracker->traced, &effects->replaces);
	}
	byteset_remove_all(&tracker->computed, &effects->replaces);
	if (action_is_job(action))
		byteset_add_all(&tracker->computed, &job->dependent);
}

/* The CPU may have changed those bytes between the jobs, so the dump can't just be left out. */
static bool check_dumps(const char *path, const struct recording *recording, struct footprint *job,
			struct diag *diag)
{
	struct tracker tracker = { 0 };
	bool ok = true;

	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			struct effects effects = effects_of(recording, action, job);
			struct range used = byteset_first_among(&tracker.traced, &effects.reads);

			if (ok && used.start < used.end)
				ok = diag_fail(diag,
					       "%s: the bytes at 0x%" PRIx64
					       " are dumped between a job that may write them and "
					       "their use, so "
					       "every replay would see the traced run's results; "
					       "record the program live",
					       path, used.start);
			track(&tracker, action, &effects, job);
			job += action_is_job(action);
			effects_free(&effects);
		}
	}
	byteset_free(&tracker.computed);
	byteset_free(&tracker.traced);
	return ok;
}

/* Results of an inference before the trace are dropped only if no job may read them. */
static bool check_older_results(const char *path, const struct recording *recording,
				const footprint_array *footprints, struct diag *diag)
{
	struct ranges results = { 0 }, maybe_read = { 0 }, kept = { 0 };

	ARRAY_FOR_EACH(port, recording->ports)
		if (port->role == GR_ROLE_OUTPUT)
			ranges_add_port(&results, port);
	ARRAY_FOR_EACH(footprint, *footprints) {
		if (footprint->writes.is_exact)
			ranges_add_all(&results, &footprint->dependent);
		else
			ranges_add_all(&maybe_read, &footprint->writes.bound.ranges);
		if (!footprint->reads.is_exact)
			ranges_add_all(&maybe_read, &footprint->reads.bound.ranges);
	}
	ranges_add_common(&kept, &results, &maybe_read);
	struct ranges unwanted = import_unwanted(recording, &kept);
	uint64_t address = import_find_held(recording, &unwanted);

	ranges_free(&results);
	ranges_free(&maybe_read);
	ranges_free(&kept);
	ranges_free(&unwanted);
	return !address ||
	       diag_fail(diag,
			 "%s: a dump holds what may be an earlier result at 0x%" PRIx64
			 ", and some input may make a job read it or leave it there; have the "
			 "program clear its outputs first",
			 path, address);
}

static bool is_supplied_anything(const struct recording *recording)
{
	ARRAY_FOR_EACH(port, recording->ports)
		if (port->role != GR_ROLE_OUTPUT && port->binding != GR_BY_VALUE)
			return true;
	return false;
}

bool ftrace_forget_results(const char *path, struct recording *recording, struct diag *diag)
{
	static const struct footprint_options options = { .progress = "replaying job" };
	footprint_array footprints;
	bool known = footprints_find(recording, &options, &footprints, diag);
	bool ok = true;

	if (known)
		recording_drop_unread(recording, &footprints);
	/* With no input, the results are those of every replay. */
	if (is_supplied_anything(recording))
		ok = known ? check_dumps(path, recording, footprints.items, diag) &&
				     check_older_results(path, recording, &footprints, diag)
			   : diag_fail(
				     diag,
				     "%s: %s, so it is not known which dumps hold the traced run's "
				     "results; name no input, or trace compute jobs alone",
				     path, diag_message(diag).text);
	footprints_free(&footprints);
	return ok;
}
