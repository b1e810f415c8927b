#include "src/grrun/checkpoint.h"

#include <inttypes.h>

#include "cli/file.h"
#include "cli/limits.h"

bool checkpoint_write(FILE *stream, struct player *player, struct diag *diag)
{
	enum gr_status status = gr_yield(player->gr);
	size_t size = gr_checkpoint_size(player->gr);
	void *checkpoint = xcalloc(size, 1);

	if (!status)
		status = gr_store_checkpoint(player->gr, checkpoint, size);
	if (!status)
		fwrite(checkpoint, size, 1, stream);
	free(checkpoint);
	return player_report(player, GR_NONE, status, diag);
}

static const char *refusal_at(uint64_t offset)
{
	switch (offset / sizeof(uint32_t)) {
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

bool checkpoint_restore(const char *path, struct player *player, uint32_t *entry, struct diag *diag)
{
	struct gr_fault fault = { .struct_size = sizeof(fault) };
	byte_array checkpoint;

	if (!file_read(path, LIMIT_CHECKPOINT_SIZE, &checkpoint, diag))
		return false;
	gr_restore_checkpoint(player->gr, checkpoint.items, checkpoint.count);
	ARRAY_FREE(checkpoint);
	gr_get_fault(player->gr, &fault);
	*entry = fault.entry;
	if (fault.status == GR_E_CHECKPOINT)
		return diag_fail(diag, "%s: byte %" PRIu64 ": %s [%s]", file_display_name(path),
				 fault.offset, refusal_at(fault.offset),
				 gr_status_name(fault.status));
	return fault.status == GR_E_PREEMPTED || player_report(player, GR_NONE, fault.status, diag);
}
