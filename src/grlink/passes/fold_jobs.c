/* Turns each bracket that is just the family's job sequence into one `run job` action. */
#include "recording/sequence.h"
#include "src/grlink/passes/pass.h"

/* The folded job saves nothing, so a later write of the saved value would get an older one. */
static bool saved_value_escapes(const struct action *after, const struct action *end)
{
	for (; after < end; after++)
		if (after->flags & GR_SAVED &&
		    (after->opcode == GR_OP_READ || after->opcode == GR_OP_WRITE))
			return after->opcode == GR_OP_WRITE;
	return false;
}

void pass_fold_jobs(const struct pass_context *context)
{
	ARRAY_FOR_EACH(entry, context->recording->entries) {
		struct rewrite rewrite = rewrite_start(entry);
		const struct entry old = { .actions = rewrite.old };

		for (size_t i = 0; i < old.actions.count; i++) {
			struct action *action = &old.actions.items[i], job;
			size_t length = sequence_read_job(context->recording, &old, action, &job);

			if (length > 1 &&
			    sequence_matches_job(context->recording, action, length, &job) &&
			    !saved_value_escapes(action + length,
						 old.actions.items + old.actions.count)) {
				job.relocations = action->relocations;
				rewrite_keep(&rewrite, job);
				i += length - 1;
			} else {
				rewrite_keep(&rewrite, *action);
			}
		}
		rewrite_finish(&rewrite);
	}
}
