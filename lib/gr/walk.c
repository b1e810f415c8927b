/* Reads actions and checks them, by the rules that every hardware interface has. */
#include "gr/internal.h"

static gr_result check_upload(struct gr *gr, struct gr_progress *progress,
			      const struct gr_action *action)
{
	uint64_t start = 0, address;

	if (action->upload.packing >= GR_PACKINGS)
		return GR_REASON_OPERAND;
	/* Uploads may not share data, so the verifier's work keeps step with the file's size. */
	if (action->upload.offset < progress->data_end ||
	    !gr_fits(action->upload.offset, action->upload.size,
		     gr->sections[GR_SECTION_DATA].size) ||
	    action->upload.extents > UINT32_MAX ||
	    action->upload.extents * GR_EXTENT_SIZE > action->upload.size)
		return GR_REASON_UPLOAD_DATA;
	progress->data_end = action->upload.offset + action->upload.size;
	for (uint64_t i = 0; i < action->upload.extents; i++) {
		uint64_t end = gr_read_extent(gr, action, i, &address);

		if (end <= start)
			return GR_REASON_UPLOAD_EXTENT;
		GR_TRY(gr_check_mapped(gr, address, end - start, GR_E_DATA_UNMAPPED));
		start = end;
	}
	return GR_OK;
}

static gr_result check_copy(struct gr *gr, const struct gr_action *action)
{
	uint64_t target = action->copy.target, source = action->copy.source;

	GR_TRY(gr_check_mapped(gr, target, action->copy.size, GR_E_DATA_UNMAPPED));
	GR_TRY(gr_check_mapped(gr, source, action->copy.size, GR_E_DATA_UNMAPPED));
	return gr_min(target - source, source - target) < action->copy.size ? GR_REASON_COPY_OVERLAP
									    : GR_OK;
}

static gr_result check_memory_action(struct gr *gr, struct gr_progress *progress,
				     const struct gr_action *action)
{
	if (progress->job_running)
		return GR_REASON_JOB_RUNNING;
	switch (action->opcode) {
	case GR_OP_UPLOAD:
		return check_upload(gr, progress, action);
	case GR_OP_FILL:
		return gr_check_mapped(gr, action->fill.address, action->fill.size,
				       GR_E_DATA_UNMAPPED);
	case GR_OP_COPY:
		return check_copy(gr, action);
	case GR_OP_COPY_IN:
	case GR_OP_COPY_OUT:
		return action->port < gr->summary.ports ? GR_OK : GR_REASON_OPERAND;
	default:
		return GR_REASON_OBJECT_ACTION;
	}
}

static gr_result add_time(struct gr *gr, struct gr_progress *progress, uint64_t duration_ns)
{
	uint64_t cap = gr->options.time_cap_ns;

	progress->time_ns += gr_min(duration_ns, UINT64_MAX - progress->time_ns);
	return cap && progress->time_ns > cap
		       ? gr_fail_value(gr, GR_E_TIME_CAP, cap, progress->time_ns)
		       : GR_OK;
}

static gr_result add_wait(struct gr *gr, struct gr_progress *progress, uint64_t timeout_us)
{
	if (!timeout_us || timeout_us > GR_MAX_TIMEOUT_US)
		return gr_fail_value(gr, GR_REASON_TIMEOUT_RANGE, GR_MAX_TIMEOUT_US, timeout_us);
	if (progress->job_running && gr->options.job_timeout_us)
		timeout_us = gr_min(gr->options.job_timeout_us, GR_MAX_TIMEOUT_US);
	progress->timeout_ns = timeout_us * GR_NS_PER_US;
	return add_time(gr, progress, progress->timeout_ns);
}

static gr_result check_access(struct gr *gr, struct gr_progress *progress,
			      const struct gr_action *action)
{
	bool write = action->opcode == GR_OP_WRITE;

	if ((action->access.reg | action->access.value | action->access.mask) > UINT32_MAX)
		return GR_REASON_OPERAND;
	if (action->opcode == GR_OP_WAIT)
		return add_wait(gr, progress, action->poll.timeout_us);
	if (action->access.flags > (write ? GR_SAVED : GR_SAVED | GR_CHANGES_STATE))
		return GR_REASON_OPERAND;
	if (action->access.flags & GR_SAVED) {
		if (write && !progress->has_saved)
			return GR_REASON_NOTHING_SAVED;
		progress->has_saved = true;
	}
	return GR_OK;
}

/* Sets a state that must alternate, and returns `failure` if it had that value already. */
static gr_result turn(bool *state, bool to, gr_result failure)
{
	bool was = *state;

	*state = to;
	return was == to ? failure : GR_OK;
}

static gr_result check_device_action(struct gr *gr, struct gr_progress *progress,
				     const struct gr_action *action)
{
	const struct gr_interface *interface = gr->backend.rules.interface;

	switch (action->opcode) {
	case GR_OP_WAIT_INTERRUPT:
		if (action->interrupt.line >= interface->line_count)
			return GR_REASON_OPERAND;
		GR_TRY(add_wait(gr, progress, action->interrupt.timeout_us));
		if (action->interrupt.line == interface->job_line)
			GR_TRY(turn(&progress->job_running, false, GR_REASON_NO_JOB));
		return turn(&progress->in_handler, true, GR_REASON_IN_HANDLER);
	case GR_OP_END_INTERRUPT:
		return turn(&progress->in_handler, false, GR_REASON_NO_HANDLER);
	case GR_OP_BEGIN_JOB:
	case GR_OP_END_JOB:
		if (progress->job_running)
			return GR_REASON_BRACKET;
		return turn(&progress->in_bracket, action->opcode == GR_OP_BEGIN_JOB,
			    GR_REASON_BRACKET);
	case GR_OP_RUN_JOB:
		if (!progress->table_set)
			return GR_REASON_NO_PAGE_TABLE;
		if (progress->in_bracket)
			return GR_REASON_BRACKET;
		GR_TRY(turn(&progress->job_running, true, GR_REASON_JOB_RUNNING));
		GR_TRY(add_wait(gr, progress, action->job.timeout_us));
		progress->job_running = false;
		progress->written = 0;
		return GR_OK;
	case GR_OP_RESET:
		progress->table_set = false;
		return progress->job_running ? GR_REASON_JOB_RUNNING : GR_OK;
	case GR_OP_SET_PAGE_TABLE:
		return turn(&progress->table_set, true, GR_REASON_PAGE_TABLE_TWICE);
	case GR_OP_FLUSH:
		return action->scope < GR_FLUSH_SCOPES ? GR_OK : GR_REASON_OPERAND;
	default:
		return check_access(gr, progress, action);
	}
}

static gr_result check_action(struct gr *gr, struct gr_progress *progress,
			      const struct gr_action *action)
{
	if (action->delay_ns) {
		if (action->delay_ns > GR_MAX_DELAY_NS)
			return gr_fail_value(gr, GR_REASON_DELAY_RANGE,
					     GR_MAX_DELAY_NS / GR_NS_PER_US,
					     action->delay_ns / GR_NS_PER_US);
		GR_TRY(add_time(gr, progress, action->delay_ns));
	}
	if (gr_is_memory_action(action))
		return check_memory_action(gr, progress, action);
	GR_TRY(check_device_action(gr, progress, action));
	return gr->backend.rules.check_action(gr, progress, action);
}

gr_result gr_walk_begin(struct gr *gr, struct gr_walk *walk, uint32_t entry, bool table_set)
{
	gr_result result = gr_read_entry(gr, entry, &walk->entry);

	gr->fault.entry = entry;
	gr_note_offset(gr, walk->entry.name);
	gr_section_reader(gr, GR_SECTION_ACTIONS, walk->entry.offset, &walk->reader);
	gr_zero(&walk->progress, sizeof(walk->progress));
	walk->progress.table_set = table_set;
	walk->actions_read = 0;
	return result;
}

gr_result gr_walk_next(struct gr *gr, struct gr_walk *walk)
{
	bool was_running = walk->progress.job_running;

	walk->actions_read++;
	gr->fault.action = gr_walk_number(walk);
	gr_note_offset(gr, walk->reader.next);
	GR_TRY(gr_read_action(&walk->reader, &walk->action));
	GR_TRY(check_action(gr, &walk->progress, &walk->action));
	bool is_whole_job = walk->action.opcode == GR_OP_RUN_JOB;

	walk->starts_job = is_whole_job || (walk->progress.job_running && !was_running);
	walk->ends_job = is_whole_job || (was_running && !walk->progress.job_running);
	return GR_OK;
}

gr_result gr_walk_end(struct gr *gr, const struct gr_walk *walk)
{
	const struct gr_progress *progress = &walk->progress;

	gr->fault.action = GR_NONE;
	if (progress->job_running || progress->in_handler || progress->in_bracket)
		return GR_REASON_ENTRY_OPEN;
	return GR_OK;
}
