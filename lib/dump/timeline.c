#include "dump/timeline.h"

#include "analysis/activity.h"
#include "recording/describe.h"
#include "recording/operands.h"

enum {
	STEP_NS = 1000
};

#define NO_SPAN SIZE_MAX

const char *const track_names[TRACKS] = { "entries", "jobs",   "interrupts",
					  "waits",   "memory", "skipped idle time" };

struct builder {
	struct timeline *timeline;
	struct activity activity;
	const uint64_t *times; /* at the start of each action, before its delay */
	size_t entry, action, jobs;
	size_t open_job, open_handler, last_idle;
	uint64_t idle_ns;
	const char *label; /* of the latest job, until its bracket closes */
};

static size_t add_span(struct builder *builder, enum track track, uint64_t start_ns,
		       uint64_t end_ns)
{
	ARRAY_PUSH(builder->timeline->spans,
		   (struct span){ track, start_ns, end_ns, builder->idle_ns, builder->entry,
				  builder->action, track == TRACK_JOBS ? builder->jobs++ : 0,
				  builder->label });
	return builder->timeline->spans.count - 1;
}

static void end_span(struct builder *builder, size_t *span, uint64_t end_ns)
{
	if (*span != NO_SPAN)
		builder->timeline->spans.items[*span].end_ns = end_ns;
	*span = NO_SPAN;
}

/* Delays between the accesses of one quiet stretch make one span. */
static void add_idle(struct builder *builder, uint64_t start_ns, uint64_t end_ns)
{
	struct span *spans = builder->timeline->spans.items;

	if (builder->last_idle + 1 == builder->timeline->spans.count &&
	    spans[builder->last_idle].end_ns == start_ns)
		spans[builder->last_idle].end_ns = end_ns;
	else
		builder->last_idle = add_span(builder, TRACK_IDLE, start_ns, end_ns);
	builder->idle_ns += end_ns - start_ns;
}

static void add_action(struct builder *builder, const struct action *action)
{
	uint64_t start = builder->times[builder->action], end = builder->times[builder->action + 1];
	enum gr_opcode opcode = action->opcode;
	bool waits = action_waits(action);
	bool was_busy = activity_is_busy(&builder->activity, GPU_UNIT_ANY);

	if (builder->timeline->clock == CLOCK_RECORDED && !waits) {
		if (!was_busy && end > start)
			add_idle(builder, start, end);
		start = end;
	}
	if (action_is_job(action) || opcode == GR_OP_END_JOB)
		builder->label = action->label;
	activity_apply(&builder->activity, action);
	bool has_job = activity_is_busy(&builder->activity, GPU_UNIT_JOB);

	if (has_job && builder->open_job == NO_SPAN)
		builder->open_job = add_span(builder, TRACK_JOBS, start, end);
	if (!has_job)
		end_span(builder, &builder->open_job, end);
	if (opcode == GR_OP_RUN_JOB)
		add_span(builder, TRACK_JOBS, start, end);
	if (waits || opcode == GR_OP_RUN_JOB)
		add_span(builder, TRACK_WAITS, start, end);
	if (opcode == GR_OP_WAIT_INTERRUPT)
		builder->open_handler = add_span(builder, TRACK_INTERRUPTS, end, end);
	if (opcode == GR_OP_RUN_JOB)
		add_span(builder, TRACK_INTERRUPTS, end, end);
	if (opcode == GR_OP_END_INTERRUPT)
		end_span(builder, &builder->open_handler, end);
	if (action_moves_bytes(action))
		add_span(builder, TRACK_MEMORY, start, end);
}

static void add_entry(struct builder *builder, const struct entry *entry)
{
	uint64_t end_ns = builder->times[builder->action + entry->actions.count];

	builder->idle_ns = 0;
	builder->last_idle = NO_SPAN;
	add_span(builder, TRACK_ENTRIES, builder->times[builder->action], end_ns);
	ARRAY_FOR_EACH(action, entry->actions) {
		add_action(builder, action);
		builder->action++;
	}
	end_span(builder, &builder->open_job, end_ns);
	end_span(builder, &builder->open_handler, end_ns);
	builder->entry++;
}

/* A folded job has lost its time, so one of those means that the delays are not the whole story. */
static bool add_up_delays(const struct recording *recording, uint64_t *times)
{
	bool folded = false;

	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			folded |= action->opcode == GR_OP_RUN_JOB;
			if (__builtin_add_overflow(times[0], action->delay_ns, &times[1]))
				return false;
			times++;
		}
	}
	return !folded && *times;
}

void timeline_make(struct timeline *timeline, const struct recording *recording)
{
	size_t count = recording_action_count(recording);
	uint64_t *times = xcalloc(count + 1, sizeof(*times));
	struct builder builder = { .timeline = timeline,
				   .activity.interface = recording->sku->interface,
				   .times = times,
				   .open_job = NO_SPAN,
				   .open_handler = NO_SPAN };

	*timeline = (struct timeline){ .recording = recording };
	if (!add_up_delays(recording, times))
		timeline->clock = time_on_model(recording, times) ? CLOCK_MODEL : CLOCK_STEPS;
	for (size_t i = 0; timeline->clock == CLOCK_STEPS && i <= count; i++)
		times[i] = i * STEP_NS;
	ARRAY_FOR_EACH(entry, recording->entries)
		add_entry(&builder, entry);
	free(times);
}

void timeline_free(struct timeline *timeline)
{
	ARRAY_FREE(timeline->spans);
}

const char *timeline_clock_text(const struct timeline *timeline)
{
	static const char *const texts[] = {
		[CLOCK_RECORDED] = "Times are as recorded.",
		[CLOCK_MODEL] =
			"The file keeps no times, so these are the software GPU's estimates, on "
			"inputs of zero.",
		[CLOCK_STEPS] = "The file keeps no times and does not replay, so each action is "
				"given 1 us.",
	};

	return texts[timeline->clock];
}

char *span_name(const struct timeline *timeline, const struct span *span)
{
	const struct recording *recording = timeline->recording;
	const struct action *action = recording_action_at(recording, span->action);

	if (span->track == TRACK_ENTRIES)
		return xstrdup(recording->entries.items[span->entry].name);
	if (span->track == TRACK_JOBS)
		return xstrdup(job_name(span->job, span->label).text);
	if (span->track == TRACK_IDLE)
		return xstrdup("idle");
	if (action->opcode == GR_OP_RUN_JOB)
		return xstrdup(span->track == TRACK_WAITS ? "wait for job" : "job interrupt");
	const struct operand *first = opcodes[action->opcode].operands;
	struct operand_text subject = operand_format(recording, first, operand_get(action, first));

	if (span->track == TRACK_INTERRUPTS)
		return xasprintf("%s interrupt", subject.text);
	if (span->track == TRACK_WAITS)
		return xasprintf("wait for %s", subject.text);
	return action_names_port(action)
		       ? xasprintf("%s %s", opcodes[action->opcode].name, subject.text)
		       : xstrdup(opcodes[action->opcode].name);
}
