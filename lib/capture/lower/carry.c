#include "capture/lower/carry.h"

#include <string.h>

#include "analysis/byteset.h"
#include "analysis/prune.h"
#include "base/round.h"
#include "capture/lower/drop.h"
#include "capture/lower/steady.h"
#include "capture/lower/taint.h"
#include "recording/edit.h"

struct settler {
	const struct runs *runs;
	const struct partition *partition;
	const unknown_array *unknowns;
	size_t copy_count;
	size_t *actions_before;
	struct lowered *lowered;
	struct recording *recording; /* This is the recording of `lowered`. */
	struct refusal *refusal;
	struct ranges recurring; /* These buffers may hold state. */
};

static bool find_footprints(struct settler *settler)
{
	const struct footprint_options options = { .progress = "finding what is touched by job",
						   .most_work =
							   settler->runs->capture->observed_steps };

	footprints_free(&settler->lowered->footprints);
	if (footprints_find(settler->recording, &options, &settler->lowered->footprints,
			    settler->refusal->diag))
		return true;
	/* A job fails to decode if its descriptors lack bytes that could not be recorded. */
	return settler->unknowns->count &&
	       refuse_unknown(settler->runs, settler->partition, settler->unknowns->items,
			      settler->refusal);
}

/* What an entry takes from an earlier one is not inherited by the inference. */
static struct entry_flow join_flows(struct settler *settler)
{
	size_t count = settler->recording->entries.count;
	struct entry_flow *flows = flows_find(settler->recording, &settler->lowered->footprints);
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
static uint64_t map_spare(struct settler *settler, uint64_t size)
{
	region_array *buffers = &settler->recording->buffers;
	const struct region *last = &buffers->items[buffers->count - 1];
	struct region spare = { last->address + last->size, round_up(size, GPU_PAGE_SIZE),
				GR_ACCESS_WRITE };

	insert_action(settler->recording->entries.items, buffers->count, region_map_action(&spare));
	ARRAY_PUSH(*buffers, spare);
	for (size_t job = 0; job < settler->partition->first_job; job++)
		settler->actions_before[job]++;
	return spare.address;
}

/* Each move's source is saved at the end of `saving`, and goes to its target in `restoring`. */
static bool add_moves(struct settler *settler, const move_array *moves, struct entry *saving,
		      struct entry *restoring, size_t job)
{
	uint64_t size = 0;

	if (settler->copy_count + 2 * moves->count > MAX_COPIES)
		return diag_fail(
			settler->refusal->diag,
			"what one inference leaves for the next is in more than %d pieces; "
			"keep it dense",
			MAX_COPIES / 2);
	ARRAY_FOR_EACH(move, *moves)
		size += move->target.end - move->target.start;
	uint64_t spare = size ? map_spare(settler, size) : 0;

	ARRAY_FOR_EACH(move, *moves) {
		size = move->target.end - move->target.start;
		entry_add(saving, copy_action(job, spare, move->source, size));
		entry_add(restoring, copy_action(job, move->target.start, spare, size));
		spare += size;
	}
	return true;
}

/* When a buffer turns out to hold state, `init` takes over the writes that restored it. */
static void start_once(struct settler *settler, const struct region *buffer)
{
	struct entry *init = settler->recording->entries.items;
	size_t first_job = SIZE_MAX;

	ranges_add(&settler->recurring, buffer->address, buffer->size);
	for (struct entry *entry = init + 1; entry < init + settler->recording->entries.count;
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
static bool follow_loop(struct settler *settler)
{
	struct entry *last =
		&settler->recording->entries.items[settler->recording->entries.count - 1];
	struct entry_flow whole = join_flows(settler);
	struct entry restoring = { 0 };
	move_array moves;
	bool ok =
		compare_inferences(settler->runs, settler->partition, &settler->lowered->footprints,
				   &whole, &moves, settler->refusal) &&
		add_moves(settler, &moves, last, &restoring, settler->partition->end_job - 1);

	entry_take_actions(last, &restoring);
	ARRAY_FOR_EACH(move, moves)
		if (ok && !ranges_touch(&settler->recurring, move->target.start, 1))
			start_once(settler,
				   regions_find(&settler->recording->buffers, move->target.start));
	ok = ok && (!moves.count || find_footprints(settler));
	ARRAY_FREE(moves);
	entry_flow_free(&whole);
	return ok;
}

/* A copy may not cross from one buffer into the next. */
static move_array moves_in_place(struct settler *settler, struct ranges *bytes)
{
	move_array moves = { 0 };

	for (size_t i = 0; bytes->list.count && i < settler->recording->buffers.count; i++) {
		const struct region *buffer = &settler->recording->buffers.items[i];

		RANGES_FOR_EACH(part, ranges_first_inside, bytes, buffer->address,
				buffer->address + buffer->size)
			ARRAY_PUSH(moves, (struct move){ part, part.start });
	}
	return moves;
}

/* Each byte is saved by the last entry before this one that writes it, or else by `init`. */
static bool restore_in_entry(struct settler *settler, struct entry_flow *flows, size_t index,
			     struct ranges *bytes)
{
	struct entry *entries = settler->recording->entries.items, restoring = { 0 };
	bool ok = true;

	for (size_t saver = index; ok && bytes->list.count && saver--;) {
		struct ranges saved = { 0 }, rest = { 0 };

		ranges_add_common(&saved, bytes, saver ? &flows[saver].written : bytes);
		ranges_add_difference(&rest, bytes, &saved);
		move_array moves = moves_in_place(settler, &saved);

		ok = add_moves(settler, &moves, &entries[saver], &restoring,
			       settler->partition->entries.items[index - 1].first_job);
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
static bool restore_from_copies(struct settler *settler)
{
	size_t count = settler->recording->entries.count;
	struct entry_flow *flows = flows_find(settler->recording, &settler->lowered->footprints);
	struct ranges state = lowered_all_state(settler->lowered), written_since = { 0 };
	bool ok = true;

	for (size_t i = count; ok && --i;) {
		struct ranges spoilt = { 0 }, restored = { 0 };

		ranges_add_all(&written_since, &flows[i].written);
		ranges_add_common(&spoilt, &flows[i].inherited, &written_since);
		ranges_add_difference(&restored, &spoilt, &state);
		ok = restore_in_entry(settler, flows, i, &restored);
		ranges_free(&spoilt);
		ranges_free(&restored);
	}
	ranges_free(&state);
	ranges_free(&written_since);
	flows_free(flows, count);
	return ok;
}

/* State can't start as the sample left it. The check shows if the program starts it at zero too. */
static void clear_skipped_state(struct settler *settler)
{
	struct ranges changed = { 0 }, cleared = { 0 };

	for (size_t i = settler->partition->first_job; i < settler->partition->end_job; i++)
		if (lowered_footprint(settler->lowered, i)->writes.is_exact)
			ranges_add_all(
				&changed,
				touched_exactly(&lowered_footprint(settler->lowered, i)->writes));
	ARRAY_FOR_EACH(unknown, *settler->unknowns)
		ranges_add_range(&changed, unknown->range);
	ranges_add_common(&cleared, &changed, &settler->lowered->state);
	ARRAY_FOR_EACH(range, cleared.list)
		entry_add(settler->recording->entries.items,
			  (struct action){ .opcode = GR_OP_FILL,
					   .origin = settler->partition->first_job,
					   .address = range->start,
					   .size = range->end - range->start });
	ranges_free(&changed);
	ranges_free(&cleared);
}

/* Tells whether a job may read what the same job or a later one wrote in the inference before. */
static bool may_read_own_results(struct settler *settler, struct entry_flow *whole)
{
	struct byteset results = { 0 };
	bool reads = false;

	byteset_add_all(&results, &settler->lowered->written);
	ARRAY_FOR_EACH(port, settler->recording->ports)
		if (port->role == GR_ROLE_STATE)
			byteset_remove(&results, (struct range){ port->address,
								 port->address + port_span(port) });
	byteset_remove_all(&results, &whole->by_copies);
	for (size_t i = settler->partition->first_job; !reads && i < settler->partition->end_job;
	     i++) {
		struct footprint *job = lowered_footprint(settler->lowered, i);

		reads = byteset_first_among(&results, touched_at_most(&job->reads)).end ||
			byteset_first_among(&results, &job->control).end;
		if (job->writes.is_exact)
			byteset_remove_all(&results, touched_exactly(&job->writes));
	}
	byteset_free(&results);
	return reads;
}

static bool has_rarely_written_state(struct settler *settler)
{
	for (size_t i = settler->partition->first_job; i < settler->partition->end_job; i++) {
		struct touched *writes = &lowered_footprint(settler->lowered, i)->writes;

		if (!writes->is_exact &&
		    ranges_meet(touched_at_most(writes), &settler->lowered->state))
			return true;
	}
	return false;
}

/* State is told from what the CPU resets by a probe of two inferences in a row. */
static bool check_evidence(struct settler *settler, struct entry_flow *whole)
{
	if (settler->runs->capture->skip && !settler->runs->capture->warm_up &&
	    !settler->partition->inferences.later.count && may_read_own_results(settler, whole)) {
		return diag_fail(settler->refusal->diag,
				 "the inference may read state that a skipped one left; have the "
				 "program run one more inference");
	}
	return runs_have_probe(settler->runs) || !has_rarely_written_state(settler) ||
	       diag_fail(settler->refusal->diag,
			 "a job may leave state for the next inference, but the program rejects "
			 "made-up results, which would show if the CPU resets it; turn off the "
			 "program's own checks while recording it");
}

static void find_carried(struct settler *settler, struct entry_flow *whole, struct ranges *carried)
{
	struct ranges both = { 0 }, ports = lowered_all_state(settler->lowered);

	ranges_add_common(&both, &whole->inherited, &whole->written);
	ranges_add_difference(carried, &both, &ports);
	ranges_add_common(&settler->lowered->state, carried, &settler->recurring);
	for (size_t i = settler->partition->first_job; i < settler->partition->end_job; i++)
		ranges_add_all(&settler->lowered->written,
			       touched_at_most(&lowered_footprint(settler->lowered, i)->writes));
	ranges_merge(&settler->lowered->written);
	ranges_free(&both);
	ranges_free(&ports);
}

static bool settle_unknowns(struct settler *settler, const struct ranges *inherited,
			    const struct ranges *carried)
{
	struct lowered *lowered = settler->lowered;
	const struct taint_inputs inputs = { settler->runs,      settler->partition,
					     settler->unknowns,  settler->actions_before,
					     settler->recording, &lowered->footprints,
					     &lowered->state,    carried };
	bool *tainted = xcalloc(lowered->first_job, sizeof(bool));
	bool ok = taint_follow(&inputs, tainted, settler->refusal);

	if (ok)
		drop_init_jobs(settler->runs, tainted, inherited, lowered);
	free(tainted);
	return ok;
}

static bool settle(struct settler *settler)
{
	if (!find_footprints(settler) ||
	    ((settler->partition->inferences.later.count || settler->runs->capture->warm_up) &&
	     !follow_loop(settler)))
		return false;
	struct entry_flow whole = join_flows(settler);
	struct ranges carried = { 0 };

	find_carried(settler, &whole, &carried);
	bool ok = check_evidence(settler, &whole) &&
		  settle_unknowns(settler, &whole.inherited, &carried);

	if (ok && settler->runs->capture->skip)
		clear_skipped_state(settler);
	ok = ok && restore_from_copies(settler);
	if (ok)
		recording_prune(settler->recording, &settler->lowered->footprints);
	if (ok && settler->runs->capture->trusts_scratch)
		recording_drop_scratch_fills(settler->recording, &settler->lowered->footprints);
	ranges_free(&carried);
	entry_flow_free(&whole);
	return ok;
}

bool carry_settle(const struct runs *runs, const struct partition *partition,
		  const struct updates *updates, size_t copy_count, struct assembly *assembly,
		  struct lowered *lowered, struct refusal *refusal)
{
	struct settler settler = { runs,
				   partition,
				   &updates->unknowns,
				   copy_count,
				   assembly->actions_before,
				   lowered,
				   &lowered->recording,
				   .refusal = refusal };

	*lowered = (struct lowered){ assembly->recording, .first_job = partition->first_job,
				     .end_job = partition->end_job,
				     .why_fixed = assembly->relocatability.why_not };
	assembly->recording = (struct recording){ 0 };
	ranges_add_all(&settler.recurring, &updates->recurring);
	bool ok = settle(&settler);

	ranges_free(&settler.recurring);
	return ok;
}
