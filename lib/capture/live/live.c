/* Records a program, and tries again in another way where a refusal suggests one. */
#include "capture/live/live.h"

#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "capture/check.h"
#include "capture/tensors.h"
#include "recording/element.h"

/* Between the floats of two kernels for one layer, as a fraction of the largest in the tensor. */
static const double tuning_tolerance = 1e-3;

static bool run_user(struct live *live, struct diag *diag)
{
	struct capture *capture = live->capture;

	return live_run(live, capture->traces, NULL, diag) &&
	       tensors_check_values(capture, live->manifest, diag) &&
	       tensors_name_entries(capture, live->manifest, diag);
}

/* Forgets every run, and makes the user's again. Its earlier trace goes to `old`, to be freed. */
static bool start_again(struct live *live, struct trace *old, struct diag *diag)
{
	struct capture *capture = live->capture;

	while (capture->trace_count > 1)
		capture_remove_trace(capture, &capture->traces[capture->trace_count - 1]);
	*old = capture->traces[0];
	capture->trace_count = live->magic_runs = 0;
	struct trace *user = capture_add_trace(capture, TRACE_USER);

	for (size_t i = 0; i < capture->tensors.count; i++) {
		struct tensor *tensor = &capture->tensors.items[i];

		tensor->port.domain = tensor->given_domain;
		if (!tensor->in_path)
			continue;
		user->values.items[i].in = old->values.items[i].in;
		old->values.items[i].in = (byte_array){ 0 };
	}
	return run_user(live, diag) || diag_wrap(diag, "run again: ");
}

static bool restart(struct live *live, struct diag *diag)
{
	struct trace old;
	bool ok = start_again(live, &old, diag);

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
static enum lower_result pass_first_run(struct live *live, enum lower_result result,
					struct lowered *lowered, struct diag *diag)
{
	struct capture *capture = live->capture;
	struct trace first;
	struct diag failure, unused;
	/* If the program fails on its own input too, magic values were not at fault. */
	bool ran = start_again(live, &first, &failure);
	bool same_jobs = ran && lower_compare_jobs(capture, &first, capture->traces, &unused);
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
		return is_repeat ? result : live_record(live, lowered, diag);
	diag_set(diag,
		 "the program gives other results in a second run on the same input; remove "
		 "what it takes from the clock, random numbers, uninitialised memory or a file "
		 "that each run changes, or name that as an input");
	return LOWER_UNREPEATABLE;
}

/* Changes what is recorded, or how. False if there is nothing left to try. */
static bool choose_remedy(struct live *live, enum lower_result result)
{
	struct capture *capture = live->capture;

	if (result == LOWER_FIRST_DIFFERS && !capture->found_warm_up) {
		capture->warm_up++;
		capture->found_warm_up = true;
		return true;
	}
	/* The CPU may leave the sample's own range alone, and only that. */
	if (result == LOWER_REFUSED && !live->keeps_to_sample && magic_exceeds_sample(capture)) {
		live->keeps_to_sample = true;
		return true;
	}
	return false;
}

/* A remedy that fails says less about the program than the refusal that led to it. */
static enum lower_result record_somehow(struct live *live, struct lowered *lowered,
					struct diag *diag)
{
	enum lower_result result = live_record(live, lowered, diag);
	struct diag unused;

	/* After the check, the user's run has no jobs left to compare. */
	if ((result == LOWER_REFUSED || result == LOWER_AMBIGUOUS || result == LOWER_BRANCHES) &&
	    live->capture->traces[0].jobs.count)
		result = pass_first_run(live, result, lowered, diag);
	while (result != LOWER_OK && choose_remedy(live, result) && restart(live, &unused))
		result = live_record(live, lowered, &unused);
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
static bool record_ports(struct live *live, struct lowered *lowered, struct diag *diag)
{
	struct capture *capture = live->capture;

	if (!skips_all_others(capture))
		return record_somehow(live, lowered, diag) == LOWER_OK;
	capture->skip--;
	capture->warm_up++;
	enum lower_result result =
		restart(live, diag) ? record_somehow(live, lowered, diag) : LOWER_REFUSED;

	if (result != LOWER_UNREPEATABLE && result != LOWER_BRANCHES)
		return result == LOWER_OK;
	capture->skip++;
	capture->warm_up = 0;
	capture->found_warm_up = false;
	return restart(live, diag) && record_somehow(live, lowered, diag) == LOWER_OK;
}

bool live_capture(const struct options *options, const struct manifest *manifest,
		  struct capture *capture, struct lowered *lowered, struct diag *diag)
{
	struct live live = { .options = options, .manifest = manifest, .capture = capture };

	capture_add_trace(capture, TRACE_USER);
	/* If the first run's trace lacks a change, a run on the same input takes its place. */
	bool ok = tensors_from_options(options, manifest, capture, diag) &&
		  tensors_read_files(capture, true, diag) && run_user(&live, diag) &&
		  (!live.watches_closely || restart(&live, diag));

	if (ok && capture->tensors.count)
		ok = record_ports(&live, lowered, diag);
	else if (ok)
		ok = lower_capture(capture, lowered, diag) == LOWER_OK &&
		     check_recording(capture, lowered, diag);
	ARRAY_FREE(live.piped_input);
	start_free(&live.start);
	return ok;
}
