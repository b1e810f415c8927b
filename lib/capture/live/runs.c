/* Decides which runs to make, and in what order. */
#include "capture/check.h"
#include "capture/live/live.h"
#include "grrec.h"

enum {
	CHECK_RUNS = 2,
	/* A recording that fails its check is made once more, with those runs as evidence. */
	CHECK_ROUNDS = 2,
	/* What a round may add: a magic run, two probes, the checks and a trial for guards. */
	ROUND_RUNS = 4 + CHECK_RUNS
};

static struct trace *add_trace_like(struct capture *capture, enum trace_kind kind,
				    const struct trace *other)
{
	struct trace *trace = capture_add_trace(capture, kind);

	for (size_t i = 0; i < trace->values.count; i++)
		tensor_value_lend(&trace->values.items[i], &other->values.items[i].in);
	trace->other_calls = other->other_calls;
	trace->seed = other->seed;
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
			tensor_value_lend(&trace->values.items[i], &value->in);
		else if (role == GR_ROLE_STATE && kind != TRACE_PROBE)
			tensor_value_lend(&trace->values.items[i], &value->out);
	}
	trace->other_calls = CALLS_MAGIC;
	trace->seed = live->magic_runs++;
	magic_fill(live, trace);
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
			 diag_message(diag).text);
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
		      struct ranges *written)
{
	struct capture *capture = live->capture;
	struct probe *probe = probe_new(capture, first_job, written, live->runs);
	struct diag unused;

	if (!live_run(live, trace, probe, &unused) &&
	    !(probe_strayed(probe) && capture_has_inputs(capture))) {
		capture_remove_trace(capture, trace);
		live->rejects_probes = true;
	}
	probe_free(probe);
}

static bool was_probed(const struct capture *capture, uint32_t buffer)
{
	for (size_t i = 0; i < capture->trace_count; i++)
		if (capture->traces[i].kind == TRACE_PROBE &&
		    trace_gpu_changes(&capture->traces[i], buffer, 0, SIZE_MAX))
			return true;
	return false;
}

/* A job may write a buffer that it changed in no run, and the CPU may reset or read that one. */
static bool needs_wider_probe(const struct capture *capture, struct lowered *lowered)
{
	for (uint32_t id = 0; id < capture->traces[0].buffers.count; id++) {
		const struct trace_buffer *buffer = &capture->traces[0].buffers.items[id];

		if (ranges_touch(&lowered->written, buffer->address, buffer->size) &&
		    trace_find_listing(buffer, lowered->end_job) && !was_probed(capture, id))
			return true;
	}
	return false;
}

static enum lower_result lower_anew(struct live *live, struct lowered *lowered, struct diag *diag)
{
	struct capture *capture = live->capture;

	lowered_free(lowered);
	enum lower_result result = lower_capture(capture, lowered, diag);

	if (result != LOWER_OK || live->rejects_probes || !needs_wider_probe(capture, lowered))
		return result;
	run_probe(live, add_trace_like(capture, TRACE_PROBE, capture->traces), lowered->first_job,
		  &lowered->written);
	lowered_free(lowered);
	return lower_capture(capture, lowered, diag);
}

static enum lower_result probe_and_lower(struct live *live, struct lowered *lowered,
					 struct diag *diag)
{
	size_t first_job;
	enum lower_result result = lower_first_live_job(live->capture, &first_job, diag);

	if (result != LOWER_OK)
		return result;
	if (!live->rejects_probes)
		run_probe(live, add_trace_like(live->capture, TRACE_PROBE, live->capture->traces),
			  first_job, &(struct ranges){ 0 });
	return lower_anew(live, lowered, diag);
}

static bool has_room(const struct capture *capture)
{
	return capture->trace_count + ROUND_RUNS <= CAPTURE_MAX_TRACES;
}

/* Repeats with new values until no false matches are left. */
static enum lower_result find_ports(struct live *live, struct lowered *lowered, struct diag *diag)
{
	enum lower_result result;

	while ((result = probe_and_lower(live, lowered, diag)) == LOWER_AMBIGUOUS &&
	       has_room(live->capture))
		if (!run_magic(live, NULL, diag))
			return LOWER_REFUSED;
	return result;
}

static bool run_checks(struct live *live, struct diag *diag)
{
	struct capture *capture = live->capture;
	bool ok = true;

	for (size_t i = 0; ok && i < CHECK_RUNS; i++)
		ok = run_magic(live, i ? &capture->traces[capture->trace_count - 1] : NULL, diag);
	return ok;
}

static void relabel_checks(struct capture *capture, enum trace_kind kind)
{
	for (size_t i = capture->trace_count - CHECK_RUNS; i < capture->trace_count; i++)
		capture->traces[i].kind = kind;
}

/* The fresh runs may show a branch, or CPU work, that the earlier ones did not. */
static bool pass_checks(struct capture *capture, struct lowered *lowered, struct diag *diag)
{
	struct departure unused;

	relabel_checks(capture, TRACE_CHECK);
	if (!check_recording(capture, lowered, diag))
		return false;
	for (size_t i = capture->trace_count - CHECK_RUNS; i < capture->trace_count; i++)
		if (!follow_trace(capture, lowered, &capture->traces[i], &unused, diag))
			return diag_wrap(diag, "in a run on other values, ");
	return true;
}

/* If wider magic values were refused, and no guard explains that, they stay out all the same. */
static void keep_to_magic_ranges(struct live *live)
{
	struct capture *capture = live->capture;

	ARRAY_FOR_EACH(tensor, capture->tensors)
		if (tensor_is_in(tensor) && tensor->port.domain.is_limited)
			return;
	for (size_t i = 0; i < capture->tensors.count; i++)
		if (capture->tensors.items[i].port.role == GR_ROLE_INPUT)
			capture->tensors.items[i].port.domain = magic_range(live, i);
}

static bool find_domains(struct live *live, struct lowered *lowered, struct diag *diag)
{
	bool ok = lower_find_index_domains(live->capture, lowered, diag) &&
		  (live->options->trusts_copies || guards_find_domains(live, lowered, diag));

	if (ok && live->keeps_to_sample)
		keep_to_magic_ranges(live);
	return ok;
}

/* After the magic run and the moved one, searches for the ports and checks on real runs. */
static enum lower_result finish_thoroughly(struct live *live, struct lowered *lowered,
					   struct diag *diag)
{
	struct capture *capture = live->capture;

	for (unsigned round = 1;; round++) {
		enum lower_result result = find_ports(live, lowered, diag);

		if (result != LOWER_OK)
			return result;
		if (!run_checks(live, diag))
			return LOWER_REFUSED;
		if (pass_checks(capture, lowered, diag))
			break;
		if (round == CHECK_ROUNDS || !has_room(capture))
			return LOWER_REFUSED;
		relabel_checks(capture, TRACE_MAGIC);
	}
	for (size_t i = capture->trace_count - CHECK_RUNS; i < capture->trace_count; i++)
		trace_drop_jobs(&capture->traces[i]);
	return find_domains(live, lowered, diag) ? LOWER_OK : LOWER_REFUSED;
}

/* Probes on the halves of the range bring out what checks would, and run no job. */
static enum lower_result finish_briefly(struct live *live, struct lowered *lowered,
					struct diag *diag)
{
	struct capture *capture = live->capture;
	unsigned magic_runs = live->magic_runs;
	size_t first_job;
	/* A probe can follow only runs that have the same jobs. */
	enum lower_result result = lower_first_live_job(capture, &first_job, diag);

	if (result != LOWER_OK)
		return result;
	for (size_t i = 0; i < CHECK_RUNS && !live->rejects_probes; i++)
		run_probe(live, add_magic_trace(live, TRACE_PROBE, capture->traces), 0,
			  &(struct ranges){ 0 });
	if (live->rejects_probes) {
		/* The checks take the halves that the probes were to have. */
		live->magic_runs = magic_runs;
		return finish_thoroughly(live, lowered, diag);
	}
	result = lower_anew(live, lowered, diag);
	if (result != LOWER_OK)
		return result;
	if (!find_domains(live, lowered, diag))
		return LOWER_REFUSED;
	/* The check needs only the runs' values, and as much memory again as these pages. */
	if (!live->options->raw_folder)
		capture_drop_jobs(capture);
	return check_recording(capture, lowered, diag) ? LOWER_OK : LOWER_REFUSED;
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

enum lower_result live_record(struct live *live, struct lowered *lowered, struct diag *diag)
{
	struct capture *capture = live->capture;
	bool brief = is_one_declared_entry(capture);
	bool goes_on = brief && !capture_has_weights(capture);

	live->rejects_probes = false;
	if (!run_magic(live, goes_on ? capture->traces : NULL, diag) ||
	    !run_moved(live, brief, diag))
		return LOWER_REFUSED;
	return (brief ? finish_briefly : finish_thoroughly)(live, lowered, diag);
}
