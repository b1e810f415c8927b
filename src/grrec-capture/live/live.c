/* Decides which runs to make, and in what order. */
#include "src/grrec-capture/live/live.h"

#include "src/grrec-capture/check.h"
#include "src/grrec-capture/lower/lower.h"
#include "src/grrec-capture/tensors.h"

enum {
	CHECK_RUNS = 2,
	/* A recording that fails its check is made once more, with those runs as evidence. */
	CHECK_ROUNDS = 2,
	/* What a round may add: a magic run, a probe and the checks. */
	ROUND_RUNS = 2 + CHECK_RUNS
};

static void copy_value(byte_array *to, const byte_array *from)
{
	to->count = 0;
	if (from->count)
		bytes_append(to, from->items, from->count);
}

static struct trace *add_trace_like(struct capture *capture, enum trace_kind kind,
				    const struct trace *other)
{
	struct trace *trace = capture_add_trace(capture, kind);

	for (size_t i = 0; i < trace->values.count; i++)
		copy_value(&trace->values.items[i].in, &other->values.items[i].in);
	return trace;
}

/* With `previous`, the run goes on from that one: the same weights, and the state that it left. */
static bool run_magic(struct live *live, const struct trace *previous, struct diag *diag)
{
	struct capture *capture = live->capture;
	struct trace *trace = capture_add_trace(capture, TRACE_MAGIC);

	magic_fill(capture, trace, live->magic_runs++);
	for (size_t i = 0; previous && i < capture->tensors.count; i++) {
		enum gr_role role = capture->tensors.items[i].port.role;
		const struct tensor_value *value = &previous->values.items[i];

		if (role == GR_ROLE_WEIGHT || role == GR_ROLE_STATE)
			copy_value(&trace->values.items[i].in,
				   role == GR_ROLE_STATE ? &value->out : &value->in);
	}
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

static bool run_moved(struct live *live, struct diag *diag)
{
	struct capture *capture = live->capture;
	const struct trace *unmoved = &capture->traces[capture->trace_count - 1];

	return live_run(live, add_trace_like(capture, TRACE_MOVED, unmoved), NULL, diag) ||
	       diag_wrap(diag, "run again at other addresses: ");
}

/* A program may well reject made-up results. Then the real runs have to do. */
static void run_probe(struct live *live, size_t first_job, struct diag *warning)
{
	struct capture *capture = live->capture;
	struct probe *probe = probe_new(capture, first_job, live->runs);
	struct trace *trace = add_trace_like(capture, TRACE_PROBE, &capture->traces[0]);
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
		run_probe(live, first_job, warning);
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

static bool record_ports(struct live *live, struct recording *recording, struct diag *diag)
{
	struct capture *capture = live->capture;
	struct diag warning = { "" }, fixed;

	if (!run_magic(live, NULL, diag) || !run_moved(live, diag))
		return false;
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
	if (!recording->relocatable)
		diag_print("warning: the recording is fixed-address: %s", fixed.text);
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
		  tensors_name_entries(capture, manifest, diag);

	if (ok && capture->tensors.count)
		ok = record_ports(&live, recording, diag);
	else if (ok)
		ok = lower_capture(capture, recording, diag) == LOWER_OK &&
		     check_recording(capture, recording, diag);
	ARRAY_FREE(live.piped_input);
	return ok;
}
