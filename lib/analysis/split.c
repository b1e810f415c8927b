#include "analysis/split.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/byteset.h"
#include "analysis/direct.h"
#include "analysis/footprint.h"
#include "analysis/needs.h"
#include "analysis/scratch.h"
#include "analysis/walk.h"
#include "recording/sequence.h"

const struct manifest_entry *manifest_first_repeated_entry(const struct manifest *manifest)
{
	ARRAY_FOR_EACH(entry, manifest->entries)
		if (strcmp(entry->name, INIT_ENTRY) != 0)
			return entry;
	return NULL;
}

/* Just after the `jobs`th job of an entry, and the outputs that are copied after it. */
static size_t find_cut(const struct recording *recording, const struct entry *entry, size_t jobs)
{
	struct action job;
	size_t cut = 0;

	while (jobs && cut < entry->actions.count) {
		size_t length =
			sequence_read_job(recording, entry, &entry->actions.items[cut], &job);

		cut += length ? length : 1;
		jobs -= length != 0;
	}
	while (cut < entry->actions.count && entry->actions.items[cut].opcode == GR_OP_COPY_OUT)
		cut++;
	return cut;
}

/* The entry at `index` has become two, and a list that named it names both. */
static void renumber(entry_list *list, uint64_t index)
{
	ARRAY_FOR_EACH(listed, *list)
		*listed += *listed > index;
	if (entry_list_has(list, index))
		ARRAY_PUSH(*list, index + 1);
}

/* What was known of the whole holds for both parts. */
static void share_lists(struct recording *recording, size_t index)
{
	struct entry *head = &recording->entries.items[index], *tail = head + 1;

	ARRAY_FOR_EACH(entry, recording->entries) {
		renumber(&entry->needs, index);
		renumber(&entry->spoils, index);
	}
	ARRAY_FOR_EACH(needed, head->needs)
		ARRAY_PUSH(tail->needs, *needed);
	ARRAY_FOR_EACH(spoiled, head->spoils)
		ARRAY_PUSH(tail->spoils, *spoiled);
}

static void cut_entry(struct recording *recording, size_t index, size_t jobs, const char *name)
{
	struct entry tail = *recording_add_entry(recording, name),
		     *head = &recording->entries.items[index];
	size_t cut = find_cut(recording, head, jobs);

	for (size_t i = cut; i < head->actions.count; i++) {
		const struct action *action = entry_add(&tail, head->actions.items[i]);

		/* The first part may have written some of it. */
		if (action->opcode == GR_OP_COPY_OUT)
			recording->ports.items[action->port].is_overwritten = false;
	}
	head->actions.count = cut;
	memmove(head + 2, head + 1, (recording->entries.count - index - 2) * sizeof(*head));
	head[1] = tail;
	share_lists(recording, index);
}

static bool place_entry(struct recording *recording, const struct manifest *manifest,
			const struct manifest_entry *wanted, bool *cut, struct diag *diag)
{
	size_t index = recording_has_init(recording);
	uint64_t before = index ? entry_job_count(recording->entries.items) : 0;
	uint64_t job = wanted->has_first_job ? wanted->first_job : before;

	if (!strcmp(wanted->name, INIT_ENTRY) ||
	    (!wanted->has_first_job && recording_find_entry(recording, wanted->name)))
		return true;
	if (!wanted->has_first_job && wanted != manifest_first_repeated_entry(manifest))
		return diag_fail(diag, "entry '%s' needs 'first_job'; grdump --jobs numbers them",
				 wanted->name);
	if (job < before)
		return diag_fail(diag,
				 "job %" PRIu64 " is in '" INIT_ENTRY
				 "', which cannot be split; the first job after it is %" PRIu64,
				 job, before);
	for (; index < recording->entries.count; index++) {
		struct entry *entry = &recording->entries.items[index];
		size_t jobs = entry_job_count(entry);

		if (job - before >= jobs) {
			before += jobs;
		} else if (job > before) {
			cut_entry(recording, index, job - before, wanted->name);
			return *cut = true;
		} else {
			free(entry->name);
			entry->name = xstrdup(wanted->name);
			return true;
		}
	}
	return diag_fail(
		diag, "there is no job %" PRIu64 "; the recording has %" PRIu64 ", counted from 0",
		job, before);
}

struct splitter {
	struct walk walk;
	struct ranges shared;      /* what entries other than `init` upload or fill */
	struct byteset own;        /* what the current entry has written */
	struct byteset relocated;  /* the places whose bytes, as last written, have a relocation */
	struct keymap relocations; /* by place */
};

/* What one job's descriptors, code and uniforms have from other entries than its own and `init`. */
static struct action inherited_upload(struct splitter *splitter, const struct ranges *control)
{
	struct action upload = { .opcode = GR_OP_UPLOAD,
				 .origin = splitter->walk.action->origin,
				 .packing = GR_PACKING_ZLIB };
	struct ranges needed = { 0 };

	ARRAY_FOR_EACH(range, control->list)
		RANGES_FOR_EACH(missing, byteset_first_outside, &splitter->own, range->start,
				range->end)
			RANGES_FOR_EACH(part, ranges_first_inside, &splitter->shared, missing.start,
					missing.end)
				ranges_add_range(&needed, part);
	ARRAY_FOR_EACH(range, needed.list) {
		snapshot_to_upload(&splitter->walk.snapshot, range->start,
				   range->end - range->start, &upload);
		RANGES_FOR_EACH(places, byteset_first_inside, &splitter->relocated, range->start,
				range->end)
			for (uint64_t place = places.start; place < places.end; place++)
				ARRAY_PUSH(upload.relocations,
					   *(struct relocation *)keymap_find(&splitter->relocations,
									     place));
	}
	byteset_add_all(&splitter->own, &needed);
	ranges_free(&needed);
	return upload;
}

static void note_writes(struct splitter *splitter, const struct action *action)
{
	struct ranges written = { 0 };

	ranges_add_written(&written, action);
	byteset_add_all(&splitter->own, &written);
	byteset_remove_all(&splitter->relocated, &written);
	ranges_free(&written);
	if (action->opcode != GR_OP_UPLOAD)
		return;
	ARRAY_FOR_EACH(relocation, action->relocations) {
		byteset_add(&splitter->relocated,
			    (struct range){ relocation->place, relocation->place + 1 });
		*(struct relocation *)keymap_get(&splitter->relocations, relocation->place,
						 sizeof(*relocation)) = *relocation;
	}
}

/*
 * A live capture uploads only what changed since the job before. Once that job is in another entry,
 * which the caller may skip or repeat, the rest has to be uploaded too.
 */
static void make_entries_independent(struct recording *recording)
{
	action_array *rebuilt = xcalloc(recording->entries.count, sizeof(*rebuilt));
	struct splitter splitter = { 0 };
	struct walk *walk = &splitter.walk;
	footprint_array footprints;
	struct diag unused;

	/* A job that does not decode still has the part that did. */
	footprints_bound(recording, &footprints, &unused);
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (!entry_is_init(entry) && action->opcode != GR_OP_COPY)
				ranges_add_written(&splitter.shared, action);
	for (walk_start(walk, recording); walk_next(walk);) {
		action_array *actions = &rebuilt[walk->entry - recording->entries.items];

		if (walk->action == walk->entry->actions.items)
			byteset_free(&splitter.own);
		note_writes(&splitter, walk->action);
		if (walk->job_length && !entry_is_init(walk->entry)) {
			struct action upload = inherited_upload(
				&splitter, &footprints.items[walk->job_number].control);

			if (upload.extents.count)
				ARRAY_PUSH(*actions, upload);
		}
		ARRAY_PUSH(*actions, *walk->action);
	}
	walk_free(walk);
	recording_replace_actions(recording, rebuilt);
	footprints_free(&footprints);
	ranges_free(&splitter.shared);
	byteset_free(&splitter.own);
	byteset_free(&splitter.relocated);
	keymap_free(&splitter.relocations);
}

/* What was known of the whole entry need not hold for its parts. */
static void find_needs(struct recording *recording)
{
	footprint_array footprints;
	struct diag unused;

	recording->scratch.count = 0;
	ARRAY_FOR_EACH(port, recording->ports)
		port->directness = GR_PORT_COPIED;
	if (footprints_find(recording, &(struct footprint_options){ 0 }, &footprints, &unused)) {
		recording_find_scratch(recording, &footprints);
		recording_find_direct_ports(recording, &footprints);
	} else {
		/* A job that does not decode may read anything. */
		for (size_t i = recording_has_init(recording) + 1; i < recording->entries.count;
		     i++)
			ARRAY_PUSH(recording->entries.items[i].needs, i - 1);
	}
	recording_find_needs(recording, &footprints, &(struct ranges){ 0 });
	footprints_free(&footprints);
}

bool recording_split(struct recording *recording, const struct manifest *manifest,
		     struct diag *diag)
{
	bool cut = false;

	ARRAY_FOR_EACH(wanted, manifest->entries)
		if (!place_entry(recording, manifest, wanted, &cut, diag))
			return diag_wrap(diag, "%s:%u: ", manifest->name, wanted->line);
	if (cut) {
		make_entries_independent(recording);
		find_needs(recording);
	}
	return recording_check(recording, diag) || diag_wrap(diag, "%s: ", manifest->name);
}
