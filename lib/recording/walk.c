#include "recording/walk.h"

#include "cli/progress.h"
#include "recording/operands.h"
#include "recording/sequence.h"

void walk_start(struct walk *walk, const struct recording *recording)
{
	*walk = (struct walk){ .recording = recording };
	image_start(&walk->image, recording);
	walk->memory = image_memory(&walk->image);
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

void walk_free(struct walk *walk)
{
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
