#include "capture/live/traced_run.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/output.h"
#include "base/progress.h"
#include "capture/live/annotations.h"
#include "capture/live/streams.h"
#include "capture/port_file.h"
#include "capture/tensors.h"
#include "capture/trace/align.h"

/* A rerun may be silent for this many times as long as the first run took in all, and this more. */
enum {
	SILENCE_FACTOR = 10,
	SILENCE_MARGIN_S = 20
};

struct attempt {
	struct session *session;
	struct trace *trace;
	struct folder folder;
	struct run run;
	struct recorder recorder;
	struct annotator annotator;
	struct diag *diag;
};

static void note_files(struct session *session)
{
	ARRAY_FOR_EACH(tensor, session->capture->tensors) {
		if (tensor->in_path && !path_is_stream(tensor->in_path, STDIN_FILENO))
			start_note_file(&session->start, tensor->in_path, true);
		if (tensor->out_path && !path_is_stream(tensor->out_path, STDOUT_FILENO))
			start_note_file(&session->start, tensor->out_path, false);
	}
	start_take_survey(&session->start);
}

static bool write_inputs(const struct attempt *attempt)
{
	bool ok = !attempt->run.is_rerun ||
		  start_prepare(&attempt->session->start, &attempt->folder, attempt->diag);

	for (size_t i = 0; ok && attempt->run.is_rerun && i < attempt->trace->values.count; i++) {
		const char *path = attempt->session->capture->tensors.items[i].in_path;
		char *overlay = path && strcmp(path, "-") != 0
					? folder_overlay_path(&attempt->folder, path)
					: NULL;

		if (overlay) {
			byte_array file =
				port_file_pack(&attempt->session->capture->tensors.items[i],
					       &attempt->trace->values.items[i].in);

			ok = file_write(overlay, file.items, file.count, attempt->diag);
			ARRAY_FREE(file);
		}
		free(overlay);
	}
	return ok;
}

static bool read_output(const struct attempt *attempt, const struct tensor *tensor,
			byte_array *value)
{
	if (path_is_stream(tensor->out_path, STDOUT_FILENO))
		return streams_read(attempt->run.streams[STDOUT_FILENO], value) ||
		       diag_fail(attempt->diag, "cannot read the program's output: %s",
				 strerror(errno));
	if (!attempt->run.is_rerun)
		return tensors_read_file(tensor, false, value, attempt->diag);
	if (!start_check_output(&attempt->session->start, &attempt->folder, tensor->out_path,
				tensor->port.name, attempt->diag))
		return false;
	char *overlay = folder_overlay_path(&attempt->folder, tensor->out_path);
	bool ok = file_read(overlay, GR_MAX_PORT_SIZE, value, attempt->diag);

	free(overlay);
	return ok;
}

static bool read_outputs(const struct attempt *attempt)
{
	const struct capture *capture = attempt->session->capture;

	for (size_t i = 0; i < capture->tensors.count; i++) {
		struct tensor *tensor = &capture->tensors.items[i];
		const byte_array *first = &capture->traces[0].values.items[i].out;
		byte_array *value = &attempt->trace->values.items[i].out;

		if (tensor->out_path &&
		    !(read_output(attempt, tensor, value) &&
		      port_file_unpack(capture, tensor, false, value, attempt->diag)))
			return false;
		if (value->count != first->count)
			return diag_fail(
				attempt->diag,
				"the output '%s' has %zu bytes, but had %zu in the first run",
				tensor->port.name, value->count, first->count);
	}
	return true;
}

/* Standard output was taken from the first run, because it is a port. */
static void pass_output_on(const struct attempt *attempt)
{
	byte_array text = { 0 };

	ARRAY_FOR_EACH(tensor, attempt->session->capture->tensors)
		if (path_is_stream(tensor->out_path, STDOUT_FILENO))
			streams_read(attempt->run.streams[STDOUT_FILENO], &text);
	if (text.count &&
	    !path_is_stream(attempt->session->settings->common.object_path, STDOUT_FILENO))
		attempt->session->settings->show_output(&text);
	ARRAY_FREE(text);
}

static bool explain_failure(const struct run *run, struct diag *diag)
{
	struct diag idle;

	if (run->is_rerun) {
		char *said = streams_last_error(run);

		if (said)
			diag_set(diag, "%s, after saying \"%s\"", diag->text, said);
		free(said);
	} else if (run->used_node && !drm_device_jobs(run->device)) {
		run_explain_no_jobs(run, &idle);
		diag_set(diag, "%s, and %s", diag->text, idle.text);
	}
	return false;
}

/* Checks that a program which ended well did what there is to record. */
static bool check_work(const struct attempt *attempt)
{
	const struct run *run = &attempt->run;

	if (attempt->annotator.skipping)
		return diag_fail(
			attempt->diag,
			"--skip %" PRIu64
			" counts inferences by grrec_input(), but the program marked only %" PRIu64
			"; it needs one more than it skips",
			attempt->session->capture->skip, attempt->annotator.inferences);
	if (!attempt->trace->jobs.count && drm_device_jobs(run->device))
		return diag_fail(attempt->diag,
				 "never used the GPU after the inferences of --skip");
	if (!run->is_rerun && !drm_device_jobs(run->device)) {
		run_explain_no_jobs(run, attempt->diag);
		return false;
	}
	return !attempt->annotator.failed ||
	       diag_fail(attempt->diag, "%s", diag_message(&attempt->annotator.failure).text);
}

static bool check_run(const struct attempt *attempt)
{
	if (!run_check(&attempt->run, attempt->diag))
		return explain_failure(&attempt->run, attempt->diag);
	if (!check_work(attempt))
		return diag_wrap(attempt->diag, "%s: ", attempt->run.command[0]);
	return read_outputs(attempt);
}

static bool run_on_device(struct attempt *attempt)
{
	struct capture *capture = attempt->session->capture;
	struct drm_identity identity = drm_device_identity(attempt->run.device);

	attempt->recorder.gpu = capture->gpu = gpu_base(identity.gpu);
	capture->product = identity.product;
	capture->cores = identity.cores;
	bool ok = folder_open(&attempt->folder, &identity, attempt->run.is_rerun, attempt->diag) &&
		  write_inputs(attempt) &&
		  streams_open(attempt->session, attempt->trace, &attempt->run, attempt->diag) &&
		  run_program(&attempt->run, attempt->diag);

	progress_clear();
	if (ok && !attempt->run.is_rerun)
		pass_output_on(attempt);
	annotator_finish(&attempt->annotator);
	if (ok && !check_run(attempt)) {
		ok = false;
		if (attempt->run.is_rerun)
			start_note_failure(&attempt->session->start, &attempt->run, attempt->diag);
	}
	streams_close(&attempt->run);
	folder_close(&attempt->folder);
	return ok;
}

static bool run_once(struct session *session, struct trace *trace, struct probe *probe,
		     struct diag *diag)
{
	const struct trace *user = &session->capture->traces[0];
	bool is_rerun = session->runs;
	char *activity = xasprintf("run %u of the program, job", ++session->runs);
	uint64_t started_ns = clock_now_ns(NULL);
	struct attempt attempt = {
		session,
		trace,
		.run = { .command = session->settings->command,
			 .folder = &attempt.folder,
			 .on_model = session->capture->on_model,
			 .streams = { STREAM_INHERITED, STREAM_INHERITED, STREAM_INHERITED },
			 .is_rerun = is_rerun,
			 .rerun_number = session->runs,
			 .silence_limit_s =
				 is_rerun ? SILENCE_FACTOR * session->first_run_s + SILENCE_MARGIN_S
					  : 0,
			 .annotate = annotator_take,
			 .context = &attempt.annotator },
		.recorder = { .trace = trace,
			      .probe = probe,
			      .activity = activity,
			      .expected_jobs = user->jobs.count,
			      .watch.may_trust = !session->watches_closely,
			      .skipping = &attempt.annotator.skipping },
		.annotator = { .session = session,
			       .recorder = &attempt.recorder,
			       .trace = trace,
			       .skipping = session->settings->skip },
		.diag = diag,
	};
	struct drm_options options = { recorder_observer(&attempt.recorder), true,
				       trace->kind == TRACE_MOVED ? trace_highest_address(user)
								  : 0 };

	trace->keeps_calls = trace_is_real(trace);
	if (trace != user)
		attempt.annotator.loop = inferences_find(session->capture);
	attempt.run.device = drm_device_open(session->settings->model, &options, diag);
	bool ok = attempt.run.device && run_on_device(&attempt);

	if (ok && trace->kind != TRACE_USER)
		trace_align(trace, trace->kind == TRACE_MOVED ? trace->repeats : user,
			    session->capture->gpu);
	if (!is_rerun)
		session->first_run_s =
			(unsigned)((clock_now_ns(NULL) - started_ns) / NS_PER_SECOND);
	drm_device_close(attempt.run.device);
	session->watches_closely |= attempt.recorder.watch.missed_a_change;
	ARRAY_FREE(attempt.recorder.watch.buffers);
	remnants_free(&attempt.recorder.remnants);
	ARRAY_FREE(attempt.recorder.buffers);
	ARRAY_FREE(attempt.annotator.loop.later);
	free(attempt.annotator.first_input);
	free(activity);
	return ok;
}

static bool run_once_more(struct session *session, struct trace *trace, struct probe *probe,
			  struct diag *diag)
{
	trace_drop_results(trace);
	return run_once(session, trace, probe, diag);
}

bool live_run(struct session *session, struct trace *trace, struct probe *probe, struct diag *diag)
{
	bool watched_closely = session->watches_closely;

	if (!session->runs)
		note_files(session);
	if (!run_once(session, trace, probe, diag) &&
	    !(start_try_other_files(&session->start) && run_once_more(session, trace, probe, diag)))
		return false;
	/* The first run can't be made again, so its caller has another stand in for it. */
	if (watched_closely == session->watches_closely || session->runs == 1)
		return true;
	return run_once_more(session, trace, probe, diag);
}
