#include "src/grrun/checkpoint.h"

#include <inttypes.h>
#include <zlib.h>

#include "cli/bytes.h"
#include "cli/file.h"
#include "cli/limits.h"

enum {
	WORD = sizeof(uint32_t),
	CHECKSUM_OFFSET = GR_CHECKPOINT_CHECKSUM_WORD * WORD,
	FLAGS_OFFSET = GR_CHECKPOINT_FLAGS_WORD * WORD,
	MOST_ROUNDS_LEFT = UINT32_MAX >> GR_CHECKPOINT_ROUNDS_LEFT_SHIFT
};

static void put_rounds(uint8_t *checkpoint, size_t size, struct rounds rounds)
{
	if (!rounds.left || rounds.left > MOST_ROUNDS_LEFT)
		return;
	store_le(checkpoint + FLAGS_OFFSET, WORD,
		 load_le(checkpoint + FLAGS_OFFSET, WORD) |
			 rounds.left << GR_CHECKPOINT_ROUNDS_LEFT_SHIFT |
			 (rounds.some_ended ? GR_CHECKPOINT_AFTER_ROUNDS : 0U));
	store_le(checkpoint + CHECKSUM_OFFSET, WORD, 0);
	store_le(checkpoint + CHECKSUM_OFFSET, WORD, crc32_z(0, checkpoint, size));
}

static struct rounds get_rounds(const byte_array *checkpoint)
{
	uint64_t flags = range_within(FLAGS_OFFSET, WORD, checkpoint->count)
				 ? load_le(checkpoint->items + FLAGS_OFFSET, WORD)
				 : 0;

	return (struct rounds){ flags >> GR_CHECKPOINT_ROUNDS_LEFT_SHIFT,
				flags & GR_CHECKPOINT_AFTER_ROUNDS };
}

bool checkpoint_write(FILE *stream, struct player *player, struct rounds rounds, struct diag *diag)
{
	enum gr_status status = gr_yield(player->gr);
	size_t size = gr_checkpoint_size(player->gr);
	void *checkpoint = xcalloc(size, 1);

	if (!status)
		status = gr_store_checkpoint(player->gr, checkpoint, size);
	if (!status) {
		put_rounds(checkpoint, size, rounds);
		fwrite(checkpoint, size, 1, stream);
	}
	free(checkpoint);
	return player_report(player, GR_NONE, status, diag);
}

static const char *refusal_at(uint64_t offset)
{
	switch (offset / WORD) {
	case GR_CHECKPOINT_MAGIC_WORD:
		return "not a checkpoint; grrun --save-checkpoint makes those";
	case GR_CHECKPOINT_VERSION_WORD:
		return "it is from a later release; upgrade GPUReplay";
	case GR_CHECKPOINT_CONTAINER_WORD:
		return "it was made with another container; use that one";
	case GR_CHECKPOINT_FIXED_MEMORY_WORD:
		return "init left other bytes in read-only memory then; supply the same weights";
	default:
		return "it is damaged or cut short; copy or make it again";
	}
}

bool checkpoint_restore(const char *path, struct player *player, uint32_t *entry,
			struct rounds *rounds, struct diag *diag)
{
	struct gr_fault fault = { .struct_size = sizeof(fault) };
	byte_array checkpoint;

	if (!file_read(path, LIMIT_CHECKPOINT_SIZE, &checkpoint, diag))
		return false;
	gr_restore_checkpoint(player->gr, checkpoint.items, checkpoint.count);
	*rounds = get_rounds(&checkpoint);
	ARRAY_FREE(checkpoint);
	gr_get_fault(player->gr, &fault);
	*entry = fault.entry;
	if (fault.status == GR_E_CHECKPOINT)
		return diag_fail(diag, "%s: byte %" PRIu64 ": %s [%s]", file_display_name(path),
				 fault.offset, refusal_at(fault.offset),
				 gr_status_name(fault.status));
	return fault.status == GR_E_PREEMPTED || player_report(player, GR_NONE, fault.status, diag);
}
