/* The verifier. A replay checks each action again as it runs it, in case the bytes have changed. */
#include "gr/internal.h"

enum gr_status gr_check_mapped(struct gr *gr, uint64_t address, uint64_t size,
			       enum gr_status failure)
{
	uint8_t *unused;

	for (uint64_t checked = 0; checked < size;) {
		uint64_t room = gr_locate(gr, address + checked, &unused);

		if (room >= size - checked)
			break;
		if (!room) {
			gr->fault.address = address;
			gr->fault.size = size;
			return gr_fail_value(gr, failure, 0, address + checked);
		}
		if (!gr->loaded && ++gr->mappings_crossed > GR_MAX_MAPPINGS_CROSSED)
			return gr_fail_value(gr, GR_E_MALFORMED, GR_MAX_MAPPINGS_CROSSED,
					     gr->mappings_crossed);
		checked += room;
		/* The rest can only be in the next mapping, so that spares a search. */
		gr->recent_mapping = (gr->recent_mapping + 1) % gr->summary.mappings;
	}
	return GR_OK;
}

enum gr_status gr_check_mappings(struct gr *gr, struct gr_mapping *copy)
{
	uint64_t end = 0;

	gr->summary.gpu_bytes = 0;
	for (uint32_t i = 0; i < gr->summary.mappings; i++) {
		struct gr_mapping local;
		const struct gr_mapping *mapping = gr_read_mapping(gr, i, copy ? &copy[i] : &local);

		gr->fault.offset = (uint64_t)(gr->sections[GR_SECTION_MAPPINGS].start - gr->file) +
				   (uint64_t)i * GR_MAPPING_SIZE;
		gr->fault.address = mapping->address;
		gr->fault.size = mapping->size;
		if (mapping->access == (GR_ACCESS_WRITE | GR_ACCESS_EXECUTE))
			return GR_E_MAP_WRITE_EXECUTE;
		if (mapping->access > GR_ACCESS_EXECUTE || !mapping->size ||
		    mapping->size % GR_PAGE_SIZE ||
		    !gr_fits(mapping->address, mapping->size, 1ULL << gr->backend.address_bits))
			return GR_E_MAP_RANGE;
		if (mapping->address < end)
			return GR_E_MAP_OVERLAP;
		end = mapping->address + mapping->size;
		gr->summary.gpu_bytes += mapping->size;
	}
	gr->fault.address = gr->fault.size = 0;
	return GR_OK;
}

enum gr_status gr_check_memory_cap(struct gr *gr)
{
	uint64_t cap = gr_memory_cap(gr);

	gr->tables.size = gr->backend.table_bytes(gr);
	gr->summary.total_bytes = gr->summary.gpu_bytes + gr->tables.size + gr_lists_size(gr);
	if (gr->summary.total_bytes > gr_min(cap, SIZE_MAX))
		return gr_fail_value(gr, GR_E_MEMORY_CAP, cap, gr->summary.total_bytes);
	return GR_OK;
}

static enum gr_status check_upload(struct gr *gr, struct gr_progress *progress,
				   const struct gr_action *action)
{
	uint64_t start = 0, address;

	/* Uploads may not share data, so the verifier's work keeps step with the file's size. */
	if (action->upload.packing >= GR_PACKINGS || action->upload.offset < progress->data_end ||
	    !gr_fits(action->upload.offset, action->upload.size,
		     gr->sections[GR_SECTION_DATA].size) ||
	    action->upload.extents > UINT32_MAX ||
	    action->upload.extents * GR_EXTENT_SIZE > action->upload.size)
		return GR_E_MALFORMED;
	progress->data_end = action->upload.offset + action->upload.size;
	for (uint64_t i = 0; i < action->upload.extents; i++) {
		uint64_t end = gr_read_extent(gr, action, i, &address);

		if (end <= start)
			return GR_E_MALFORMED;
		GR_TRY(gr_check_mapped(gr, address, end - start, GR_E_DATA_UNMAPPED));
		start = end;
	}
	return GR_OK;
}

static enum gr_status check_copy(struct gr *gr, const struct gr_action *action)
{
	uint64_t target = action->copy.target, source = action->copy.source;

	GR_TRY(gr_check_mapped(gr, target, action->copy.size, GR_E_DATA_UNMAPPED));
	GR_TRY(gr_check_mapped(gr, source, action->copy.size, GR_E_DATA_UNMAPPED));
	return gr_min(target - source, source - target) < action->copy.size ? GR_E_MALFORMED
									    : GR_OK;
}

static enum gr_status check_memory_action(struct gr *gr, struct gr_progress *progress,
					  const struct gr_action *action)
{
	if (progress->job_running)
		return GR_E_ORDER;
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
		return action->port < gr->summary.ports ? GR_OK : GR_E_MALFORMED;
	default:
		return GR_E_MALFORMED;
	}
}

static enum gr_status add_time(struct gr *gr, struct gr_progress *progress, uint64_t duration_ns)
{
	uint64_t cap = gr->options.time_cap_ns;

	progress->time_ns += gr_min(duration_ns, UINT64_MAX - progress->time_ns);
	return cap && progress->time_ns > cap
		       ? gr_fail_value(gr, GR_E_TIME_CAP, cap, progress->time_ns)
		       : GR_OK;
}

static enum gr_status add_wait(struct gr *gr, struct gr_progress *progress, uint64_t timeout_us)
{
	if (!timeout_us || timeout_us > GR_MAX_TIMEOUT_US)
		return gr_fail_value(gr, GR_E_WAIT_UNBOUNDED, GR_MAX_TIMEOUT_US, timeout_us);
	if (progress->job_running && gr->options.job_timeout_us)
		timeout_us = gr_min(gr->options.job_timeout_us, GR_MAX_TIMEOUT_US);
	progress->timeout_ns = timeout_us * GR_NS_PER_US;
	return add_time(gr, progress, progress->timeout_ns);
}

static enum gr_status check_access(struct gr *gr, struct gr_progress *progress,
				   const struct gr_action *action)
{
	bool write = action->opcode == GR_OP_WRITE;

	if ((action->access.reg | action->access.value | action->access.mask) > UINT32_MAX)
		return GR_E_MALFORMED;
	if (action->opcode == GR_OP_WAIT)
		return add_wait(gr, progress, action->poll.timeout_us);
	if (action->access.flags > (write ? GR_SAVED : GR_SAVED | GR_CHANGES_STATE))
		return GR_E_MALFORMED;
	if (action->access.flags & GR_SAVED) {
		if (write && !progress->has_saved)
			return GR_E_ORDER;
		progress->has_saved = true;
	}
	return GR_OK;
}

/* For a mark that must alternate with its opposite. */
static enum gr_status turn(bool *state, bool to)
{
	bool was = *state;

	*state = to;
	return was == to ? GR_E_ORDER : GR_OK;
}

static enum gr_status check_device_action(struct gr *gr, struct gr_progress *progress,
					  const struct gr_action *action)
{
	switch (action->opcode) {
	case GR_OP_WAIT_INTERRUPT:
		if (action->interrupt.line >= gr->backend.line_count)
			return GR_E_MALFORMED;
		GR_TRY(add_wait(gr, progress, action->interrupt.timeout_us));
		if (action->interrupt.line == gr->backend.job_line)
			GR_TRY(turn(&progress->job_running, false));
		return turn(&progress->in_handler, true);
	case GR_OP_END_INTERRUPT:
		return turn(&progress->in_handler, false);
	case GR_OP_BEGIN_JOB:
	case GR_OP_END_JOB:
		return progress->job_running
			       ? GR_E_ORDER
			       : turn(&progress->in_bracket, action->opcode == GR_OP_BEGIN_JOB);
	case GR_OP_RUN_JOB:
		if (!progress->table_set || progress->in_bracket)
			return GR_E_ORDER;
		GR_TRY(turn(&progress->job_running, true));
		GR_TRY(add_wait(gr, progress, action->job.timeout_us));
		return turn(&progress->job_running, false);
	case GR_OP_RESET:
		progress->table_set = false;
		return progress->job_running ? GR_E_ORDER : GR_OK;
	case GR_OP_SET_PAGE_TABLE:
		return turn(&progress->table_set, true);
	case GR_OP_FLUSH:
		return action->scope < GR_FLUSH_SCOPES ? GR_OK : GR_E_MALFORMED;
	default:
		return check_access(gr, progress, action);
	}
}

static enum gr_status check_action(struct gr *gr, struct gr_progress *progress,
				   const struct gr_action *action)
{
	if (action->delay_ns) {
		if (action->delay_ns > GR_MAX_DELAY_NS)
			return gr_fail_value(gr, GR_E_WAIT_UNBOUNDED,
					     GR_MAX_DELAY_NS / GR_NS_PER_US,
					     action->delay_ns / GR_NS_PER_US);
		GR_TRY(add_time(gr, progress, action->delay_ns));
	}
	if (gr_is_memory_action(action))
		return check_memory_action(gr, progress, action);
	GR_TRY(check_device_action(gr, progress, action));
	return gr->backend.check_action(gr, progress, action);
}

enum gr_status gr_walk_begin(struct gr *gr, struct gr_walk *walk, uint32_t entry, bool table_set)
{
	gr->fault.entry = entry;
	GR_TRY(gr_read_entry(gr, entry, &walk->entry));
	gr_section_reader(gr, GR_SECTION_ACTIONS, walk->entry.offset, &walk->reader);
	gr_zero(&walk->progress, sizeof(walk->progress));
	walk->progress.table_set = table_set;
	return GR_OK;
}

enum gr_status gr_walk_next(struct gr *gr, struct gr_walk *walk, uint32_t index)
{
	gr->fault.action = walk->entry.first_action + index;
	GR_TRY(gr_read_action(gr, &walk->reader, &walk->action));
	return check_action(gr, &walk->progress, &walk->action);
}

enum gr_status gr_check_entry_end(struct gr *gr, const struct gr_progress *progress)
{
	gr->fault.action = GR_NONE;
	return progress->job_running || progress->in_handler || progress->in_bracket ? GR_E_ORDER
										     : GR_OK;
}

static enum gr_status check_ports(struct gr *gr)
{
	struct gr_port port;

	for (uint32_t i = 0; i < gr->summary.ports; i++) {
		gr->fault.port = i;
		GR_TRY(gr_read_port(gr, i, &port));
		GR_TRY(gr_check_mapped(gr, port.address, port.span, GR_E_PORT_UNMAPPED));
		gr->has_state |= port.info.role == GR_ROLE_STATE;
		gr->limits_inputs |= port.info.domain && port.info.role != GR_ROLE_OUTPUT;
	}
	gr->fault.port = GR_NONE;
	return GR_OK;
}

static enum gr_status check_entries(struct gr *gr)
{
	bool has_init = gr_has_init(gr), init_sets_table = false;
	uint64_t data_end = 0, offset = 0, listed = 0;
	struct gr_walk walk;

	gr->init_only_copies = has_init;
	for (uint32_t i = 0; i < gr->summary.entries; i++) {
		GR_TRY(gr_walk_begin(gr, &walk, i, init_sets_table));
		if (walk.entry.first_action != gr->summary.actions || walk.entry.offset != offset)
			return GR_E_MALFORMED;
		GR_TRY(gr_check_lists(gr, i, &walk.entry, &listed));
		walk.progress.data_end = data_end;
		for (uint32_t j = 0; j < walk.entry.action_count; j++) {
			gr->summary.actions++;
			GR_TRY(gr_walk_next(gr, &walk, j));
			gr->init_only_copies &= i || !gr_is_in_job(&walk);
		}
		GR_TRY(gr_check_entry_end(gr, &walk.progress));
		if (has_init && !i)
			init_sets_table = walk.progress.table_set;
		/* Any entry may come next, so each must leave the tables as init did. */
		if (walk.progress.table_set != init_sets_table && has_init)
			return GR_E_ORDER;
		data_end = walk.progress.data_end;
		offset = (uint64_t)(walk.reader.next - gr->sections[GR_SECTION_ACTIONS].start);
		if (walk.progress.time_ns > gr->summary.longest_entry_ns)
			gr->summary.longest_entry_ns = walk.progress.time_ns;
	}
	gr->fault.entry = GR_NONE;
	return offset != gr->sections[GR_SECTION_ACTIONS].size || (has_init && !gr->summary.entries)
		       ? GR_E_MALFORMED
		       : GR_OK;
}

enum gr_status gr_check_container(struct gr *gr, const void *file, size_t size)
{
	gr_zero(&gr->summary, sizeof(gr->summary));
	gr->recent_mapping = gr->mappings_crossed = 0;
	gr->has_state = gr->limits_inputs = false;
	GR_TRY(gr_open(gr, file, size));
	if (gr->header[GR_HEADER_FAMILY] != gr->backend.family)
		return gr_fail_value(gr, GR_E_GPU_UNKNOWN, 0, gr->header[GR_HEADER_PRODUCT]);
	GR_TRY(gr->backend.check_target(gr));
	GR_TRY(gr_check_mappings(gr, NULL));
	GR_TRY(gr_check_memory_cap(gr));
	GR_TRY(check_ports(gr));
	return check_entries(gr);
}
