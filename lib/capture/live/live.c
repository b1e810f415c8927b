/* Records a program, and starts again with another approach where a refusal suggests one. */
#include "capture/live/live.h"

#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "capture/check.h"
#include "capture/live/magic.h"
#include "capture/live/runs.h"
#include "capture/live/traced_run.h"
#include "capture/lower/finish.h"
#include "capture/tensors.h"
#include "capture/trace/inferences.h"
#include "capture/trace/jobs.h"
#include "recording/element.h"

/* Two kernels for one layer may differ by this fraction of the largest float in the tensor. */
static const double tuning_tolerance = 1e-3;

/* An approach shapes every run, so a session that takes another one starts again. */
struct approach {
	uint64_t skip, warm_up;
	bool found_warm_up, keeps_to_sample;
};

static struct approach approach_of(const struct session *session)
{
	const struct capture *capture = session->capture;

	return (struct approach){ capture->skip, capture->warm_up, capture->found_warm_up,
				  session->keeps_to_sample };
}

static bool run_user(struct session *session, struct diag *diag)
{
	struct capture *capture = session->capture;

	return live_run(session, capture->traces, NULL, diag) &&
	       tensors_check_values(capture, session->settings->common.manifest, diag) &&
	       tensors_name_entries(capture, session->settings->common.manifest, diag);
}

/* Forgets every run, and makes the user's again. Its earlier trace goes to `old`, to be freed. */
static bool start_again(struct session *session, struct trace *old, struct diag *diag)
{
	struct capture *capture = session->capture;

	while (capture->trace_count > 1)
		capture_remove_last_trace(capture);
	ARRAY_FREE(capture->checks);
	*old = capture->traces[0];
	capture->trace_count = session->magic_runs = 0;
	struct trace *user = capture_add_trace(capture, TRACE_USER);

	for (size_t i = 0; i < capture->tensors.count; i++) {
		struct tensor *tensor = &capture->tensors.items[i];

		tensor->port.domain = tensor->given_domain;
		if (!tensor->in_path)
			continue;
		user->values.items[i].in = old->values.items[i].in;
		old->values.items[i].in = (byte_array){ 0 };
	}
	return run_user(session, diag) || diag_wrap(diag, "run again: ");
}

static bool restart(struct session *session, struct approach approach, struct diag *diag)
{
	struct trace old;

	session->capture->skip = approach.skip;
	session->capture->warm_up = approach.warm_up;
	session->capture->found_warm_up = approach.found_warm_up;
	session->keeps_to_sample = approach.keeps_to_sample;
	bool ok = start_again(session, &old, diag);

	trace_free(&old);
	return ok;
}

static bool have_same_outputs(const struct capture *capture, const struct trace *first,
			      double tolerance)
{
	for (size_t i = 0; i < first->values.count; i++) {
		const byte_array *ours = &first->values.items[i].out;
		const byte_array *theirs = &capture->traces[0].values.items[i].out;

		if (ours->count != theirs->count ||
		    (ours->count &&
		     elements_find_difference(capture->tensors.items[i].port.type, ours->items,
					      theirs->items, ours->count, tolerance) < ours->count))
			return false;
	}
	return true;
}

static bool have_same_pages(const struct trace *first, const struct trace *second)
{
	for (size_t job = 0; job < first->jobs.count; job++) {
		const page_changes *ours = &first->jobs.items[job].by_cpu;
		const page_changes *theirs = &second->jobs.items[job].by_cpu;

		if (ours->count != theirs->count ||
		    (ours->count &&
		     memcmp(ours->items, theirs->items, ours->count * sizeof(*ours->items)) != 0))
			return false;
	}
	return true;
}

/* A first run may tune the program or fill a cache. Then a second one takes its place. */
static enum lower_result pass_first_run(struct session *session, enum lower_result result,
					struct lowered *lowered, struct diag *diag)
{
	struct capture *capture = session->capture;
	struct trace first;
	struct diag failure, unused;
	/* If the program fails on its own input too, magic values were not at fault. */
	bool ran = start_again(session, &first, &failure);
	bool same_jobs = ran && capture_compare_jobs(capture, &first, capture->traces, &unused);
	bool is_repeat = same_jobs && have_same_pages(&first, capture->traces);
	bool same_outputs = ran && have_same_outputs(capture, &first,
						     fmax(check_tolerance(capture),
							  same_jobs ? 0 : tuning_tolerance));

	trace_free(&first);
	if (!ran) {
		*diag = failure;
		return LOWER_UNREPEATABLE;
	}
	if (same_outputs)
		return is_repeat ? result : live_record(session, lowered, diag);
	diag_set(diag,
		 "the program gives other results in a second run on the same input; remove "
		 "what it takes from the clock, random numbers, uninitialised memory or a file "
		 "that each run changes, or name that as an input");
	return LOWER_UNREPEATABLE;
}

/* Changes the approach to suit a refusal. Returns false if there is nothing left to try. */
static bool choose_remedy(const struct capture *capture, enum lower_result result,
			  struct approach *approach)
{
	if (result == LOWER_FIRST_DIFFERS && !approach->found_warm_up) {
		approach->warm_up++;
		approach->found_warm_up = true;
		return true;
	}
	/* The CPU may leave the sample's own range alone, and only that. */
	if (result == LOWER_REFUSED && !approach->keeps_to_sample &&
	    magic_exceeds_sample(capture)) {
		approach->keeps_to_sample = true;
		return true;
	}
	return false;
}

/* A remedy that fails says less about the program than the refusal that led to it. */
static enum lower_result record_with_remedies(struct session *session, struct lowered *lowered,
					      struct diag *diag)
{
	enum lower_result result = live_record(session, lowered, diag);
	struct approach approach = approach_of(session);
	struct diag unused;

	/* After the check, the user's run has no jobs left to compare. */
	if ((result == LOWER_REFUSED || result == LOWER_AMBIGUOUS || result == LOWER_BRANCHES) &&
	    session->capture->traces[0].jobs.count)
		result = pass_first_run(session, result, lowered, diag);
	while (result != LOWER_OK && choose_remedy(session->capture, result, &approach) &&
	       restart(session, approach, &unused))
		result = live_record(session, lowered, &unused);
	return result;
}

static bool skips_all_others(const struct capture *capture)
{
	struct inferences loop = inferences_find(capture);
	bool is_alone = !loop.later.count;

	ARRAY_FREE(loop.later);
	return is_alone && capture->skip && !capture->warm_up &&
	       !(capture_roles(capture) & ROLE_BIT(GR_ROLE_STATE));
}

/*
 * Only two inferences in a row show state and counters. So the last skipped one becomes a warm-up,
 * unless it differs from run to run, as tuning may.
 */
static bool record_ports(struct session *session, struct lowered *lowered, struct diag *diag)
{
	struct approach given = approach_of(session);

	if (!skips_all_others(session->capture))
		return record_with_remedies(session, lowered, diag) == LOWER_OK;
	if (!restart(session, (struct approach){ .skip = given.skip - 1, .warm_up = 1 }, diag))
		return false;
	enum lower_result result = record_with_remedies(session, lowered, diag);

	if (result != LOWER_UNREPEATABLE && result != LOWER_BRANCHES)
		return result == LOWER_OK;
	given.keeps_to_sample = session->keeps_to_sample;
	return restart(session, given, diag) &&
	       record_with_remedies(session, lowered, diag) == LOWER_OK;
}

static bool record(struct session *session, struct lowered *lowered, struct diag *diag)
{
	struct capture *capture = session->capture;

	capture_add_trace(capture, TRACE_USER);
	if (!tensors_from_settings(&session->settings->common, capture, diag) ||
	    !tensors_read_files(capture, true, diag) || !run_user(session, diag))
		return false;
	/* If the first run's trace lacks a change, a run on the same input takes its place. */
	if (session->watches_closely && !restart(session, approach_of(session), diag))
		return false;
	if (capture->tensors.count)
		return record_ports(session, lowered, diag);
	return lower_capture(capture, lowered, diag) == LOWER_OK &&
	       check_recording(capture, lowered, diag);
}

bool live_capture(const struct live_settings *settings, struct recording *object, struct diag *diag)
{
	struct capture capture = { .on_model = settings->model != NULL,
				   .skip = settings->skip,
				   .warm_up = settings->common.warm_up,
				   .accept_twice = settings->common.accept_twice,
				   .trusts_scratch = settings->common.trusts_scratch };
	struct session session = { settings, .capture = &capture };
	struct lowered lowered = { 0 };
	bool ok = record(&session, &lowered, diag);

	ARRAY_FREE(session.piped_input);
	start_free(&session.start);
	ok = ok && (!settings->raw_folder || raw_write(&capture, settings->raw_folder, diag)) &&
	     lowered_to_object(&capture, &lowered, settings->common.listener, object, diag);
	lowered_free(&lowered);
	capture_free(&capture);
	return ok;
}
