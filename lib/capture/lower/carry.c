/*
 * Settles, by the jobs' footprints, what passes from one inference to the next. In a loop that is
 * state. Elsewhere each replay must start as the program did, so it is put back.
 */
#include <string.h>

#include "analysis/byteset.h"
#include "analysis/prune.h"
#include "base/round.h"
#include "capture/import.h"
#include "capture/lower/plan.h"
#include "recording/edit.h"

static bool find_footprints(struct plan *plan)
{
	const struct footprint_options options = { .progress = "finding what is touched by job",
						   .most_work = plan->capture->observed_steps };

	footprints_free(&plan->lowered->footprints);
	if (footprints_find(plan->recording, &options, &plan->lowered->footprints, plan->diag))
		return true;
	/* Then a descriptor lacks the bytes that could not be recorded. */
	return plan->unknowns.count && refuse_unknown(plan, plan->unknowns.items);
}

/* What an entry takes from an earlier one is not inherited by the inference. */
static struct entry_flow join_flows(const struct plan *plan)
{
	size_t count = plan->recording->entries.count;
	struct entry_flow *flows = flows_find(plan->recording, &plan->lowered->footprints);
	struct entry_flow whole = { 0 };

	for (size_t i = 0; i < count; i++) {
		ranges_add_difference(&whole.inherited, &flows[i].inherited, &whole.written);
		ranges_add_all(&whole.by_jobs, &flows[i].by_jobs);
		ranges_add_all(&whole.by_copies, &flows[i].by_copies);
		ranges_add_all(&whole.written, &flows[i].written);
	}
	flows_free(flows, count);
	return whole;
}

static void insert_action(struct entry *entry, size_t index, struct action action)
{
	entry_add(entry, action);
	memmove(&entry->actions.items[index + 1], &entry->actions.items[index],
		(entry->actions.count - 1 - index) * sizeof(action));
	entry->actions.items[index] = action;
}

/* Adds a buffer of the recording's own, after its entries have been made. */
static uint64_t map_spare(struct plan *plan, uint64_t size)
{
	region_array *buffers = &plan->recording->buffers;
	const struct region *last = &buffers->items[buffers->count - 1];
	struct region spare = { last->address + last->size, round_up(size, GPU_PAGE_SIZE),
				GR_ACCESS_WRITE };

	insert_action(plan->recording->entries.items, buffers->count, import_map(&spare));
	ARRAY_PUSH(*buffers, spare);
	for (size_t job = 0; job < plan->first_job; job++)
		plan->steps[job].actions_before++;
	return spare.address;
}

/* Each move's source is saved at the end of `saving`, and goes to its target in `restoring`. */
static bool add_moves(struct plan *plan, const move_array *moves, struct entry *saving,
		      struct entry *restoring, size_t job)
{
	uint64_t size = 0;

	if (plan->copy_count + 2 * moves->count > MAX_COPIES)
		return diag_fail(
			plan->diag,
			"what one inference leaves for the next is in more than %d pieces; "
			"keep it dense",
			MAX_COPIES / 2);
	ARRAY_FOR_EACH(move, *moves)
		size += move->target.end - move->target.start;
	uint64_t spare = size ? map_spare(plan, size) : 0;

	ARRAY_FOR_EACH(move, *moves) {
		size = move->target.end - move->target.start;
		entry_add(saving, copy_action(job, spare, move->source, size));
		entry_add(restoring, copy_action(job, move->target.start, spare, size));
		spare += size;
	}
	return true;
}

/* For a buffer that turns out to hold state: `init` takes over the writes that restored it. */
static void start_once(struct plan *plan, const struct region *buffer)
{
	struct entry *init = plan->recording->entries.items;
	size_t first_job = SIZE_MAX;

	ranges_add(&plan->recurring, buffer->address, buffer->size);
	for (struct entry *entry = init + 1; entry < init + plan->recording->entries.count;
	     entry++) {
		ARRAY_FOR_EACH(action, entry->actions) {
			uint64_t start = action->extents.count ? action->extents.items->address
							       : action->address;

			if ((action->opcode != GR_OP_UPLOAD && action->opcode != GR_OP_FILL) ||
			    start - buffer->address >= buffer->size || action->origin > first_job)
				continue;
			first_job = action->origin;
			entry_add(init, *action);
			/* Pruning removes an empty upload. */
			*action = (struct action){ .opcode = GR_OP_UPLOAD };
		}
	}
}

/* The copies make more of memory state, which may change the footprints. */
static bool follow_loop(struct plan *plan)
{
	struct entry *last = &plan->recording->entries.items[plan->recording->entries.count - 1];
	struct entry_flow whole = join_flows(plan);
	struct entry restoring = { 0 };
	move_array moves = { 0 };
	bool ok = compare_inferences(plan, &whole, &moves) &&
		  add_moves(plan, &moves, last, &restoring, plan->end_job - 1);

	entry_take_actions(last, &restoring);
	ARRAY_FOR_EACH(move, moves)
		if (ok && !ranges_touch(&plan->recurring, move->target.start, 1))
			start_once(plan,
				   regions_find(&plan->recording->buffers, move->target.start));
	ok = ok && (!moves.count || find_footprints(plan));
	ARRAY_FREE(moves);
	entry_flow_free(&whole);
	return ok;
}

/* A copy may not cross from one buffer into the next. */
static move_array moves_in_place(const struct plan *plan, struct ranges *bytes)
{
	move_array moves = { 0 };

	for (size_t i = 0; bytes->list.count && i < plan->recording->buffers.count; i++) {
		const struct region *buffer = &plan->recording->buffers.items[i];

		RANGES_FOR_EACH(part, ranges_first_inside, bytes, buffer->address,
				buffer->address + buffer->size)
			ARRAY_PUSH(moves, (struct move){ part, part.start });
	}
	return moves;
}

/* Each byte is saved by the last entry before this one that writes it, or else by `init`. */
static bool restore_in_entry(struct plan *plan, struct entry_flow *flows, size_t index,
			     struct ranges *bytes)
{
	struct entry *entries = plan->recording->entries.items, restoring = { 0 };
	bool ok = true;

	for (size_t saver = index; ok && bytes->list.count && saver--;) {
		struct ranges saved = { 0 }, rest = { 0 };

		ranges_add_common(&saved, bytes, saver ? &flows[saver].written : bytes);
		ranges_add_difference(&rest, bytes, &saved);
		move_array moves = moves_in_place(plan, &saved);

		ok = add_moves(plan, &moves, &entries[saver], &restoring,
			       plan->entries.items[index - 1].first_job);
		ARRAY_FREE(moves);
		ranges_free(&saved);
		ranges_free(bytes);
		*bytes = rest;
	}
	entry_take_actions(&restoring, &entries[index]);
	entries[index].actions = restoring.actions;
	return ok;
}

/*
 * An entry may be run again once it, or a later one, has changed what it reads. That is put back
 * from a copy where the recording has no values for it, as for what `init` makes of weights.
 */
static bool restore_from_copies(struct plan *plan)
{
	size_t count = plan->recording->entries.count;
	struct entry_flow *flows = flows_find(plan->recording, &plan->lowered->footprints);
	struct ranges state = lowered_all_state(plan->lowered), written_since = { 0 };
	bool ok = true;

	for (size_t i = count; ok && --i;) {
		struct ranges spoilt = { 0 }, restored = { 0 };

		ranges_add_all(&written_since, &flows[i].written);
		ranges_add_common(&spoilt, &flows[i].inherited, &written_since);
		ranges_add_difference(&restored, &spoilt, &state);
		ok = restore_in_entry(plan, flows, i, &restored);
		ranges_free(&spoilt);
		ranges_free(&restored);
	}
	ranges_free(&state);
	ranges_free(&written_since);
	flows_free(flows, count);
	return ok;
}

/* It can't start as the sample left it. The check shows if the program starts it at zero too. */
static void clear_skipped_state(struct plan *plan)
{
	struct ranges changed = { 0 }, cleared = { 0 };

	for (size_t i = plan->first_job; i < plan->end_job; i++)
		if (lowered_footprint(plan->lowered, i)->writes.is_exact)
			ranges_add_all(
				&changed,
				touched_exactly(&lowered_footprint(plan->lowered, i)->writes));
	ARRAY_FOR_EACH(unknown, plan->unknowns)
		ranges_add_range(&changed, unknown->range);
	ranges_add_common(&cleared, &changed, &plan->lowered->state);
	ARRAY_FOR_EACH(range, cleared.list)
		entry_add(plan->recording->entries.items,
			  (struct action){ .opcode = GR_OP_FILL,
					   .origin = plan->first_job,
					   .address = range->start,
					   .size = range->end - range->start });
	ranges_free(&changed);
	ranges_free(&cleared);
}

/* True if a job may read what the same job or a later one wrote in the inference before. */
static bool may_read_own_results(struct plan *plan, struct entry_flow *whole)
{
	struct byteset results = { 0 };
	bool reads = false;

	byteset_add_all(&results, &plan->lowered->written);
	ARRAY_FOR_EACH(port, plan->recording->ports)
		if (port->role == GR_ROLE_STATE)
			byteset_remove(&results, (struct range){ port->address,
								 port->address + port_span(port) });
	byteset_remove_all(&results, &whole->by_copies);
	for (size_t i = plan->first_job; !reads && i < plan->end_job; i++) {
		struct footprint *job = lowered_footprint(plan->lowered, i);

		reads = byteset_first_among(&results, touched_at_most(&job->reads)).end ||
			byteset_first_among(&results, &job->control).end;
		if (job->writes.is_exact)
			byteset_remove_all(&results, touched_exactly(&job->writes));
	}
	byteset_free(&results);
	return reads;
}

static bool has_rarely_written_state(struct plan *plan)
{
	for (size_t i = plan->first_job; i < plan->end_job; i++) {
		struct touched *writes = &lowered_footprint(plan->lowered, i)->writes;

		if (!writes->is_exact &&
		    ranges_meet(touched_at_most(writes), &plan->lowered->state))
			return true;
	}
	return false;
}

/* State is told from what the CPU resets by a probe of two inferences in a row. */
static bool check_evidence(struct plan *plan, struct entry_flow *whole)
{
	if (plan->capture->skip && !plan->capture->warm_up && !plan->inferences.later.count &&
	    may_read_own_results(plan, whole)) {
		return diag_fail(plan->diag,
				 "the inference may read state that a skipped one left; have the "
				 "program run one more inference");
	}
	return plan_has_probe(plan) || !has_rarely_written_state(plan) ||
	       diag_fail(plan->diag,
			 "a job may leave state for the next inference, but the program rejects "
			 "made-up results, which would show if the CPU resets it; turn off the "
			 "program's own checks while recording it");
}

static void find_carried(struct plan *plan, struct entry_flow *whole, struct ranges *carried)
{
	struct ranges both = { 0 }, ports = lowered_all_state(plan->lowered);

	ranges_add_common(&both, &whole->inherited, &whole->written);
	ranges_add_difference(carried, &both, &ports);
	ranges_add_common(&plan->lowered->state, carried, &plan->recurring);
	for (size_t i = plan->first_job; i < plan->end_job; i++)
		ranges_add_all(&plan->lowered->written,
			       touched_at_most(&lowered_footprint(plan->lowered, i)->writes));
	ranges_merge(&plan->lowered->written);
	ranges_free(&both);
	ranges_free(&ports);
}

bool settle_carried_bytes(struct plan *plan)
{
	if (!find_footprints(plan) ||
	    ((plan->inferences.later.count || plan->capture->warm_up) && !follow_loop(plan)))
		return false;
	struct entry_flow whole = join_flows(plan);
	struct ranges carried = { 0 };

	find_carried(plan, &whole, &carried);
	bool ok = check_evidence(plan, &whole) && judge_unknowns(plan, &whole.inherited, &carried);

	if (ok && plan->capture->skip)
		clear_skipped_state(plan);
	ok = ok && restore_from_copies(plan);
	if (ok)
		recording_prune(plan->recording, &plan->lowered->footprints);
	ranges_free(&carried);
	entry_flow_free(&whole);
	return ok;
}
