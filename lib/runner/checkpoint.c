#include "runner/checkpoint.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/limits.h"
#include "recording/rules.h"

enum {
	WORD = sizeof(uint32_t)
};

/* The words that grrun's note starts with. */
enum {
	NOTE_ROUNDS_LEFT,
	NOTE_ROUNDS_TOTAL,
	NOTE_SOME_ENDED,
	NOTE_WORDS
};

/* Before there were notes, grrun kept its rounds in bits of the flags that libgr ignores. */
enum {
	OLD_SOME_ENDED = 1 << 7,
	OLD_ROUNDS_LEFT_SHIFT = 8
};

void history_start(struct history *history, const struct recording *recording)
{
	*history = (struct history){ .begun = xcalloc(recording->entries.count, 1),
				     .digests = xcalloc(recording->ports.count, DIGEST_SIZE) };
}

void history_free(struct history *history)
{
	free(history->begun);
	free(history->digests);
}

static uint32_t get_word(const uint8_t *words, size_t index)
{
	return (uint32_t)load_le(words + index * WORD, WORD);
}

static void put_word(uint8_t *words, size_t index, uint64_t value)
{
	store_le(words + index * WORD, WORD, value);
}

static size_t note_size(const struct recording *recording)
{
	return (size_t)NOTE_WORDS * WORD + recording->entries.count +
	       recording->ports.count * DIGEST_SIZE + WORD;
}

static void add_note(byte_array *file, const struct recording *recording,
		     const struct history *history)
{
	uint8_t *words = bytes_extend(file, (size_t)NOTE_WORDS * WORD);

	put_word(words, NOTE_ROUNDS_LEFT, history->rounds.left);
	put_word(words, NOTE_ROUNDS_TOTAL, history->rounds.total);
	put_word(words, NOTE_SOME_ENDED, history->rounds.some_ended);
	bytes_append(file, history->begun, recording->entries.count);
	bytes_append(file, history->digests, recording->ports.count * DIGEST_SIZE);
	put_word(bytes_extend(file, WORD), 0, note_size(recording));
	put_word(file->items, GR_CHECKPOINT_VERSION_WORD, GR_CHECKPOINT_NOTED_VERSION);
	put_word(file->items, GR_CHECKPOINT_CHECKSUM_WORD, 0);
	put_word(file->items, GR_CHECKPOINT_CHECKSUM_WORD, crc32_z(0, file->items, file->count));
}

/* libgr has accepted the file. False if its note is not grrun's for this container. */
static bool read_history(const byte_array *file, const struct recording *recording,
			 struct history *history)
{
	uint32_t flags = get_word(file->items, GR_CHECKPOINT_FLAGS_WORD);
	const uint8_t *end = file->items + file->count;

	if (get_word(file->items, GR_CHECKPOINT_VERSION_WORD) != GR_CHECKPOINT_NOTED_VERSION) {
		history->rounds = (struct rounds){ flags >> OLD_ROUNDS_LEFT_SHIFT, 0,
						   flags & OLD_SOME_ENDED };
	} else if (get_word(end - WORD, 0) == note_size(recording)) {
		const uint8_t *words = end - note_size(recording);
		const uint8_t *begun = words + (size_t)NOTE_WORDS * WORD;

		history_start(history, recording);
		history->rounds = (struct rounds){ get_word(words, NOTE_ROUNDS_LEFT),
						   get_word(words, NOTE_ROUNDS_TOTAL),
						   get_word(words, NOTE_SOME_ENDED) };
		memcpy(history->begun, begun, recording->entries.count);
		memcpy(history->digests, begun + recording->entries.count,
		       recording->ports.count * DIGEST_SIZE);
	} else {
		return false;
	}
	return history->rounds.left || !history->rounds.some_ended;
}

bool checkpoint_write(FILE *stream, struct player *player, const struct recording *recording,
		      const struct history *history, struct diag *diag)
{
	enum gr_status status = gr_yield(player->gr);
	size_t size = gr_checkpoint_size(player->gr), room = size + note_size(recording);
	byte_array file = { xcalloc(room, 1), size, room };

	if (!status)
		status = gr_store_checkpoint(player->gr, file.items, size);
	if (!status) {
		add_note(&file, recording, history);
		fwrite(file.items, file.count, 1, stream);
	}
	ARRAY_FREE(file);
	return player_report(player, GR_NONE, status, diag);
}

static const char *explain_refusal(const struct gr_fault *fault)
{
	switch (fault->reason) {
	case GR_REASON_CHECKPOINT_VERSION:
		return "it is from a later release; upgrade GPUReplay";
	case GR_REASON_OTHER_CONTAINER:
		return "it was made with another container; use that one";
	case GR_REASON_OTHER_WEIGHTS:
		return "init left other bytes in read-only memory then; supply the same weights";
	default:
		return fault->offset / WORD == GR_CHECKPOINT_MAGIC_WORD
			       ? "not a checkpoint; grrun --save-checkpoint makes those"
			       : "it is damaged or cut short; copy or make it again";
	}
}

bool checkpoint_restore(const char *path, struct player *player, const struct recording *recording,
			struct restored *restored, struct diag *diag)
{
	struct gr_fault fault = { .struct_size = sizeof(fault) };
	byte_array file;

	if (!file_read(path, LIMIT_CHECKPOINT_SIZE, &file, diag))
		return false;
	gr_restore_checkpoint(player->gr, file.items, file.count);
	gr_get_fault(player->gr, &fault);
	if (!fault.status || fault.status == GR_E_PREEMPTED) {
		restored->entry = fault.entry;
		restored->actions = get_word(file.items, GR_CHECKPOINT_ACTIONS_WORD);
		if (!read_history(&file, recording, &restored->history))
			fault = (struct gr_fault){ .status = GR_E_CHECKPOINT,
						   .offset = file.count - WORD };
	}
	ARRAY_FREE(file);
	if (fault.status == GR_E_CHECKPOINT)
		return diag_fail_rule(diag, status_rule(fault.status), "%s",
				      explain_refusal(&fault)) ||
		       diag_at(diag, "byte %" PRIu64, fault.offset) ||
		       diag_in_file(diag, file_display_name(path));
	return fault.status == GR_E_PREEMPTED || player_report(player, GR_NONE, fault.status, diag);
}
