/* The copies of GPU memory that let an entry run again, and going back to them. */
#include "gr/supervisor/supervisor.h"

static void mark_changing(struct gr *gr, uint64_t address, uint64_t size)
{
	uint8_t *unused;

	for (uint64_t done = 0, room;
	     done < size && (room = gr_locate(gr, address + done, &unused)); done += room)
		gr->mappings[gr->recent_mapping].changes = true;
}

/* Each port is marked only once, since the verifier bounds only that much work. */
static void mark_port(struct gr *gr, uint64_t index)
{
	struct gr_port port;

	if (!gr->bindings[index].surveyed && !gr_read_port(gr, index, &port))
		mark_changing(gr, port.address, port.span);
	gr->bindings[index].surveyed = true;
}

static void mark_targets(struct gr *gr, const struct gr_action *action)
{
	uint64_t start = 0, address;

	if (action->opcode == GR_OP_FILL)
		mark_changing(gr, action->fill.address, action->fill.size);
	if (action->opcode == GR_OP_COPY)
		mark_changing(gr, action->copy.target, action->copy.size);
	if (action->opcode == GR_OP_COPY_IN)
		mark_port(gr, action->port);
	for (uint64_t i = 0; action->opcode == GR_OP_UPLOAD && i < action->upload.extents; i++) {
		uint64_t end = gr_read_extent(gr, action, i, &address);

		mark_changing(gr, address, end - start);
		start = end;
	}
}

static gr_result survey_entry(struct gr *gr, uint32_t entry, bool *table_set, bool *late_job)
{
	bool is_init = gr_is_init(gr, entry), delivered = false;
	struct gr_walk walk;

	GR_TRY(gr_walk_begin(gr, &walk, entry, *table_set));
	while (gr_walk_has_next(&walk)) {
		GR_TRY(gr_walk_next(gr, &walk));
		if (is_init)
			continue;
		mark_targets(gr, &walk.action);
		delivered |= walk.action.opcode == GR_OP_COPY_OUT;
		*late_job |= delivered && walk.starts_job;
	}
	if (is_init)
		*table_set = walk.progress.table_set;
	return GR_OK;
}

gr_result gr_survey(struct gr *gr)
{
	struct gr_supervisor *supervisor = &gr->supervisor;
	bool init_sets_table = false, late_job = false;
	struct gr_port port;

	for (uint32_t i = 0; i < gr->summary.entries; i++)
		GR_TRY(survey_entry(gr, i, &init_sets_table, &late_job));
	for (uint32_t i = 0; i < gr->summary.mappings; i++) {
		struct gr_mapping *mapping = &gr->mappings[i];

		mapping->changes |=
			(mapping->memory.access & GR_ACCESS_WRITE) && !mapping->is_per_core;
		supervisor->changing_bytes += mapping->changes ? mapping->memory.size : 0;
	}
	for (uint32_t i = 0; i < gr->summary.ports; i++) {
		GR_TRY(gr_read_port(gr, i, &port));
		if (port.info.role == GR_ROLE_STATE)
			supervisor->state_bytes += gr_min(port.span, gr->summary.gpu_bytes);
	}
	if (late_job || gr->summary.entries - gr_has_init(gr) > 1)
		supervisor->settings.flags |= GR_CHECKPOINT_ENTRIES;
	return GR_OK;
}

bool gr_keeps_checkpoints(const struct gr *gr)
{
	const struct gr_supervision *settings = &gr->supervisor.settings;

	return settings->checkpoint_jobs || settings->flags & GR_CHECKPOINT_ENTRIES;
}

static void move_state(struct gr *gr, enum gr_transfer direction)
{
	uint64_t done = 0, room = gr->supervisor.state_bytes;
	struct gr_port port;

	for (uint32_t i = 0; done < room && i < gr->summary.ports; i++) {
		/* The port's record is read afresh, so its size is not trusted to be the same. */
		if (gr_read_port(gr, i, &port) || port.info.role != GR_ROLE_STATE ||
		    !gr_fits(done, port.span, room))
			continue;
		gr_move(gr, direction, port.address, gr->supervisor.store.cpu + done, port.span);
		done += port.span;
	}
}

void gr_move_changing(struct gr *gr, enum gr_transfer direction, uint8_t *bytes, bool with_inputs)
{
	for (uint32_t i = 0; i < gr->summary.mappings; i++) {
		const struct gr_mapping *mapping = &gr->mappings[i];

		if (!mapping->changes)
			continue;
		if (mapping->caller_writes && direction == GR_TO_GPU)
			gr->mapped_ports.restore(gr, mapping, bytes, with_inputs);
		else
			gr_move(gr, direction, mapping->address, bytes, mapping->memory.size);
		gr->statistics.moved_bytes += mapping->memory.size;
		bytes += mapping->memory.size;
	}
}

static void move_checkpoint(struct gr *gr, enum gr_transfer direction)
{
	if (gr->supervisor.changing_bytes)
		gr_move_changing(gr, direction,
				 gr->supervisor.store.cpu + gr->supervisor.state_bytes, false);
}

static gr_result empty_caches(struct gr *gr)
{
	return gr->table_set ? gr->backend.executor.flush(gr, GR_FLUSH_CACHES) : GR_OK;
}

gr_result gr_take_checkpoint(struct gr *gr)
{
	struct gr_run *run = &gr->supervisor.run;

	GR_TRY(empty_caches(gr));
	move_checkpoint(gr, GR_FROM_GPU);
	run->checkpoint = run->position;
	run->has_checkpoint = true;
	run->delivered = false;
	gr->statistics.checkpoints++;
	return GR_OK;
}

gr_result gr_save_start(struct gr *gr)
{
	struct gr_supervisor *supervisor = &gr->supervisor;

	if (!supervisor->run.from_zeros) {
		if (supervisor->settings.flags & GR_CHECKPOINT_ENTRIES)
			GR_TRY(gr_take_checkpoint(gr));
		else if (supervisor->state_bytes)
			GR_TRY(empty_caches(gr));
		move_state(gr, GR_FROM_GPU);
	}
	supervisor->run.saved = true;
	return GR_OK;
}

static bool overlap(const void *first, uint64_t first_size, const void *second,
		    uint64_t second_size)
{
	return first && second &&
	       ((uintptr_t)first - (uintptr_t)second < second_size ||
		(uintptr_t)second - (uintptr_t)first < first_size);
}

static bool outputs_cover_inputs(const struct gr *gr)
{
	const struct gr_binding_slot *slots = gr->bindings, *end = slots + gr->summary.ports;

	for (const struct gr_binding_slot *out = slots; out < end; out++)
		for (const struct gr_binding_slot *in = slots; out->output && in < end; in++)
			if (overlap(out->output, out->size, in->input, in->size))
				return true;
	return false;
}

bool gr_roll_back(struct gr *gr)
{
	struct gr_run *run = &gr->supervisor.run;

	if (!run->torn)
		return true;
	if (run->delivered && outputs_cover_inputs(gr))
		return false;
	if (run->has_checkpoint)
		move_checkpoint(gr, GR_TO_GPU);
	else if (run->saved && !run->from_zeros)
		move_state(gr, GR_TO_GPU);
	run->position = run->checkpoint;
	run->torn = run->delivered = false;
	gr->statistics.finished_jobs = run->jobs_before + run->position.jobs;
	return true;
}

void gr_abandon(struct gr *gr)
{
	const struct gr_run *run = &gr->supervisor.run;

	gr->supervisor.paused = false;
	gr->statistics.finished_jobs = run->jobs_before;
	if (run->from_zeros) {
		gr_clear_memory(gr);
		gr->memory_used = false;
	} else if (run->saved) {
		if (run->has_checkpoint && !run->checkpoint.actions)
			move_checkpoint(gr, GR_TO_GPU);
		move_state(gr, GR_TO_GPU);
	}
}
