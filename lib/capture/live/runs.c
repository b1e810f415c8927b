#include "capture/live/runs.h"

#include "capture/check.h"
#include "capture/indices.h"
#include "capture/live/follow.h"
#include "capture/live/guards.h"
#include "capture/live/magic.h"
#include "capture/live/traced_run.h"
#include "capture/trace/jobs.h"
#include "grrec.h"

enum {
	CHECK_RUNS = 2,
	/* A recording that fails its check is made once more, with those runs as evidence. */
	CHECK_ROUNDS = 2,
	/* A round may add a magic run, two probes, the checks and a trial for guards. */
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
static struct trace *add_magic_trace(struct session *session, enum trace_kind kind,
				     const struct trace *previous)
{
	struct capture *capture = session->capture;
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
	trace->seed = session->magic_runs++;
	magic_fill(session, trace);
	return trace;
}

/* Gives NULL if the run fails. */
static const struct trace *run_magic(struct session *session, const struct trace *previous,
				     struct diag *diag)
{
	struct trace *trace = add_magic_trace(session, TRACE_MAGIC, previous);

	trace->continues = previous;
	if (live_run(session, trace, NULL, diag))
		return trace;
	if (capture_has_inputs(session->capture))
		diag_set(diag,
			 "run again on magic values: %s; if the values are at fault, give the "
			 "inputs' type and range in a manifest",
			 diag_message(diag).text);
	else
		diag_prepend(diag, "run again: ");
	return NULL;
}

/* With `echo`, no job runs. An echo that strays is kept, since lowering explains that best. */
static bool run_moved(struct session *session, const struct trace *unmoved, bool echo,
		      struct diag *diag)
{
	struct capture *capture = session->capture;
	struct trace *moved = add_trace_like(capture, TRACE_MOVED, unmoved);
	struct probe *probe = echo ? probe_new_echo(capture, unmoved) : NULL;

	moved->repeats = unmoved;
	bool ok = live_run(session, moved, probe, diag) || (probe && probe_strayed(probe));

	if (probe)
		probe_free(probe);
	return ok || diag_wrap(diag, "run again at other addresses: ");
}

/*
 * Where the program chooses addresses, it can only be coaxed into others. A replay can choose them
 * too, so a recording that has no such run is still of use.
 */
static void try_moved(struct session *session, const struct trace *unmoved, bool echo,
		      struct diag *why_not)
{
	struct capture *capture = session->capture;
	struct diag unused;

	if (run_moved(session, unmoved, echo, &unused) &&
	    capture_compare_jobs(capture, unmoved, capture_find_trace(capture, TRACE_MOVED),
				 &unused))
		return;
	capture_remove_last_trace(capture);
	diag_set(why_not, "the program did not repeat its jobs at other addresses; on this GPU, "
			  "one that allocates Vulkan descriptor sets cannot");
}

/* A program may well reject made-up results. Then the real runs have to do. */
static void run_probe(struct session *session, struct trace *trace, size_t first_job,
		      struct ranges *written)
{
	struct capture *capture = session->capture;
	struct probe *probe = probe_new(capture, first_job, written, session->runs);
	struct diag unused;

	if (!live_run(session, trace, probe, &unused) &&
	    !(probe_strayed(probe) && capture_has_inputs(capture))) {
		capture_remove_last_trace(capture);
		session->rejects_probes = true;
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

static enum lower_result lower_anew(struct session *session, struct lowered *lowered,
				    struct diag *diag)
{
	struct capture *capture = session->capture;

	lowered_free(lowered);
	enum lower_result result = lower_capture(capture, lowered, diag);

	if (result != LOWER_OK || session->rejects_probes || !needs_wider_probe(capture, lowered))
		return result;
	run_probe(session, add_trace_like(capture, TRACE_PROBE, capture->traces),
		  lowered->first_job, &lowered->written);
	lowered_free(lowered);
	return lower_capture(capture, lowered, diag);
}

static enum lower_result probe_and_lower(struct session *session, struct lowered *lowered,
					 struct diag *diag)
{
	size_t first_job;
	enum lower_result result = lower_first_live_job(session->capture, &first_job, diag);

	if (result != LOWER_OK)
		return result;
	if (!session->rejects_probes)
		run_probe(session,
			  add_trace_like(session->capture, TRACE_PROBE, session->capture->traces),
			  first_job, &(struct ranges){ 0 });
	return lower_anew(session, lowered, diag);
}

static bool has_room(const struct capture *capture)
{
	return capture->trace_count + ROUND_RUNS <= CAPTURE_MAX_TRACES;
}

/* Repeats with new values until no false matches are left. */
static enum lower_result find_ports(struct session *session, struct lowered *lowered,
				    struct diag *diag)
{
	enum lower_result result;

	while ((result = probe_and_lower(session, lowered, diag)) == LOWER_AMBIGUOUS &&
	       has_room(session->capture))
		if (!run_magic(session, NULL, diag))
			return LOWER_REFUSED;
	return result;
}

/* Each check goes on from the one before, so that the replay is repeated without its `init`. */
static bool run_checks(struct session *session, struct diag *diag)
{
	const struct trace *check = NULL;

	for (size_t i = 0; i < CHECK_RUNS; i++) {
		check = run_magic(session, check, diag);
		if (!check)
			return false;
		ARRAY_PUSH(session->capture->checks, check);
	}
	return true;
}

/* The fresh runs may show a branch, or CPU work, that the earlier ones did not. */
static bool pass_checks(const struct capture *capture, struct lowered *lowered, struct diag *diag)
{
	struct departure unused;

	if (!check_recording(capture, lowered, diag))
		return false;
	ARRAY_FOR_EACH(check, capture->checks)
		if (!follow_trace(capture, lowered, *check, &unused, diag))
			return diag_wrap(diag, "in a run on other values, ");
	return true;
}

/* If wider magic values were refused, and no guard explains that, they stay out all the same. */
static void keep_to_magic_ranges(struct session *session)
{
	struct capture *capture = session->capture;

	ARRAY_FOR_EACH(tensor, capture->tensors)
		if (tensor_is_in(tensor) && tensor->port.domain.is_limited)
			return;
	for (size_t i = 0; i < capture->tensors.count; i++)
		if (capture->tensors.items[i].port.role == GR_ROLE_INPUT)
			capture->tensors.items[i].port.domain = magic_range(session, i);
}

static bool find_domains(struct session *session, struct lowered *lowered, struct diag *diag)
{
	bool ok = capture_narrow_to_indices(session->capture, lowered, diag) &&
		  (session->settings->trusts_copies || guards_find_domains(session, lowered, diag));

	if (ok && session->keeps_to_sample)
		keep_to_magic_ranges(session);
	return ok;
}

/* After the magic run and the moved one, searches for the ports and checks on real runs. */
static enum lower_result finish_thoroughly(struct session *session, struct lowered *lowered,
					   struct diag *diag)
{
	struct capture *capture = session->capture;

	for (unsigned round = 1;; round++) {
		enum lower_result result = find_ports(session, lowered, diag);

		if (result != LOWER_OK)
			return result;
		if (!run_checks(session, diag))
			return LOWER_REFUSED;
		if (pass_checks(capture, lowered, diag))
			break;
		if (round == CHECK_ROUNDS || !has_room(capture))
			return LOWER_REFUSED;
		/* The runs that the recording failed on are evidence for the next one. */
		ARRAY_FREE(capture->checks);
	}
	for (size_t i = 0; i < capture->trace_count; i++)
		if (capture_is_check(capture, &capture->traces[i]))
			trace_drop_jobs(&capture->traces[i]);
	return find_domains(session, lowered, diag) ? LOWER_OK : LOWER_REFUSED;
}

/* Probes on the halves of the range bring out what checks would, and run no job. */
static enum lower_result finish_briefly(struct session *session, struct lowered *lowered,
					struct diag *diag)
{
	struct capture *capture = session->capture;
	unsigned magic_runs = session->magic_runs;
	size_t first_job;
	/* A probe can follow only runs that have the same jobs. */
	enum lower_result result = lower_first_live_job(capture, &first_job, diag);

	if (result != LOWER_OK)
		return result;
	for (size_t i = 0; i < CHECK_RUNS && !session->rejects_probes; i++)
		run_probe(session, add_magic_trace(session, TRACE_PROBE, capture->traces), 0,
			  &(struct ranges){ 0 });
	if (session->rejects_probes) {
		/* The checks take the halves that the probes were to have. */
		session->magic_runs = magic_runs;
		return finish_thoroughly(session, lowered, diag);
	}
	result = lower_anew(session, lowered, diag);
	if (result != LOWER_OK)
		return result;
	if (!find_domains(session, lowered, diag))
		return LOWER_REFUSED;
	/* The check needs only the runs' values, and as much memory again as these pages. */
	if (!session->settings->raw_folder)
		capture_drop_jobs(capture);
	return check_recording(capture, lowered, diag) ? LOWER_OK : LOWER_REFUSED;
}

/*
 * Nothing is searched for in such a program. No result passes from one entry to another, so none
 * is recorded by value, or has to outlast an inference.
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

enum lower_result live_record(struct session *session, struct lowered *lowered, struct diag *diag)
{
	struct capture *capture = session->capture;
	bool brief = is_one_declared_entry(capture);
	bool goes_on = brief && !capture_has_weights(capture);

	session->rejects_probes = false;
	const struct trace *magic = run_magic(session, goes_on ? capture->traces : NULL, diag);
	struct diag why_fixed = { 0 };

	if (!magic)
		return LOWER_REFUSED;
	if (capture->gpu->interface->driver_only)
		try_moved(session, magic, brief, &why_fixed);
	else if (!run_moved(session, magic, brief, diag))
		return LOWER_REFUSED;
	enum lower_result result =
		(brief ? finish_briefly : finish_thoroughly)(session, lowered, diag);

	if (*why_fixed.text)
		lowered->why_fixed = why_fixed;
	return result;
}
