#include "capture/live/later.h"

#include <inttypes.h>

#include "capture/trace/inferences.h"
#include "capture/trace/spot.h"

static bool differs(const struct trace *one, const struct trace *other, struct spot word)
{
	return spot_read(one, word, WORD) != spot_read(other, word, WORD);
}

static bool cpu_changed(const struct trace *trace, struct spot word)
{
	return spot_cpu_wrote_since(trace, BEFORE_JOB(word.job) - 1, word, WORD);
}

struct comparison {
	const struct capture *capture;
	struct lowered *lowered;
	const struct trace *trace;
	struct ranges supplied; /* Ports and copies write these bytes. */
};

static bool departs(struct comparison *comparison, struct spot word)
{
	const struct capture *capture = comparison->capture;
	const struct trace *user = capture->traces;
	uint64_t address = spot_address(user, word);
	bool changed = cpu_changed(comparison->trace, word), is_usual = false, varies = false;

	if ((!changed && !cpu_changed(user, word)) ||
	    ranges_touch(&comparison->supplied, address, WORD))
		return false;
	for (const struct trace *run = user; run < user + capture->trace_count; run++) {
		if (run == comparison->trace || run->kind == TRACE_MOVED || !run->jobs.count)
			continue;
		is_usual = is_usual || cpu_changed(run, word);
		varies = varies || (capture_is_evidence(capture, run) && differs(run, user, word));
	}
	if (!is_usual && ranges_touch(&comparison->lowered->state, address, WORD))
		return true;
	/* What differs between ordinary runs is an input, or a stray byte. */
	return word.job >= comparison->lowered->end_job && !(is_usual && varies) &&
	       differs(comparison->trace, user, word);
}

static bool compare_changes(struct comparison *comparison, size_t job, const page_changes *changes,
			    struct diag *diag)
{
	const struct trace *user = comparison->capture->traces;

	ARRAY_FOR_EACH(change, *changes) {
		struct spot word = { job, change->buffer, (uint64_t)change->index * GPU_PAGE_SIZE };

		if (trace_page(user, word.buffer, change->index, BEFORE_JOB(job)) ==
			    trace_page(comparison->trace, word.buffer, change->index,
				       BEFORE_JOB(job)) &&
		    trace_page(user, word.buffer, change->index, BEFORE_JOB(job) - 1) ==
			    trace_page(comparison->trace, word.buffer, change->index,
				       BEFORE_JOB(job) - 1))
			continue;
		for (size_t i = 0; i < GPU_PAGE_SIZE / WORD; i++, word.offset += WORD)
			if (departs(comparison, word))
				return diag_fail(
					diag,
					"%s: the CPU writes other bytes at 0x%" PRIx64 " before it",
					trace_job_name(user, job).text, spot_address(user, word));
	}
	return true;
}

bool follow_later_writes(const struct capture *capture, struct lowered *lowered,
			 const struct trace *trace, struct diag *diag)
{
	struct comparison comparison = { capture, lowered, .trace = trace };
	struct inferences loop = inferences_find(capture);
	size_t end =
		loop.later.count ? inferences_end(&loop, capture->traces, 0) : lowered->end_job;
	bool ok = true;

	ARRAY_FOR_EACH(port, lowered->recording.ports)
		if (port->role != GR_ROLE_OUTPUT)
			ranges_add(&comparison.supplied, port->address, port_span(port));
	ARRAY_FOR_EACH(entry, lowered->recording.entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode == GR_OP_COPY)
				ranges_add_written(&comparison.supplied, action);
	/* Within the recorded inference, only state is beyond what follow_trace() compares. */
	for (size_t job = lowered->state.list.count ? lowered->first_job : lowered->end_job;
	     ok && job < end; job++)
		ok = compare_changes(&comparison, job, &trace->jobs.items[job].by_cpu, diag) &&
		     compare_changes(&comparison, job, &capture->traces[0].jobs.items[job].by_cpu,
				     diag);
	ranges_free(&comparison.supplied);
	ARRAY_FREE(loop.later);
	return ok;
}
