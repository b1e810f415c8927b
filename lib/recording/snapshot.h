/* GPU memory as the CPU left it: what uploads, fills and copies put there, with no GPU running. */
#ifndef RECORDING_SNAPSHOT_H
#define RECORDING_SNAPSHOT_H

#include "base/keymap.h"
#include "gpu/memory.h"
#include "recording/regions.h"

/* A zeroed one is empty. Only pages that were written take memory; the rest read as zeros. */
struct snapshot {
	struct keymap pages;  /* by address */
	struct ranges mapped; /* where decoders may read */
	/* If set, snapshot_apply() keeps pointers into uploads, which must then stay as they are.
	 */
	bool borrows;
	uint64_t own_pages, page_writes; /* how many it has ever allocated, and written to */
};

/* Marks all that a recording ever maps as mapped. */
void snapshot_start(struct snapshot *snapshot, const struct recording *recording);
void snapshot_free(struct snapshot *snapshot);

void snapshot_write(struct snapshot *snapshot, uint64_t address, const void *bytes, uint64_t size);
void snapshot_read(const struct snapshot *snapshot, uint64_t address, void *bytes, uint64_t size);
/* Appends to an upload what the snapshot holds there. */
void snapshot_to_upload(const struct snapshot *snapshot, uint64_t address, uint64_t size,
			struct action *upload);
void snapshot_set(struct snapshot *snapshot, uint64_t address, uint8_t value, uint64_t size);
bool snapshot_is_zero(const struct snapshot *snapshot, uint64_t address, uint64_t size);
bool snapshot_holds(const struct snapshot *snapshot, uint64_t address, const byte_array *bytes);
void snapshot_zero(struct snapshot *snapshot, uint64_t address, uint64_t size);
/* The page that holds an address, or NULL if it was never written. */
const uint8_t *snapshot_page(const struct snapshot *snapshot, uint64_t address);
/* The same, to write to. It adds a page of zeros if there is none. */
uint8_t *snapshot_make_page(struct snapshot *snapshot, uint64_t address);
/*
 * Gives a page if it is still an upload's own, and else NULL. A later write goes to a copy, which
 * the pointer does not show, so the second call tells whether one was given under `loan`, from 1
 * up.
 */
const uint8_t *snapshot_lend_page(struct snapshot *snapshot, uint64_t address, uint64_t loan);
bool snapshot_has_lent(const struct snapshot *snapshot, uint64_t address, uint64_t loan);
/* Does a memory action, apart from those of ports, and ignores any other. */
void snapshot_apply(struct snapshot *snapshot, const struct action *action);
struct gpu_memory snapshot_memory(struct snapshot *snapshot);

#endif
