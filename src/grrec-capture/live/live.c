/* Decides which runs to make, and in what order. */
#include "src/grrec-capture/live/live.h"

#include "src/grrec-capture/check.h"
#include "src/grrec-capture/grrec.h"
#include "src/grrec-capture/lower/lower.h"
#include "src/grrec-capture/tensors.h"

enum {
	CHECK_RUNS = 2,
	/* A recording that fails its check is made once more, with those runs as evidence. */
	CHECK_ROUNDS = 2,
	/* What a round may add: a magic run, a probe and the checks. */
	ROUND_RUNS = 2 + CHECK_RUNS
};

static void lend_input(struct tensor_value *value, const byte_array *bytes)
{
	value->in = *bytes;
	value->borrows_in = true;
}

static struct trace *add_trace_like(struct capture *capture, enum trace_kind kind,
				    const struct trace *other)
{
	struct trace *trace = capture_add_trace(capture, kind);

	for (size_t i = 0; i < trace->values.count; i++)
		lend_input(&trace->values.items[i], &other->values.items[i].in);
	return trace;
}

/*
 * With `previous`, the run goes on from that one: the same weights, and the state that it left. A
 * probe takes only the weights, since no replay is compared with it.
 */
static struct trace *add_magic_trace(struct live *live, enum trace_kind kind,
				     const struct trace *previous)
{
	struct capture *capture = live->capture;
	struct trace *trace = capture_add_trace(capture, kind);

	for (size_t i = 0; previous && i < capture->tensors.count; i++) {
		enum gr_role role = capture->tensors.items[i].port.role;
		const struct tensor_value *value = &previous->values.items[i];

		if (role == GR_ROLE_WEIGHT)
			lend_input(&trace->values.items[i], &value->in);
		else if (role == GR_ROLE_STATE && kind != TRACE_PROBE)
			lend_input(&trace->values.items[i], &value->out);
	}
	magic_fill(capture, trace, live->magic_runs++);
	return trace;
}

static bool run_magic(struct live *live, const struct trace *previous, struct diag *diag)
{
	struct capture *capture = live->capture;
	struct trace *trace = add_magic_trace(live, TRACE_MAGIC, previous);

	if (live_run(live, trace, NULL, diag))
		return true;
	if (capture_has_inputs(capture))
		diag_set(diag,
			 "run again on magic values: %s; if the values are at fault, give the "
			 "inputs' type and range in a manifest",
			 diag->text);
	else
		diag_prepend(diag, "run again: ");
	return false;
}

/* With `echo`, no job runs. One that strays is kept, since lowering says best how it did. */
static bool run_moved(struct live *live, bool echo, struct diag *diag)
{
	struct capture *capture = live->capture;
	const struct trace *unmoved = &capture->traces[capture->trace_count - 1];
	struct probe *probe = echo ? probe_new_echo(capture, unmoved) : NULL;
	bool ok = live_run(live, add_trace_like(capture, TRACE_MOVED, unmoved), probe, diag) ||
		  (probe && probe_strayed(probe));

	if (probe)
		probe_free(probe);
	return ok || diag_wrap(diag, "run again at other addresses: ");
}

/* A program may well reject made-up results. Then the real runs have to do. */
static void run_probe(struct live *live, struct trace *trace, size_t first_job,
		      struct diag *warning)
{
	struct capture *capture = live->capture;
	struct probe *probe = probe_new(capture, first_job, live->runs);
	struct diag cause;

	if (!live_run(live, trace, probe, &cause) &&
	    !(probe_strayed(probe) && capture_has_inputs(capture))) {
		capture_remove_trace(capture, trace);
		diag_set(warning,
			 "with magic values for the GPU's results, %s; so CPU work on results that "
			 "were the same in every run would go unseen",
			 cause.text);
	}
	probe_free(probe);
}

static enum lower_result probe_and_lower(struct live *live, struct recording *recording,
					 struct diag *warning, struct diag *diag)
{
	size_t first_job;
	enum lower_result result = lower_first_live_job(live->capture, &first_job, diag);

	if (result != LOWER_OK)
		return result;
	if (!*warning->text)
		run_probe(live, add_trace_like(live->capture, TRACE_PROBE, live->capture->traces),
			  first_job, warning);
	recording_free(recording);
	return lower_capture(live->capture, recording, diag);
}

static bool has_room(const struct capture *capture)
{
	return capture->trace_count + ROUND_RUNS <= CAPTURE_MAX_TRACES;
}

/* Repeats with new values until no false matches are left. */
static bool find_ports(struct live *live, struct recording *recording, struct diag *warning,
		       struct diag *diag)
{
	enum lower_result result;

	while ((result = probe_and_lower(live, recording, warning, diag)) == LOWER_AMBIGUOUS &&
	       has_room(live->capture))
		if (!run_magic(live, NULL, diag))
			return false;
	return result == LOWER_OK;
}

/* The fresh runs may show a branch, or CPU work, that the earlier ones did not. */
static bool run_checks(struct live *live, struct diag *diag)
{
	struct capture *capture = live->capture;
	struct recording unused = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < CHECK_RUNS; i++)
		ok = run_magic(live, i ? &capture->traces[capture->trace_count - 1] : NULL, diag);
	ok = ok && lower_capture(capture, &unused, diag) == LOWER_OK;
	recording_free(&unused);
	return ok;
}

static void relabel_checks(struct capture *capture, enum trace_kind kind)
{
	for (size_t i = capture->trace_count - CHECK_RUNS; i < capture->trace_count; i++)
		capture->traces[i].kind = kind;
}

static void warn_if_fixed(const struct recording *recording, const struct diag *cause)
{
	if (!recording->relocatable)
		diag_print("warning: the recording is fixed-address: %s", cause->text);
}

/* These two come after the magic run and the moved one. */
static bool finish_thoroughly(struct live *live, struct recording *recording, struct diag *diag)
{
	struct capture *capture = live->capture;
	struct diag warning = { "" }, fixed;

	for (unsigned round = 1;; round++) {
		if (!find_ports(live, recording, &warning, diag)) {
			if (*warning.text)
				diag_print("warning: %s", warning.text);
			return false;
		}
		fixed = *diag;
		if (!run_checks(live, diag))
			return false;
		relabel_checks(capture, TRACE_CHECK);
		if (check_recording(capture, recording, diag))
			break;
		if (round == CHECK_ROUNDS || !has_room(capture))
			return false;
		relabel_checks(capture, TRACE_MAGIC);
	}
	for (size_t i = capture->trace_count - CHECK_RUNS; i < capture->trace_count; i++)
		trace_drop_jobs(&capture->traces[i]);
	if (*warning.text)
		diag_print("warning: %s", warning.text);
	warn_if_fixed(recording, &fixed);
	return true;
}

/* Probes on the halves of the range bring out what checks would, and run no job. */
static bool finish_briefly(struct live *live, struct recording *recording, struct diag *diag)
{
	struct capture *capture = live->capture;
	struct diag rejection = { "" };
	unsigned magic_runs = live->magic_runs;

	for (size_t i = 0; i < CHECK_RUNS && !*rejection.text; i++)
		run_probe(live, add_magic_trace(live, TRACE_PROBE, capture->traces), 0, &rejection);
	if (*rejection.text) {
		/* The checks take the halves that the probes were to have. */
		live->magic_runs = magic_runs;
		return finish_thoroughly(live, recording, diag);
	}
	if (lower_capture(capture, recording, diag) != LOWER_OK)
		return false;
	struct diag fixed = *diag;

	/* The check needs only the runs' values, and as much memory again as these pages. */
	if (!live->options->raw_folder)
		capture_drop_jobs(capture);
	if (!check_recording(capture, recording, diag))
		return false;
	warn_if_fixed(recording, &fixed);
	return true;
}

/*
 * Then nothing is searched for. And no result passes from one entry to another, so none is
 * recorded by value, or has to outlast an inference.
 */
static bool is_one_declared_entry(const struct capture *capture)
{
	ARRAY_FOR_EACH(mark, capture->traces[0].marks)
		if (mark->kind == GRREC_ENTRY && mark->jobs_before)
			return false;
	ARRAY_FOR_EACH(tensor, capture->tensors) {
		const struct mark *in = capture_find_mark(capture, tensor, GRREC_INPUT, 0, NULL);
		const struct mark *out = capture_find_mark(capture, tensor, GRREC_OUTPUT, 0, NULL);

		if ((tensor_is_in(tensor) && !(in && in->is_declared && !in->jobs_before)) ||
		    (tensor_is_out(tensor) && !(out && out->is_declared)))
			return false;
	}
	return !capture->warm_up;
}

static bool record_ports(struct live *live, struct recording *recording, struct diag *diag)
{
	struct capture *capture = live->capture;
	bool brief = is_one_declared_entry(capture);
	bool goes_on = brief && !capture_has_weights(capture);

	return run_magic(live, goes_on ? capture->traces : NULL, diag) &&
	       run_moved(live, brief, diag) &&
	       (brief ? finish_briefly : finish_thoroughly)(live, recording, diag);
}

/* The first run's trace lacks a change, so a run on the same input takes its place. */
static bool trace_user_again(struct live *live, struct diag *diag)
{
	struct trace *user = live->capture->traces;
	struct trace *again = add_trace_like(live->capture, TRACE_USER, user);

	if (!live_run(live, again, NULL, diag))
		return diag_wrap(diag, "run again: ");
	struct trace first = *user, second = *again;

	first.values = again->values;
	second.values = user->values;
	*user = second;
	*again = first;
	capture_remove_trace(live->capture, again);
	return true;
}

bool live_capture(const struct options *options, const struct manifest *manifest,
		  struct capture *capture, struct recording *recording, struct diag *diag)
{
	struct live live = { .options = options, .manifest = manifest, .capture = capture };
	struct trace *user = capture_add_trace(capture, TRACE_USER);
	bool ok = tensors_from_options(options, manifest, capture, diag) &&
		  tensors_read_files(capture, true, diag) && live_run(&live, user, NULL, diag) &&
		  tensors_check_values(capture, manifest, diag) &&
		  (!live.watches_closely || trace_user_again(&live, diag)) &&
		  tensors_name_entries(capture, manifest, diag);

	if (ok && capture->tensors.count)
		ok = record_ports(&live, recording, diag);
	else if (ok)
		ok = lower_capture(capture, recording, diag) == LOWER_OK &&
		     check_recording(capture, recording, diag);
	ARRAY_FREE(live.piped_input);
	start_free(&live.start);
	return ok;
}
