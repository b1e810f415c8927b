/*
 * A guard may act on the next inference, as when a large result resets the state. Those jobs are
 * not recorded, so what the CPU writes before them is held to the user's run.
 */
#include <inttypes.h>

#include "capture/live/live.h"
#include "capture/trace/spot.h"

static bool differs(const struct trace *one, const struct trace *other, struct spot word)
{
	return spot_read(one, word, WORD) != spot_read(other, word, WORD);
}

static bool cpu_changed(const struct trace *trace, struct spot word)
{
	return spot_cpu_wrote_since(trace, BEFORE_JOB(word.job) - 1, word, WORD);
}

struct holder {
	const struct capture *capture;
	struct lowered *lowered;
	const struct trace *trace;
	struct ranges supplied; /* by ports and copies */
};

static bool departs(struct holder *holder, struct spot word)
{
	const struct capture *capture = holder->capture;
	const struct trace *user = capture->traces;
	uint64_t address = spot_address(user, word);
	bool changed = cpu_changed(holder->trace, word), is_usual = false, varies = false;

	if ((!changed && !cpu_changed(user, word)) ||
	    ranges_touch(&holder->supplied, address, WORD))
		return false;
	for (const struct trace *run = user; run < user + capture->trace_count; run++) {
		if (run == holder->trace || run->kind == TRACE_MOVED || !run->jobs.count)
			continue;
		is_usual = is_usual || cpu_changed(run, word);
		varies = varies || (trace_is_real(run) && differs(run, user, word));
	}
	if (!is_usual && ranges_touch(&holder->lowered->state, address, WORD))
		return true;
	/* What differs between ordinary runs is an input, or a stray byte. */
	return word.job >= holder->lowered->end_job && !(is_usual && varies) &&
	       differs(holder->trace, user, word);
}

static bool hold_changes(struct holder *holder, size_t job, const page_changes *changes,
			 struct diag *diag)
{
	const struct trace *user = holder->capture->traces;

	ARRAY_FOR_EACH(change, *changes) {
		struct spot word = { job, change->buffer, (uint64_t)change->index * GPU_PAGE_SIZE };

		if (trace_page(user, word.buffer, change->index, BEFORE_JOB(job)) ==
			    trace_page(holder->trace, word.buffer, change->index,
				       BEFORE_JOB(job)) &&
		    trace_page(user, word.buffer, change->index, BEFORE_JOB(job) - 1) ==
			    trace_page(holder->trace, word.buffer, change->index,
				       BEFORE_JOB(job) - 1))
			continue;
		for (size_t i = 0; i < GPU_PAGE_SIZE / WORD; i++, word.offset += WORD)
			if (departs(holder, word))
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
	struct holder holder = { capture, lowered, .trace = trace };
	struct inferences loop = inferences_find(capture);
	size_t end =
		loop.later.count ? inferences_end(&loop, capture->traces, 0) : lowered->end_job;
	bool ok = true;

	ARRAY_FOR_EACH(port, lowered->recording.ports)
		if (port->role != GR_ROLE_OUTPUT)
			ranges_add(&holder.supplied, port->address, port_span(port));
	ARRAY_FOR_EACH(entry, lowered->recording.entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->opcode == GR_OP_COPY)
				ranges_add_written(&holder.supplied, action);
	/* Within the recorded inference, only state is beyond what follow_trace() compares. */
	for (size_t job = lowered->state.list.count ? lowered->first_job : lowered->end_job;
	     ok && job < end; job++)
		ok = hold_changes(&holder, job, &trace->jobs.items[job].by_cpu, diag) &&
		     hold_changes(&holder, job, &capture->traces[0].jobs.items[job].by_cpu, diag);
	ranges_free(&holder.supplied);
	ARRAY_FREE(loop.later);
	return ok;
}
