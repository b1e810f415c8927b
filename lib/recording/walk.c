#include "recording/walk.h"

#include "cli/progress.h"
#include "recording/operands.h"
#include "recording/sequence.h"

enum {
	BYTES_PER_STEP = 64,
	STEPS_PER_DECODER_READ = 16,
	LONGEST_KEPT_SHADER = 1 << 20
};

static bool read_counted(void *context, uint64_t address, void *bytes, size_t size)
{
	struct walk *walk = context;
	struct gpu_memory memory = image_memory(&walk->image);

	walk->steps += 1 + size / BYTES_PER_STEP;
	return memory.read(memory.context, address, bytes, size);
}

void walk_start(struct walk *walk, const struct recording *recording)
{
	*walk = (struct walk){ .recording = recording };
	image_start(&walk->image, recording);
	walk->memory = (struct gpu_memory){ read_counted, walk };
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
	image_apply(&walk->image, walk->action);
	walk->job_length = sequence_read_job(recording, walk->entry, walk->action, &walk->job);
	if (walk->job_length) {
		const char *opaque =
			sequence_opaque_kind(recording, walk->action, walk->job_length);

		walk->job_number = walk->jobs_seen++;
		walk->decoded =
			opaque ? diag_fail(&walk->problem,
					   "it is a %s job, and only compute jobs are decoded",
					   opaque)
			       : recording->sku->family->decoder->read_chain(
					 &walk->memory, walk->job.words, &walk->chain,
					 &walk->problem);
	}
	return true;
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
	struct diag problem = { "" };
	uint64_t steps = walk->steps;

	shader_free(shader);
	shader->decodes = walk->recording->sku->family->decoder->measure_shader(
		&walk->memory, entry, measured, &problem);
	walk->steps += (walk->steps - steps) * STEPS_PER_DECODER_READ;
	shader->problem = xstrdup(problem.text);
	shader->serial = ++walk->decodings;
	/* Code that is spread far and wide is decoded each time. */
	if (measured->size <= LONGEST_KEPT_SHADER) {
		image_read(&walk->image, measured->start,
			   bytes_extend(&shader->bytes, measured->size), measured->size);
		walk->steps += measured->size / sizeof(uint64_t);
	}
}

const struct walk_shader *walk_shader(struct walk *walk, const struct gpu_job *job)
{
	struct walk_shader *shader =
		keymap_get(&walk->shaders, gpu_job_entry(job), sizeof(*shader));

	walk->steps += 1 + shader->bytes.count / BYTES_PER_STEP;
	if (!shader->bytes.count ||
	    !image_holds(&walk->image, shader->measured.start, &shader->bytes))
		decode_shader(walk, gpu_job_entry(job), shader);
	return shader;
}

void walk_free(struct walk *walk)
{
	ARRAY_FOR_EACH(entry, walk->shaders.keys)
		shader_free(keymap_find(&walk->shaders, *entry));
	keymap_free(&walk->shaders);
	gpu_chain_free(&walk->chain);
	image_free(&walk->image);
}

size_t entry_job_count(const struct entry *entry)
{
	size_t count = 0;

	ARRAY_FOR_EACH(action, entry->actions)
		count += action_is_job(action);
	return count;
}
