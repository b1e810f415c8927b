/*
 * Changes descriptors by an upload just before each job chain, and undoes that just after it. The
 * rest of the recording then finds memory as it was, however it shares or reuses those bytes.
 */
#include <inttypes.h>
#include <limits.h>

#include "analysis/walk.h"
#include "base/bytes.h"
#include "base/progress.h"
#include "patch/patch.h"

enum {
	STEPS_PER_EDIT = 128 /* of the walk, since each is applied and reported */
};

struct submission {
	const struct action *first, *last;
	size_t action_number, job_number;
	gpu_edit_array edits;
	struct action restore; /* an upload of the bytes that the edits touch */
};

struct survey {
	struct patch *patch;
	ARRAY(struct submission) submissions;
	struct ranges from_ports; /* bytes that only the caller will know */
	struct ranges relocated;
};

static uint64_t edit_address(const struct gpu_edit *edit)
{
	return edit->descriptor + edit->field.bit / CHAR_BIT;
}

static int compare_edits(const void *a, const void *b)
{
	const struct gpu_edit *first = a, *second = b;
	int order = COMPARE(edit_address(first), edit_address(second));

	order = order ? order : COMPARE(first->field.bit, second->field.bit);
	return order ? order : COMPARE(first->job, second->job);
}

/* Jobs of one chain may share a descriptor. */
static void drop_repeats(gpu_edit_array *edits)
{
	size_t kept = 0;

	ARRAY_SORT(*edits, compare_edits);
	ARRAY_FOR_EACH(edit, *edits)
		if (!kept || edit->descriptor != edits->items[kept - 1].descriptor ||
		    edit->field.bit != edits->items[kept - 1].field.bit)
			edits->items[kept++] = *edit;
	edits->count = kept;
}

static void save_bytes(const struct snapshot *snapshot, struct submission *submission)
{
	struct ranges touched = { 0 };

	ARRAY_FOR_EACH(edit, submission->edits)
		ranges_add(&touched, edit_address(edit), gpu_field_bytes(edit->field));
	ranges_merge(&touched);
	ARRAY_FOR_EACH(range, touched.list)
		snapshot_to_upload(snapshot, range->start, range->end - range->start,
				   &submission->restore);
	ranges_free(&touched);
}

static void refuse_job(struct patch *patch, const struct walk *walk, const char *cause)
{
	if (walk->job.label)
		refuse(patch, "action %zu: chain %zu '%s': %s", walk->action_number,
		       walk->job_number, walk->job.label, cause);
	else
		refuse(patch, "action %zu: chain %zu: %s", walk->action_number, walk->job_number,
		       cause);
}

static void check_ports(struct survey *survey, const struct walk *walk)
{
	struct diag diag;

	ARRAY_FOR_EACH(pointer, walk->chain.pointers) {
		if (pointer->kind == GPU_TARGET_DATA || pointer->kind == GPU_TARGET_UNIFORMS ||
		    !ranges_touch(&survey->from_ports, pointer->target, MAX(pointer->size, 1)))
			continue;
		diag_set(&diag,
			 "job at 0x%" PRIx64 ": its %s at 0x%" PRIx64
			 " lies in a port, so its bytes are not known",
			 walk->chain.jobs.items[pointer->job].address, pointer->name,
			 pointer->target);
		refuse_job(survey->patch, walk, diag.text);
	}
}

static void survey_chain(struct survey *survey, struct walk *walk)
{
	struct patch *patch = survey->patch;
	struct submission submission = { .first = walk->action,
					 .last = walk->action + walk->job_length - 1,
					 .action_number = walk->action_number,
					 .job_number = walk->job_number,
					 .restore = { .opcode = GR_OP_UPLOAD,
						      .origin = walk->action->origin } };
	text_array refusals = { 0 };

	if (!walk->decoded) {
		refuse_job(patch, walk, walk->problem.text);
		return;
	}
	check_ports(survey, walk);
	patch->retargeter->convert_chain(&patch->retargeting, &walk->memory, &walk->chain,
					 &submission.edits, &refusals);
	ARRAY_FOR_EACH(refusal, refusals)
		refuse_job(patch, walk, *refusal);
	texts_free(&refusals);
	walk->steps += submission.edits.count * STEPS_PER_EDIT;
	drop_repeats(&submission.edits);
	save_bytes(&walk->snapshot, &submission);
	if (submission.edits.count)
		ARRAY_PUSH(survey->submissions, submission);
}

static void survey_recording(struct survey *survey)
{
	const struct recording *recording = survey->patch->recording;
	struct walk walk;
	struct diag diag;

	ARRAY_FOR_EACH(port, recording->ports)
		if (port->role != GR_ROLE_OUTPUT)
			ranges_add(&survey->from_ports, port->address, port_span(port));
	progress_begin("converting jobs", recording_action_count(recording));
	for (walk_start(&walk, recording); walk_next(&walk);) {
		size_t refusals = survey->patch->refusals.count;

		ARRAY_FOR_EACH(relocation, walk.action->relocations)
			ranges_add(&survey->relocated, relocation->place, sizeof(uint64_t));
		if (walk.job_length)
			survey_chain(survey, &walk);
		if (walk_within_limit(&walk, &diag))
			continue;
		/* Memory reads as missing past the limit, so what this chain drew means nothing. */
		while (survey->patch->refusals.count > refusals)
			free(survey->patch->refusals.items[--survey->patch->refusals.count]);
		refuse(survey->patch, "action %zu: %s", walk.action_number,
		       diag_message(&diag).text);
		break;
	}
	progress_end();
	walk_free(&walk);
}

static void lose_relocations(struct patch *patch, const char *cause, uint64_t address)
{
	if (!patch->recording->relocatable)
		return;
	patch->recording->relocatable = false;
	note_change(patch, (struct change){ "target", xstrdup("header"), xstrdup("addresses"),
					    xstrdup("relocatable"), xstrdup("fixed") });
	ARRAY_PUSH(patch->retargeting.warnings,
		   xasprintf("the result is fixed-address, since %s 0x%" PRIx64, cause, address));
}

static void relocate(struct patch *patch, struct action *upload, const struct gpu_edit *edit,
		     uint64_t target)
{
	const region_array *buffers = &patch->recording->buffers;
	struct relocation relocation = { .place = edit_address(edit), .shift = edit->shift };
	unsigned holders = 0;

	ARRAY_FOR_EACH(buffer, *buffers) {
		if (target - buffer->address >= buffer->size)
			continue;
		holders++;
		relocation.buffer = (uint64_t)(buffer - buffers->items);
		relocation.addend = target - buffer->address;
	}
	if (holders != 1)
		lose_relocations(patch, "no one buffer holds", target);
	else if (patch->recording->relocatable)
		ARRAY_PUSH(upload->relocations, relocation);
}

static void apply_edit(struct patch *patch, struct submission *submission, struct action *upload,
		       const struct gpu_edit *edit)
{
	uint64_t place = edit_address(edit), value = edit->new_value;

	if (edit->area != GPU_NO_AREA) {
		uint64_t target = patch->retargeting.areas.items[edit->area].address;
		uint64_t old_target = edit->old_value >> edit->shift;

		value = edit->old_value + ((target - old_target) << edit->shift);
		relocate(patch, upload, edit, target);
		relocate(patch, &submission->restore, edit, old_target);
	}
	ARRAY_FOR_EACH(extent, upload->extents)
		if (place - extent->address < extent->size)
			gpu_field_set(
				extent_edit(extent, place),
				(struct gpu_field){ edit->field.bit % CHAR_BIT, edit->field.width },
				value);
	note_change(patch, (struct change){ rule_names[edit->rule],
					    xasprintf("action %zu: chain %zu: job at 0x%" PRIx64,
						      submission->action_number,
						      submission->job_number, edit->job),
					    xasprintf("%s at 0x%" PRIx64, edit->name, place),
					    hex_text(edit->old_value >> edit->shift),
					    hex_text(value >> edit->shift) });
}

static void add_edits(struct patch *patch, struct submission *submission, struct entry *entry)
{
	struct action *upload = entry_add(entry, action_copy(&submission->restore));

	ARRAY_FOR_EACH(edit, submission->edits)
		apply_edit(patch, submission, upload, edit);
}

/* Without an `init`, any entry may run first. */
static void insert_actions(struct survey *survey)
{
	struct patch *patch = survey->patch;
	struct recording *recording = patch->recording;
	action_array *lists = xcalloc(recording->entries.count, sizeof(*lists));
	size_t next = 0;

	ARRAY_FOR_EACH(entry, recording->entries) {
		struct entry patched = { 0 };

		if (entry_is_init(entry) || !entry_is_init(recording->entries.items))
			add_area_actions(patch, &patched);
		ARRAY_FOR_EACH(action, entry->actions) {
			struct submission *submission = next < survey->submissions.count
								? &survey->submissions.items[next]
								: NULL;

			if (submission && action == submission->first)
				add_edits(patch, submission, &patched);
			entry_add(&patched, *action);
			if (submission && action == submission->last) {
				entry_add(&patched, action_copy(&submission->restore));
				next++;
			}
		}
		lists[entry - recording->entries.items] = patched.actions;
	}
	recording_replace_actions(recording, lists);
}

void patch_jobs(struct patch *patch)
{
	struct survey survey = { .patch = patch };
	bool was_relocatable = patch->recording->relocatable;

	survey_recording(&survey);
	if (!patch->refusals.count && place_areas(patch)) {
		ARRAY_FOR_EACH(area, patch->retargeting.areas)
			if (area->code.count &&
			    ranges_touch(&survey.relocated, area->old_address, area->old_size))
				lose_relocations(patch, "there is a pointer in the shader at",
						 area->old_address);
		insert_actions(&survey);
		add_area_mappings(patch);
	}
	if (was_relocatable && !patch->recording->relocatable)
		recording_fix_addresses(patch->recording);
	ARRAY_FOR_EACH(submission, survey.submissions) {
		ARRAY_FREE(submission->edits);
		action_free(&submission->restore);
	}
	ARRAY_FREE(survey.submissions);
	ranges_free(&survey.from_ports);
	ranges_free(&survey.relocated);
}
