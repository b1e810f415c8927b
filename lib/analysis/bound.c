/*
 * What jobs can touch, by the decoders alone. It assumes that a shader stays inside the buffers
 * whose addresses the CPU gave it, as the APIs that make shaders require.
 */
#include "analysis/activity.h"
#include "analysis/byteset.h"
#include "analysis/footprint.h"
#include "analysis/links.h"
#include "analysis/walk.h"
#include "base/progress.h"
#include "recording/operands.h"

enum {
	STEPS_PER_ITEM = 8 /* a buffer or a range that is kept for a job */
};

/* The buffers that a job is given, by what it may do with them. */
struct given {
	target_array storage; /* read and write them, and what their addresses lead to */
	target_array numbers; /* read them, and use their addresses as those of storage */
	target_array tables;  /* read them, and what their addresses lead to */
};

struct constant_targets {
	uint64_t serial; /* of the decoding that they were found in */
	target_array found;
};

struct bounder {
	struct walk walk;
	struct targets targets;
	struct links links;
	struct ranges writable;
	struct ranges repeatedly_written; /* by an entry other than `init` */
	struct byteset own;               /* what the current entry has written */
	struct keymap constants;          /* by a shader's entry */
	ARRAY(struct given) given;        /* one for each footprint */
};

static void give(const struct bounder *bounder, target_array *given, uint64_t address,
		 uint64_t size)
{
	const region_array *buffers = &bounder->targets.buffers;

	for (size_t i = target_at(&bounder->targets, address);
	     i < buffers->count && buffers->items[i].address < address + size; i++)
		ARRAY_PUSH(*given, i);
}

static void give_uniforms(struct bounder *bounder, struct given *given, uint64_t address,
			  uint64_t size)
{
	struct gpu_memory memory = snapshot_memory(&bounder->walk.snapshot);
	size_t before = given->storage.count;

	targets_of_uniforms(&bounder->targets, &memory, address, size, &given->storage);
	bounder->targets.steps += (given->storage.count - before) * STEPS_PER_ITEM;
}

static void give_constants(struct bounder *bounder, struct given *given, const struct gpu_job *job,
			   const struct walk_shader *shader)
{
	struct constant_targets *known =
		keymap_get(&bounder->constants, gpu_job_entry(job), sizeof(*known));

	if (known->serial != shader->serial) {
		known->serial = shader->serial;
		known->found.count = 0;
		targets_of_constants(&bounder->targets, &shader->measured.constants, &known->found);
	}
	if (targets_are_spent(&bounder->targets))
		return;
	bounder->targets.steps += known->found.count * STEPS_PER_ITEM;
	ARRAY_FOR_EACH(index, known->found)
		ARRAY_PUSH(given->storage, *index);
}

/* Returns whether the shader may store into textures. */
static bool visit_shader(struct bounder *bounder, const struct gpu_job *job, struct given *given,
			 struct ranges *control)
{
	const struct walk_shader *shader = walk_shader(&bounder->walk, job);
	const struct gpu_shader *measured = &shader->measured;
	bool known = shader->decodes && measured->extent_known;

	ranges_add(control, measured->start, measured->size);
	give_constants(bounder, given, job, shader);
	if (!known)
		give(bounder, &given->numbers, job->shader, 1);
	if (job->stream) {
		ranges_add(control, job->stream, measured->stream_size);
		give_uniforms(bounder, given, job->stream, measured->stream_size);
		if (!known || measured->leaves_stream)
			give(bounder, &given->numbers, job->stream, 1);
	}
	return !known || measured->writes_textures;
}

/* Bytes that other entries write, and this one has not, depend on the order of the entries. */
static void give_if_inherited(struct bounder *bounder, struct given *given, struct range range)
{
	RANGES_FOR_EACH(part, ranges_first_inside, &bounder->repeatedly_written, range.start,
			range.end) {
		bounder->targets.steps++;
		if (targets_are_spent(&bounder->targets))
			return;
		if (byteset_first_outside(&bounder->own, part.start, part.end).start < part.end)
			give(bounder, &given->numbers, part.start, part.end - part.start);
	}
}

static void visit_pointers(struct bounder *bounder, struct given *given, struct ranges *control,
			   struct ranges *values)
{
	const struct gpu_chain *chain = &bounder->walk.chain;
	bool writes_textures = false;

	ARRAY_FOR_EACH(pointer, chain->pointers) {
		const struct gpu_job *job = &chain->jobs.items[pointer->job];

		ranges_add(control, pointer->target, pointer->size);
		if (pointer->kind == GPU_TARGET_SHADER)
			writes_textures |= visit_shader(bounder, job, given, control);
		else if (pointer->kind == GPU_TARGET_UNIFORMS)
			give_uniforms(bounder, given, pointer->target, pointer->size);
		else if (pointer->kind != GPU_TARGET_DATA || pointer->target == job->stream)
			continue;
		else if (!job->shader)
			ranges_add(values, pointer->target, sizeof(uint64_t));
		else
			give(bounder, pointer->is_table ? &given->tables : &given->storage,
			     pointer->target, 1);
	}
	if (!writes_textures)
		return;
	ARRAY_FOR_EACH(index, given->tables)
		ARRAY_PUSH(given->numbers, *index);
	ARRAY_FOR_EACH(pointer, chain->pointers)
		if (pointer->holds_texels)
			give(bounder, &given->storage, pointer->target, 1);
}

/* Leaves the part of a set that is in another. */
static void keep_inside(struct ranges *set, struct ranges *other)
{
	struct ranges kept = { 0 };

	ranges_add_common(&kept, set, other);
	ranges_free(set);
	ranges_merge(&kept);
	*set = kept;
}

static struct footprint visit_chain(struct bounder *bounder)
{
	struct footprint footprint = { 0 };
	struct given given = { 0 };

	visit_pointers(bounder, &given, &footprint.control, &footprint.writes.bound.ranges);
	keep_inside(&footprint.control, &bounder->walk.snapshot.mapped);
	if (!entry_is_init(bounder->walk.entry))
		ARRAY_FOR_EACH(range, footprint.control.list)
			give_if_inherited(bounder, &given, *range);
	ARRAY_FOR_EACH(job, bounder->walk.chain.jobs)
		ranges_add(&footprint.status, job->address, job->status_size);
	ranges_merge(&footprint.status);
	targets_drop_repeats(&given.storage);
	targets_drop_repeats(&given.numbers);
	targets_drop_repeats(&given.tables);
	ARRAY_PUSH(bounder->given, given);
	return footprint;
}

static void note_own_writes(struct bounder *bounder)
{
	const struct walk *walk = &bounder->walk;
	struct ranges written = { 0 };

	if (walk->action == walk->entry->actions.items)
		byteset_free(&bounder->own);
	ranges_add_written(&written, walk->action);
	byteset_add_all(&bounder->own, &written);
	ranges_free(&written);
}

static bool visit_actions(struct bounder *bounder, footprint_array *footprints, struct diag *diag)
{
	struct walk *walk = &bounder->walk;
	struct activity activity = { .interface = walk->recording->sku->interface };
	size_t bracket_end = 0;
	bool ok = true;

	while (walk_next(walk)) {
		links_note(&bounder->links, &walk->snapshot, walk->action,
			   &bounder->repeatedly_written);
		progress_advance(upload_size(walk->action) / GR_PAGE_SIZE);
		note_own_writes(bounder);
		activity_apply(&activity, walk->action);
		if (action_is_job(walk->action)) {
			ARRAY_PUSH(*footprints, visit_chain(bounder));
			bracket_end = walk->action_number + walk->job_length;
		}
		ok = ok && walk_within_limit(walk, diag);
		if (ok && walk->job_length && !walk->decoded)
			ok = diag_fail(diag, "%s: %s", walk_job_name(walk).text,
				       walk->problem.text);
		if (ok && walk->chain.is_steered)
			ok = diag_fail(diag,
				       "%s: it goes by values that it loads, so what it "
				       "touches is not known",
				       walk_job_name(walk).text);
		if (ok && walk->action_number >= bracket_end &&
		    activity_is_busy(&activity, GPU_UNIT_JOB))
			ok = diag_fail(diag, "action %zu: a job runs outside begin-job and end-job",
				       walk->action_number);
	}
	return ok;
}

static void add_buffers(const struct bounder *bounder, const target_array *given,
			struct ranges *ranges)
{
	ARRAY_FOR_EACH(index, *given)
		ranges_add(ranges, bounder->targets.buffers.items[*index].address,
			   bounder->targets.buffers.items[*index].size);
}

static void add_reach(struct bounder *bounder, const struct given *given,
		      struct footprint *footprint)
{
	struct ranges *reads = &footprint->reads.bound.ranges,
		      *writes = &footprint->writes.bound.ranges;

	add_buffers(bounder, &given->storage, reads);
	links_follow(&bounder->links, &given->storage, reads);
	links_follow(&bounder->links, &given->numbers, reads);
	ranges_add_all(writes, reads);
	add_buffers(bounder, &given->numbers, reads);
	add_buffers(bounder, &given->tables, reads);
	links_follow(&bounder->links, &given->tables, reads);
	ranges_merge(reads);
	keep_inside(writes, &bounder->writable);
	bounder->targets.steps += writes->list.count * STEPS_PER_ITEM;
	ranges_add_all(&footprint->dependent, writes);
}

static void reach_everything(const struct bounder *bounder, struct footprint *footprint)
{
	struct ranges *sets[] = { &footprint->reads.bound.ranges, &footprint->writes.bound.ranges,
				  &footprint->dependent };

	for (size_t i = 0; i < COUNT_OF(sets); i++) {
		ranges_free(sets[i]);
		ranges_add_range(sets[i],
				 (struct range){ bounder->targets.lowest, bounder->targets.end });
	}
}

static void bounder_start(struct bounder *bounder, const struct recording *recording)
{
	region_array mappings = regions_ever_mapped(recording);

	*bounder = (struct bounder){ 0 };
	walk_start(&bounder->walk, recording);
	targets_start_recorded(&bounder->targets, recording);
	links_start(&bounder->links, &bounder->targets, recording);
	ARRAY_FOR_EACH(mapping, mappings)
		if (mapping->access & GR_ACCESS_WRITE)
			ranges_add(&bounder->writable, mapping->address, mapping->size);
	ARRAY_FREE(mappings);
	bounder->repeatedly_written = ranges_repeatedly_written(recording);
}

static void bounder_free(struct bounder *bounder)
{
	ARRAY_FOR_EACH(given, bounder->given) {
		ARRAY_FREE(given->storage);
		ARRAY_FREE(given->numbers);
		ARRAY_FREE(given->tables);
	}
	ARRAY_FREE(bounder->given);
	ARRAY_FOR_EACH(entry, bounder->constants.keys)
		ARRAY_FREE(((struct constant_targets *)keymap_find(&bounder->constants, *entry))
				   ->found);
	keymap_free(&bounder->constants);
	byteset_free(&bounder->own);
	ranges_free(&bounder->repeatedly_written);
	ranges_free(&bounder->writable);
	links_free(&bounder->links);
	targets_free(&bounder->targets);
	walk_free(&bounder->walk);
}

bool footprints_bound(const struct recording *recording, footprint_array *footprints,
		      struct diag *diag)
{
	struct bounder bounder;

	*footprints = (footprint_array){ 0 };
	bounder_start(&bounder, recording);
	progress_begin("following pointers",
		       recording_action_count(recording) +
			       recording_upload_size(recording) / GR_PAGE_SIZE);
	bool ok = visit_actions(&bounder, footprints, diag);

	progress_end();
	for (size_t i = 0; i < footprints->count; i++) {
		if (!targets_are_spent(&bounder.targets))
			add_reach(&bounder, &bounder.given.items[i], &footprints->items[i]);
		if (targets_are_spent(&bounder.targets))
			reach_everything(&bounder, &footprints->items[i]);
	}
	bounder_free(&bounder);
	return ok;
}
