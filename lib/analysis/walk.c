#include "analysis/walk.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/progress.h"
#include "recording/operands.h"
#include "recording/rules.h"
#include "recording/sequence.h"

/* What each piece of work counts for. That includes what the tools go on to do with it. */
enum {
	MOVED_BYTES_PER_STEP = 512,
	KEPT_BYTES_PER_STEP = 8,
	STEPS_PER_POINTER = 32,
	STEPS_PER_CODE_BYTE = 2,
	STEPS_PER_PAGE_MET = 4, /* by a fill or a copy */
	STEPS_PER_PAGE_WRITTEN = 160,
	STEPS_PER_PAGE_MADE = 1024, /* by a copy that needs memory for it */
	LONGEST_KEPT_SHADER = 1 << 20
};

static bool read_counted(void *context, uint64_t address, void *bytes, size_t size)
{
	struct walk *walk = context;
	struct gpu_memory memory = snapshot_memory(&walk->snapshot);

	walk->steps += 1 + size / MOVED_BYTES_PER_STEP;
	return walk->steps <= walk->most_steps && memory.read(memory.context, address, bytes, size);
}

void walk_start(struct walk *walk, const struct recording *recording)
{
	*walk = (struct walk){ .recording = recording, .most_steps = LIMIT_DECODING_STEPS };
	ARRAY_FOR_EACH(entry, recording->entries)
		walk->most_steps += entry_job_count(entry) * LIMIT_DECODING_STEPS_PER_JOB;
	snapshot_start(&walk->snapshot, recording);
	walk->snapshot.borrows = true;
	walk->memory = (struct gpu_memory){ read_counted, walk };
}

bool walk_within_limit(const struct walk *walk, struct diag *diag)
{
	return walk->steps <= walk->most_steps ||
	       diag_fail_rule(diag, &rule_too_large,
			      "following its jobs, shaders and copies takes more than the limit of "
			      "%" PRIu64 " steps; record a shorter run",
			      walk->most_steps);
}

/* Parts of pages are not counted, since their work is in proportion to the file's size. */
static void apply_action(struct walk *walk)
{
	const struct action *action = walk->action;
	const struct snapshot before = walk->snapshot, *after = &walk->snapshot;
	uint64_t pages = action->size / GPU_PAGE_SIZE;

	if (walk->steps > walk->most_steps)
		return;
	snapshot_apply(&walk->snapshot, action);
	if (action->opcode == GR_OP_FILL || action->opcode == GR_OP_COPY ||
	    action->opcode == GR_OP_MAP)
		walk->steps += MIN(pages, before.pages.keys.count) * STEPS_PER_PAGE_MET +
			       MIN(pages, after->page_writes - before.page_writes) *
				       STEPS_PER_PAGE_WRITTEN;
	if (action->opcode == GR_OP_COPY)
		walk->steps += (after->own_pages - before.own_pages) * STEPS_PER_PAGE_MADE;
}

static bool decode_chain(struct walk *walk)
{
	const struct recording *recording = walk->recording;
	const char *opaque = sequence_opaque_kind(recording, walk->action, walk->job_length);

	if (opaque)
		return diag_fail(&walk->problem,
				 "it is a %s job, and only compute jobs are decoded", opaque);
	bool decoded = recording->sku->decoder->read_chain(&walk->memory, walk->job.words,
							   &walk->chain, &walk->problem);

	walk->steps += walk->chain.pointers.count * STEPS_PER_POINTER;
	if (walk_within_limit(walk, &walk->problem))
		return decoded;
	gpu_chain_free(&walk->chain);
	return false;
}

bool walk_next(struct walk *walk)
{
	const struct recording *recording = walk->recording;

	gpu_chain_free(&walk->chain);
	while (walk->next_entry < recording->entries.count &&
	       walk->next_action == recording->entries.items[walk->next_entry].actions.count) {
		walk->next_entry++;
		walk->next_action = 0;
	}
	if (walk->next_entry == recording->entries.count)
		return false;
	walk->entry = &recording->entries.items[walk->next_entry];
	walk->action = &walk->entry->actions.items[walk->next_action++];
	walk->action_number = walk->actions_seen++;
	progress_advance(1);
	apply_action(walk);
	walk->job_length = sequence_read_job(recording, walk->entry, walk->action, &walk->job);
	if (walk->job_length) {
		walk->job_number = walk->jobs_seen++;
		walk->decoded = decode_chain(walk);
	}
	return true;
}

static bool read_code(void *context, uint64_t address, void *bytes, size_t size)
{
	struct walk *walk = context;

	walk->steps += size * STEPS_PER_CODE_BYTE;
	return read_counted(walk, address, bytes, size);
}

static void shader_free(struct walk_shader *shader)
{
	ARRAY_FREE(shader->measured.constants);
	ARRAY_FREE(shader->bytes);
	free(shader->problem);
}

static void decode_shader(struct walk *walk, uint64_t entry, struct walk_shader *shader)
{
	struct gpu_shader *measured = &shader->measured;
	struct diag problem = { 0 };

	shader_free(shader);
	shader->decodes = walk->recording->sku->decoder->measure_shader(
		&(struct gpu_memory){ read_code, walk }, entry, measured, &problem);
	shader->problem = xstrdup(problem.text);
	shader->serial = ++walk->decodings;
	/* Code that is spread far and wide is decoded each time. */
	if (measured->size <= LONGEST_KEPT_SHADER) {
		snapshot_read(&walk->snapshot, measured->start,
			      bytes_extend(&shader->bytes, measured->size), measured->size);
		walk->steps += measured->size / KEPT_BYTES_PER_STEP;
	}
}

const struct walk_shader *walk_shader(struct walk *walk, const struct gpu_job *job)
{
	static const struct walk_shader unknown = { .problem = "too much has been decoded" };
	struct walk_shader *shader =
		keymap_get(&walk->shaders, gpu_job_entry(job), sizeof(*shader));

	if (walk->steps > walk->most_steps)
		return &unknown;
	walk->steps += 1 + shader->bytes.count / MOVED_BYTES_PER_STEP;
	if (!shader->bytes.count ||
	    !snapshot_holds(&walk->snapshot, shader->measured.start, &shader->bytes))
		decode_shader(walk, gpu_job_entry(job), shader);
	return shader;
}

bool recording_check_work(const char *name, const struct recording *recording, struct diag *diag)
{
	struct walk walk;
	bool ok = true;

	for (walk_start(&walk, recording); ok && walk_next(&walk);) {
		ARRAY_FOR_EACH(job, walk.chain.jobs)
			if (job->shader)
				walk_shader(&walk, job);
		ok = walk_within_limit(&walk, diag) ||
		     diag_at(diag, "action %zu", walk.action_number) || diag_in_file(diag, name);
	}
	walk_free(&walk);
	return ok;
}

void walk_free(struct walk *walk)
{
	ARRAY_FOR_EACH(entry, walk->shaders.keys)
		shader_free(keymap_find(&walk->shaders, *entry));
	keymap_free(&walk->shaders);
	gpu_chain_free(&walk->chain);
	snapshot_free(&walk->snapshot);
}

size_t entry_job_count(const struct entry *entry)
{
	size_t count = 0;

	ARRAY_FOR_EACH(action, entry->actions)
		count += action_is_job(action);
	return count;
}
