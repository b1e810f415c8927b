#include "analysis/prune.h"

#include <string.h>

#include "analysis/byteset.h"
#include "analysis/flow.h"
#include "analysis/walk.h"
#include "base/bytes.h"
#include "recording/edit.h"
#include "recording/operands.h"
#include "recording/snapshot.h"

enum {
	/* A shorter run of unread bytes is cheaper as zeros than as a break between two extents. */
	SHORTEST_BREAK = 384,
	/* Likewise between two fills. */
	SHORTEST_FILL_BREAK = GR_PAGE_SIZE
};

static struct range range_of_pointer(const struct recording *recording,
				     const struct relocation *relocation)
{
	return (struct range){ relocation->place,
			       relocation->place + recording->sku->interface->pointer_size };
}

static struct action fill_like(const struct action *fill, struct range range)
{
	return (struct action){ .opcode = GR_OP_FILL,
				.origin = fill->origin,
				.address = range.start,
				.size = range.end - range.start };
}

static bool is_wholly_in(const struct byteset *set, const struct action *upload)
{
	ARRAY_FOR_EACH(extent, upload->extents)
		if (byteset_first_outside(set, extent->address, extent_range(extent).end).start <
		    extent_range(extent).end)
			return false;
	return true;
}

static void keep_part(struct action *kept, const struct action *upload, const struct extent *extent,
		      struct range part)
{
	static const uint8_t zeros[SHORTEST_BREAK];
	uint64_t end = kept->extents.count
			       ? extent_range(&kept->extents.items[kept->extents.count - 1]).end
			       : 0;

	if (end > extent->address && part.start - end < SHORTEST_BREAK)
		upload_append(kept, end, zeros, part.start - end);
	upload_take(kept, upload, extent, part);
}

static void trim_upload(const struct recording *recording, struct byteset *live,
			struct action *upload)
{
	/* A pointer is relocated whole, even if only half of it is read. */
	ARRAY_FOR_EACH(relocation, upload->relocations)
		if (byteset_touches(live, range_of_pointer(recording, relocation)))
			byteset_add(live, range_of_pointer(recording, relocation));
	if (is_wholly_in(live, upload))
		return;
	struct action kept = upload_like(upload);

	upload_sort_relocations(upload);
	ARRAY_FOR_EACH(extent, upload->extents)
		RANGES_FOR_EACH(part, byteset_first_inside, live, extent->address,
				extent_range(extent).end)
			keep_part(&kept, upload, extent, part);
	kept.delay_ns = upload->delay_ns;
	action_free(upload);
	*upload = kept;
}

/*
 * Adds to `reversed` what is left of a fill, from its last part to its first. It spans no gap that
 * is uploaded later, since that upload could then not be hoisted.
 */
static void trim_fill(const struct byteset *live, const struct byteset *uploaded,
		      const struct action *fill, action_array *reversed)
{
	ARRAY(struct range) parts = { 0 };

	RANGES_FOR_EACH(part, byteset_first_inside, live, fill->address,
			fill->address + fill->size) {
		struct range gap = { parts.count ? parts.items[parts.count - 1].end : 0,
				     part.start };

		if (parts.count && gap.end - gap.start < SHORTEST_FILL_BREAK &&
		    !byteset_touches(uploaded, gap))
			parts.items[parts.count - 1].end = part.end;
		else
			ARRAY_PUSH(parts, part);
	}
	while (parts.count--)
		ARRAY_PUSH(*reversed, fill_like(fill, parts.items[parts.count]));
	ARRAY_FREE(parts);
}

/* It has no bytes, so it is dropped later, and its delay goes to the next action. */
static struct action stand_in_for(const struct action *action)
{
	return (struct action){ .opcode = GR_OP_UPLOAD, .delay_ns = action->delay_ns };
}

static void sweep_entry(const struct recording *recording, struct entry *entry,
			struct footprint *jobs, struct byteset *live)
{
	struct rewrite rewrite = rewrite_start(entry);
	action_array reversed = { 0 };
	struct byteset uploaded = { 0 };
	size_t job = entry_job_count(&(struct entry){ .actions = rewrite.old });

	for (size_t i = rewrite.old.count; i--;) {
		struct action *action = &rewrite.old.items[i];
		struct effects effects =
			effects_of(recording, action, action_is_job(action) ? &jobs[--job] : NULL);
		bool is_dead_copy =
			action->opcode == GR_OP_COPY &&
			!byteset_touches(live, (struct range){ action->address,
							       action->address + action->size });

		if (action->opcode == GR_OP_UPLOAD)
			trim_upload(recording, live, action);
		if (action->opcode == GR_OP_FILL)
			trim_fill(live, &uploaded, action, &reversed);
		ARRAY_FOR_EACH(extent, action->extents)
			byteset_add(&uploaded, extent_range(extent));
		ARRAY_PUSH(reversed, is_dead_copy || action->opcode == GR_OP_FILL
					     ? stand_in_for(action)
					     : *action);
		byteset_remove_all(live, &effects.replaces);
		if (!is_dead_copy)
			byteset_add_all(live, &effects.reads);
		effects_free(&effects);
	}
	while (reversed.count--)
		rewrite_keep(&rewrite, reversed.items[reversed.count]);
	ARRAY_FREE(reversed);
	byteset_free(&uploaded);
	rewrite_finish(&rewrite);
}

/* Of what is live after an entry, only the part that it writes matters. There may be many entries.
 */
static void add_overwritten(struct byteset *live, const struct entry *entry,
			    struct ranges *inherited)
{
	struct ranges written = { 0 }, both = { 0 };

	ARRAY_FOR_EACH(action, entry->actions)
		ranges_add_written(&written, action);
	ranges_add_common(&both, &written, inherited);
	byteset_add_all(live, &both);
	ranges_free(&both);
	ranges_free(&written);
}

static void drop_unread(struct recording *recording, footprint_array *footprints,
			bool keeps_weights)
{
	size_t count = recording->entries.count;
	struct entry_flow *flows = flows_find(recording, footprints);
	struct ranges inherited = { 0 };

	for (size_t i = 0; i < count; i++)
		ranges_add_all(&inherited, &flows[i].inherited);
	ARRAY_FOR_EACH(port, recording->ports)
		if (keeps_weights && port->role == GR_ROLE_WEIGHT)
			ranges_add_port(&inherited, port);
	ranges_merge(&inherited);
	for (size_t i = 0; i < count; i++) {
		struct byteset live = { 0 };

		add_overwritten(&live, &recording->entries.items[i], &inherited);
		sweep_entry(recording, &recording->entries.items[i], flows[i].first_job, &live);
		byteset_free(&live);
	}
	ranges_free(&inherited);
	flows_free(flows, count);
}

void recording_drop_unread(struct recording *recording, footprint_array *footprints)
{
	drop_unread(recording, footprints, false);
}

/* Finds the bytes that entries other than `init` give more than one value. */
struct clashes {
	struct byteset seen, repeated;
	struct snapshot values; /* of the repeated bytes only, since the rest may be weights */
	struct byteset *changing;
};

typedef void write_visitor(struct clashes *clashes, struct range range, const uint8_t *bytes);

/* The bytes of a fill are NULL. */
static void visit_writes(const struct recording *recording, struct clashes *clashes,
			 write_visitor *visit)
{
	for (size_t i = 1; i < recording->entries.count; i++) {
		ARRAY_FOR_EACH(action, recording->entries.items[i].actions) {
			ARRAY_FOR_EACH(extent, action->extents)
				visit(clashes, extent_range(extent), extent->bytes);
			if (action->opcode == GR_OP_FILL || action->opcode == GR_OP_MAP)
				visit(clashes,
				      (struct range){ action->address,
						      action->address + action->size },
				      NULL);
		}
	}
}

static void note_repeats(struct clashes *clashes, struct range range, const uint8_t *bytes)
{
	(void)bytes;
	RANGES_FOR_EACH(part, byteset_first_inside, &clashes->seen, range.start, range.end)
		byteset_add(&clashes->repeated, part);
	byteset_add(&clashes->seen, range);
}

static void compare_repeat(struct clashes *clashes, struct range range, uint8_t *bytes)
{
	RANGES_FOR_EACH(part, byteset_first_inside, &clashes->seen, range.start, range.end) {
		byte_array ours = { .items = bytes ? bytes + (part.start - range.start) : NULL,
				    .count = part.end - part.start };

		if (bytes ? !snapshot_holds(&clashes->values, part.start, &ours)
			  : !snapshot_is_zero(&clashes->values, part.start, ours.count))
			byteset_add(clashes->changing, part);
	}
	if (bytes)
		snapshot_write(&clashes->values, range.start, bytes, range.end - range.start);
	byteset_add(&clashes->seen, range);
}

static void compare_repeats(struct clashes *clashes, struct range range, const uint8_t *bytes)
{
	RANGES_FOR_EACH(part, byteset_first_inside, &clashes->repeated, range.start, range.end)
		compare_repeat(clashes, part,
			       bytes ? (uint8_t *)bytes + (part.start - range.start) : NULL);
}

/* The bytes whose uploads and fills must stay where they are. */
static void find_changing(const struct recording *recording, footprint_array *footprints,
			  struct byteset *changing)
{
	struct entry_flow *flows = flows_find(recording, footprints);
	struct clashes clashes = { .changing = changing };

	for (size_t i = 0; i < recording->entries.count; i++) {
		byteset_add_all(changing, &flows[i].inherited);
		byteset_add_all(changing, &flows[i].by_jobs);
		byteset_add_all(changing, &flows[i].by_copies);
	}
	flows_free(flows, recording->entries.count);
	visit_writes(recording, &clashes, note_repeats);
	byteset_free(&clashes.seen);
	visit_writes(recording, &clashes, compare_repeats);
	byteset_free(&clashes.seen);
	byteset_free(&clashes.repeated);
	snapshot_free(&clashes.values);
}

struct hoister {
	const struct recording *recording;
	struct entry *init;
	struct byteset changing;
	struct byteset written; /* by `init`, so far; the rest of memory is zero */
};

/* The parts that stay are whole pages, or all that the write has of one, so they are few. */
static void find_staying(const struct hoister *hoister, struct range range, struct ranges *staying)
{
	for (uint64_t at = range.start, end; at < range.end; at = end) {
		end = MIN(range.end, at - at % GR_PAGE_SIZE + GR_PAGE_SIZE);
		if (byteset_touches(&hoister->changing, (struct range){ at, end }))
			ranges_add(staying, at, end - at);
	}
}

static void hoist_fill(struct hoister *hoister, struct rewrite *rewrite, struct action *fill)
{
	struct range range = { fill->address, fill->address + fill->size };
	struct ranges staying = { 0 };

	find_staying(hoister, range, &staying);
	rewrite_drop(rewrite, fill);
	RANGES_FOR_EACH(part, ranges_first_inside, &staying, range.start, range.end)
		rewrite_keep(rewrite, fill_like(fill, part));
	RANGES_FOR_EACH(part, ranges_first_outside, &staying, range.start, range.end)
		if (byteset_touches(&hoister->written, part))
			entry_add(hoister->init, fill_like(fill, part));
	ranges_free(&staying);
}

static void hoist_upload(struct hoister *hoister, struct rewrite *rewrite, struct action *upload)
{
	struct action stays = upload_like(upload), moves = upload_like(upload);
	struct ranges staying = { 0 }, split = { 0 };

	ARRAY_FOR_EACH(extent, upload->extents)
		find_staying(hoister, extent_range(extent), &staying);
	ARRAY_FOR_EACH(relocation, upload->relocations) {
		struct range pointer = range_of_pointer(hoister->recording, relocation);

		if (ranges_touch(&staying, pointer.start, pointer.end - pointer.start))
			ranges_add_range(&split, pointer);
	}
	ranges_add_all(&staying, &split);
	if (staying.list.count) {
		upload_sort_relocations(upload);
		ARRAY_FOR_EACH(extent, upload->extents) {
			struct range range = extent_range(extent);

			RANGES_FOR_EACH(part, ranges_first_inside, &staying, range.start, range.end)
				upload_take(&stays, upload, extent, part);
			RANGES_FOR_EACH(part, ranges_first_outside, &staying, range.start,
					range.end)
				upload_take(&moves, upload, extent, part);
		}
	} else {
		moves.extents = upload->extents;
		moves.relocations = upload->relocations;
		*upload = stand_in_for(upload);
	}
	if (moves.extents.count)
		entry_add(hoister->init, moves);
	rewrite_drop(rewrite, upload);
	rewrite_keep(rewrite, stays);
	ranges_free(&staying);
	ranges_free(&split);
}

void recording_hoist(struct recording *recording, footprint_array *footprints)
{
	if (!recording_has_init(recording))
		return;
	struct hoister hoister = { recording, .init = recording->entries.items };
	struct footprint *job = footprints->items;

	find_changing(recording, footprints, &hoister.changing);
	ARRAY_FOR_EACH(action, hoister.init->actions) {
		struct effects effects = effects_of(recording, action, job);

		if (action->opcode != GR_OP_MAP)
			byteset_add_all(&hoister.written, &effects.writes);
		if (action_is_job(action))
			job++;
		effects_free(&effects);
	}
	for (size_t i = 1; i < recording->entries.count; i++) {
		struct rewrite rewrite = rewrite_start(&recording->entries.items[i]);

		ARRAY_FOR_EACH(action, rewrite.old) {
			if (action->opcode == GR_OP_UPLOAD)
				hoist_upload(&hoister, &rewrite, action);
			else if (action->opcode == GR_OP_FILL)
				hoist_fill(&hoister, &rewrite, action);
			else
				rewrite_keep(&rewrite, *action);
		}
		rewrite_finish(&rewrite);
	}
	byteset_free(&hoister.changing);
	byteset_free(&hoister.written);
}

/* Two entries may have uploaded the same bytes, and `init` needs them once. */
void recording_prune(struct recording *recording, footprint_array *footprints)
{
	drop_unread(recording, footprints, true);
	recording_hoist(recording, footprints);
	drop_unread(recording, footprints, true);
}

static void drop_fills_in(struct entry *entry, struct ranges *scratch)
{
	struct rewrite rewrite = rewrite_start(entry);

	ARRAY_FOR_EACH(action, rewrite.old) {
		if (action->opcode != GR_OP_FILL) {
			rewrite_keep(&rewrite, *action);
			continue;
		}
		struct action fill = *action;

		rewrite_drop(&rewrite, action);
		RANGES_FOR_EACH(part, ranges_first_outside, scratch, fill.address,
				fill.address + fill.size)
			rewrite_keep(&rewrite, fill_like(&fill, part));
	}
	rewrite_finish(&rewrite);
}

void recording_drop_scratch_fills(struct recording *recording, footprint_array *footprints)
{
	struct ranges data = footprints_written_data(footprints), ports = { 0 }, scratch = { 0 };

	ARRAY_FOR_EACH(port, recording->ports)
		ranges_add_port(&ports, port);
	ranges_add_difference(&scratch, &data, &ports);
	ARRAY_FOR_EACH(entry, recording->entries)
		if (!entry_is_init(entry))
			drop_fills_in(entry, &scratch);
	ranges_free(&data);
	ranges_free(&ports);
	ranges_free(&scratch);
}
