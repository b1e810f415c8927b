/*
 * Sorts events into jobs. Each of the driver's queues has a thread that submits its jobs, and one
 * more cleans the caches, so their accesses come mixed. A job's interrupt shows in a status bit.
 */
#include <inttypes.h>
#include <string.h>

#include "analysis/activity.h"
#include "base/bytes.h"
#include "base/keymap.h"
#include "base/limits.h"
#include "gpu/interface/v3d/v3d.h"
#include "src/grrec-capture/import/ftrace/files.h"

struct sorter {
	struct ftrace *trace;
	struct diag *diag;
	struct keymap pending;  /* ftrace_events, by thread */
	struct keymap starting; /* the last buffer to start at each address, counted from 1 */
	uint8_t *mapped;        /* a flag for each page */
	/* Steps, counted from 1; 0 is none. */
	size_t running[GPU_MAX_OPERATIONS], last_ended, cleaning;
	ftrace_indices uncleaned; /* compute jobs, in the order that they ended */
	size_t cleaned;           /* of those */
	uint64_t sequences[FTRACE_QUEUES];
	unsigned open_flushes;
};

static struct ftrace_step *step_at(const struct sorter *sorter, size_t number)
{
	return &sorter->trace->steps.items[number - 1];
}

static struct ftrace_step *add_step(struct sorter *sorter, const struct ftrace_event *event)
{
	ARRAY_PUSH(sorter->trace->steps, (struct ftrace_step){ .event = *event });
	return step_at(sorter, sorter->trace->steps.count);
}

static ftrace_events *pending_of(struct sorter *sorter, const struct ftrace_event *event)
{
	return keymap_get(&sorter->pending, event->thread, sizeof(ftrace_events));
}

static bool map(struct sorter *sorter, const struct ftrace_event *event)
{
	struct ftrace *trace = sorter->trace;
	uint8_t *pages = sorter->mapped + event->address / GR_PAGE_SIZE;
	size_t *number = keymap_get(&sorter->starting, event->address, sizeof(*number));
	struct ftrace_buffer *old = *number ? &trace->buffers.items[*number - 1] : NULL;

	if (event->kind == FTRACE_UNMAP && old && old->size == event->size) {
		old->end_job = trace->job_count;
		add_step(sorter, event);
		memset(pages, false, event->size / GR_PAGE_SIZE);
		*number = 0;
		return true;
	}
	if (memchr(pages, true, event->size / GR_PAGE_SIZE))
		return diag_fail(sorter->diag,
				 "the range at 0x%" PRIx64
				 " overlaps another buffer; events are lost or garbled, so record "
				 "the trace again",
				 event->address);
	/* Of a buffer from before the trace. */
	if (event->kind == FTRACE_UNMAP)
		return true;
	if (trace->buffers.count == LIMIT_TRACE_REGIONS)
		return diag_fail(sorter->diag, "more buffers than the limit of %d",
				 LIMIT_TRACE_REGIONS);
	add_step(sorter, event)->buffer = trace->buffers.count;
	ARRAY_PUSH(trace->buffers, (struct ftrace_buffer){ event->address, event->size,
							   trace->job_count, SIZE_MAX });
	memset(pages, true, event->size / GR_PAGE_SIZE);
	*number = trace->buffers.count;
	return true;
}

static bool start_job(struct sorter *sorter, const struct ftrace_event *event,
		      const struct gpu_operation *operation)
{
	size_t *running = &sorter->running[operation - v3d_interface.operations.items];

	if (*running)
		return diag_fail(sorter->diag,
				 "a job starts before the interrupt of the one from line %u; "
				 "events are lost, so record the trace again",
				 step_at(sorter, *running)->event.line);
	struct ftrace_step *job = add_step(sorter, event);
	ftrace_events *pending = pending_of(sorter, event);

	job->operation = operation;
	job->before = *pending;
	*pending = (ftrace_events){ 0 };
	*running = sorter->trace->steps.count;
	sorter->trace->job_count++;
	return true;
}

static bool handle_interrupt(struct sorter *sorter, const struct ftrace_event *read)
{
	bool hub = read->reg->id == V3D_HUB_INT_STS;

	if (read->value & (hub ? V3D_HUB_INT_MMU : V3D_INT_GMPV))
		return diag_fail(sorter->diag, "the GPU reports a memory fault, so the traced run "
					       "went wrong; mend the program, and record it again");
	if (!hub && read->value & V3D_INT_OUTOMEM)
		return diag_fail(sorter->diag,
				 "the binner asks for more memory, at a time that no replay can "
				 "foresee; give it more at the start, and record again");
	for (size_t i = 0; i < v3d_interface.operations.count; i++) {
		const struct gpu_operation *operation = &v3d_interface.operations.items[i];

		if (operation->status != read->reg->id || !(read->value & operation->bits))
			continue;
		if (!sorter->running[i])
			return diag_fail(sorter->diag,
					 "an interrupt for a job that the trace did not start; "
					 "start tracing before the program");
		sorter->last_ended = sorter->running[i];
		sorter->running[i] = 0;
		step_at(sorter, sorter->last_ended)->interrupt = *read;
		if (!operation->opaque)
			ARRAY_PUSH(sorter->uncleaned, sorter->last_ended);
	}
	return true;
}

/* Linux cleans after each compute job, in their order, and after another if the program asks. */
static bool add_cleaning(struct sorter *sorter, const struct ftrace_event *write)
{
	struct ftrace_event wait = *write;

	if (!sorter->cleaning)
		sorter->cleaning = sorter->cleaned < sorter->uncleaned.count
					   ? sorter->uncleaned.items[sorter->cleaned++]
					   : sorter->last_ended;
	if (!sorter->cleaning)
		return diag_fail(sorter->diag, "the caches are cleaned before any job has ended; "
					       "start tracing before the program");
	/* The traced driver does not look at TMUWCF, which is the bit that it means to wait for. */
	wait.kind = FTRACE_WAIT;
	wait.value = 0;
	wait.mask = V3D_L2TCACTL_L2TFLS | (write->value & V3D_L2TCACTL_TMUWCF);
	ARRAY_PUSH(step_at(sorter, sorter->cleaning)->after, *write);
	ARRAY_PUSH(step_at(sorter, sorter->cleaning)->after, wait);
	return true;
}

/* The wait after a cache command stands for these. */
static void note_poll(struct sorter *sorter, const struct ftrace_event *read)
{
	if (!sorter->cleaning)
		return;
	const ftrace_events *after = &step_at(sorter, sorter->cleaning)->after;
	struct ftrace_event *wait = &after->items[after->count - 1];

	wait->line = read->line;
	wait->time_ns = read->time_ns;
	if (wait[-1].value & V3D_L2TCACTL_FLM_CLEAN && !(read->value & wait->mask))
		sorter->cleaning = 0;
}

static bool sort_write(struct sorter *sorter, const struct ftrace_event *write)
{
	uint32_t id = write->reg->id;

	if (id == V3D_MMU_CTL && write->value & V3D_MMU_CTL_TLB_CLEAR)
		add_step(sorter, write);
	if (write->reg->driver_only || id == V3D_CTL_INT_CLR || id == V3D_HUB_INT_CLR)
		return true;
	ARRAY_FOR_EACH(operation, v3d_interface.operations) {
		if (operation->start == id && operation->unit == GPU_UNIT_JOB)
			return start_job(sorter, write, operation);
		if (operation->start == id && write->value & operation->when)
			return add_cleaning(sorter, write);
	}
	ftrace_events *pending = pending_of(sorter, write);

	ARRAY_PUSH(*pending, *write);
	return true;
}

static bool sort_read(struct sorter *sorter, const struct ftrace_event *read)
{
	uint32_t id = read->reg->id;

	if (id == V3D_CTL_INT_STS || id == V3D_HUB_INT_STS)
		return read->kind == FTRACE_WAIT || handle_interrupt(sorter, read);
	if (id == V3D_CTL_L2TCACTL && read->kind == FTRACE_READ)
		note_poll(sorter, read);
	else if (read->reg->read == GPU_READ_CONSTANT)
		add_step(sorter, read);
	return true;
}

static bool check_sequence(struct sorter *sorter, const struct ftrace_event *submit)
{
	uint64_t last = sorter->sequences[submit->queue];

	sorter->sequences[submit->queue] = submit->sequence;
	return !last || submit->sequence == last + 1 ||
	       diag_fail(sorter->diag,
			 "job number %" PRIu64 " follows %" PRIu64
			 " in its queue, so events are lost or two traces were joined; record the "
			 "trace again",
			 submit->sequence, last);
}

static bool sort_event(struct sorter *sorter, const struct ftrace_event *event)
{
	ftrace_events *pending;

	switch (event->kind) {
	case FTRACE_READ:
	case FTRACE_WAIT:
		return sort_read(sorter, event);
	case FTRACE_WRITE:
		return sort_write(sorter, event);
	case FTRACE_MAP:
	case FTRACE_UNMAP:
		return map(sorter, event);
	case FTRACE_SUBMIT:
		return check_sequence(sorter, event);
	case FTRACE_FLUSH_BEGIN:
		sorter->open_flushes++;
		return true;
	case FTRACE_FLUSH_END:
		sorter->open_flushes -= sorter->open_flushes != 0;
		return true;
	case FTRACE_RESET:
		return diag_fail(sorter->diag, "the driver resets the GPU, so a job hung in the "
					       "traced run; mend the program, and record it again");
	default:
		pending = pending_of(sorter, event);
		ARRAY_PUSH(*pending, *event);
		return true;
	}
}

static bool check_end(struct sorter *sorter)
{
	static const char advice[] = "it is truncated, so copy or record it again";

	for (size_t i = 0; i < COUNT_OF(sorter->running); i++)
		if (sorter->running[i])
			return diag_fail(sorter->diag,
					 "the trace ends before the interrupt of the job that "
					 "starts on line %u; %s",
					 step_at(sorter, sorter->running[i])->event.line, advice);
	ARRAY_FOR_EACH(thread, sorter->pending.keys)
		ARRAY_FOR_EACH(event, *(ftrace_events *)keymap_find(&sorter->pending, *thread))
			if (event->kind == FTRACE_WRITE)
				return diag_fail(sorter->diag,
						 "the trace ends before the start of the job that "
						 "line %u prepares; %s",
						 event->line, advice);
	if (sorter->cleaning || sorter->cleaned < sorter->uncleaned.count)
		return diag_fail(sorter->diag,
				 "the trace ends before a job's results have left the caches; %s",
				 advice);
	if (sorter->open_flushes)
		return diag_fail(sorter->diag, "the trace ends during a flush of the MMU; %s",
				 advice);
	return sorter->trace->job_count ||
	       diag_fail(sorter->diag, "the trace has no job; turn on all the v3d events, and run "
				       "the program while tracing");
}

bool ftrace_find_steps(struct ftrace *trace, struct diag *diag)
{
	struct sorter sorter = { .trace = trace,
				 .diag = diag,
				 .mapped = xcalloc(
					 1, (size_t)1 << (V3D_ADDRESS_BITS - GR_PAGE_SHIFT)) };
	bool ok = true;

	for (size_t i = 0; ok && i < trace->events.count; i++)
		ok = sort_event(&sorter, &trace->events.items[i]) ||
		     diag_wrap(diag, "%s:%u: ", trace->path, trace->events.items[i].line);
	ok = ok &&
	     (check_end(&sorter) || diag_wrap(diag, "%s:%u: ", trace->path, trace->last_line));
	ARRAY_FOR_EACH(buffer, trace->buffers)
		buffer->end_job = MIN(buffer->end_job, trace->job_count);
	ARRAY_FOR_EACH(thread, sorter.pending.keys)
		ARRAY_FREE(*(ftrace_events *)keymap_find(&sorter.pending, *thread));
	keymap_free(&sorter.pending);
	keymap_free(&sorter.starting);
	free(sorter.mapped);
	ARRAY_FREE(sorter.uncleaned);
	return ok;
}
