/* Drops the register accesses that change no state. */
#include "analysis/activity.h"
#include "base/keymap.h"
#include "link/passes/pass.h"
#include "recording/operands.h"
#include "recording/sequence.h"

struct known {
	uint64_t value, mask;
};

struct state {
	const struct gpu_interface *interface;
	bool caches_stay_clean;      /* every job flushes them as it starts and ends */
	struct keymap read, written; /* struct known, by register */
	const struct gpu_interrupt *handler;
};

static bool every_job_flushes(const struct recording *recording)
{
	uint32_t flushing = recording->sku->interface->flushing_flags;
	struct action job;

	ARRAY_FOR_EACH(entry, recording->entries) {
		const struct action *bracket_end = entry->actions.items;

		ARRAY_FOR_EACH(action, entry->actions) {
			size_t length = sequence_read_job(recording, entry, action, &job);

			/* If no flag asks for the flushes, they are part of `run job`. */
			if (length &&
			    (flushing ? (job_flags(recording, &job) & flushing) != flushing
				      : length > 1))
				return false;
			bracket_end = length ? action + length : bracket_end;
			/* A job outside any bracket has flags that are not known. */
			if (action >= bracket_end &&
			    action_starts_job(recording->sku->interface, action))
				return false;
		}
	}
	return true;
}

/* Remembers an access, and tells whether the last one like it had the same value. */
static bool repeats(struct keymap *map, const struct action *action)
{
	struct known *known = keymap_get(map, action->reg, sizeof(*known)), last = *known;

	*known = (struct known){ action->value & action->mask,
				 action->flags & GR_SAVED ? 0 : action->mask };
	return last.mask && last.mask == known->mask && last.value == known->value;
}

static bool read_is_idle(struct state *state, const struct action *read,
			 const struct gpu_register *reg)
{
	if (read->flags & GR_SAVED)
		return false;
	if (!read->mask)
		return true;
	/* A handler's reads are how a replay learns that the GPU did as it was asked. */
	bool checks_result =
		state->handler &&
		gpu_register_by_id(state->interface, state->handler->status)->unit == reg->unit &&
		(reg->unit == GPU_UNIT_JOB || reg->id == state->handler->status);

	return repeats(&state->read, read) && !checks_result;
}

static bool changes_nothing(struct state *state, const struct action *action)
{
	const struct gpu_register *reg = gpu_register_by_id(state->interface, action->reg);

	switch (action->opcode) {
	case GR_OP_READ:
		return read_is_idle(state, action, reg);
	case GR_OP_WRITE:
		return reg->read == GPU_READ_STATE && reg->unit == GPU_UNIT_NONE &&
		       repeats(&state->written, action);
	case GR_OP_FLUSH:
		/* libgr maps everything before it sets the tables, so none goes stale. */
		return action->scope == GR_FLUSH_TRANSLATIONS || state->caches_stay_clean;
	case GR_OP_WAIT_INTERRUPT:
		state->handler = &state->interface->interrupts.items[action->line];
		return false;
	case GR_OP_END_INTERRUPT:
		state->handler = NULL;
		return false;
	case GR_OP_RESET:
		keymap_free(&state->written);
		return false;
	default:
		return false;
	}
}

/* How many actions at the start of an entry are followed by a reset that undoes their writes. */
static size_t undone_by_reset(const action_array *actions)
{
	ARRAY_FOR_EACH(action, *actions) {
		if (action->opcode == GR_OP_RESET)
			return (size_t)(action - actions->items);
		if (!action_is_on_memory(action) && action->opcode != GR_OP_WRITE &&
		    (action->opcode != GR_OP_READ || action->mask))
			break;
	}
	return 0;
}

void pass_drop_accesses(const struct pass_context *context)
{
	struct state state = { .interface = context->recording->sku->interface,
			       .caches_stay_clean = every_job_flushes(context->recording) };

	ARRAY_FOR_EACH(entry, context->recording->entries) {
		struct rewrite rewrite = rewrite_start(entry);
		size_t undone = undone_by_reset(&rewrite.old);

		for (size_t i = 0; i < rewrite.old.count; i++) {
			struct action *action = &rewrite.old.items[i];
			/* A read that closes a job's bracket checks how that job went. */
			bool checks_job = action->opcode == GR_OP_READ && action->mask &&
					  i + 1 < rewrite.old.count &&
					  action[1].opcode == GR_OP_END_JOB;

			if ((i < undone && action->opcode == GR_OP_WRITE) ||
			    (changes_nothing(&state, action) && !checks_job))
				rewrite_drop(&rewrite, action);
			else
				rewrite_keep(&rewrite, *action);
		}
		rewrite_finish(&rewrite);
		/* Any entry may come next. */
		keymap_free(&state.written);
	}
	keymap_free(&state.read);
}
