/* Turns each bracket that is just the interface's job sequence into one `run job` action. */
#include "base/bytes.h"
#include "link/passes/pass.h"
#include "recording/sequence.h"

static bool uses_saved_value(const struct action *action)
{
	return action->flags & GR_SAVED &&
	       (action->opcode == GR_OP_READ || action->opcode == GR_OP_WRITE);
}

/*
 * The folded job saves nothing, so a later write of the saved value would get an older one.
 * `next_use` is where the last search ended.
 */
static bool saved_value_escapes(const action_array *actions, size_t after, size_t *next_use)
{
	*next_use = MAX(*next_use, after);
	while (*next_use < actions->count && !uses_saved_value(&actions->items[*next_use]))
		++*next_use;
	return *next_use < actions->count && actions->items[*next_use].opcode == GR_OP_WRITE;
}

void pass_fold_jobs(const struct pass_context *context)
{
	ARRAY_FOR_EACH(entry, context->recording->entries) {
		struct rewrite rewrite = rewrite_start(entry);
		const struct entry old = { .actions = rewrite.old };
		size_t next_use = 0;

		for (size_t i = 0; i < old.actions.count; i++) {
			struct action *action = &old.actions.items[i], job;
			size_t length = sequence_read_job(context->recording, &old, action, &job);

			if (length > 1 &&
			    sequence_matches_job(context->recording, action, length, &job) &&
			    !saved_value_escapes(&old.actions, i + length, &next_use)) {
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
