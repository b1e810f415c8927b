/* GPU memory as the CPU left it: what uploads, fills and copies put there, with no GPU running. */
#ifndef RECORDING_SNAPSHOT_H
#define RECORDING_SNAPSHOT_H

#include "base/keymap.h"
#include "gpu/memory.h"
#include "recording/regions.h"

/* A zeroed one is empty. Only pages that were written take memory; the rest read as zeros. */
struct image {
	struct keymap pages;  /* by address */
	struct ranges mapped; /* where decoders may read */
	/* If set, image_apply() keeps pointers into uploads, which must then stay as they are. */
	bool borrows;
	uint64_t own_pages, page_writes; /* how many it has ever allocated, and written to */
};

/* Marks all that a recording ever maps as mapped. */
void image_start(struct image *image, const struct recording *recording);
void image_free(struct image *image);

void image_write(struct image *image, uint64_t address, const void *bytes, uint64_t size);
void image_read(const struct image *image, uint64_t address, void *bytes, uint64_t size);
/* Appends to an upload what the image holds there. */
void image_to_upload(const struct image *image, uint64_t address, uint64_t size,
		     struct action *upload);
void image_set(struct image *image, uint64_t address, uint8_t value, uint64_t size);
bool image_is_zero(const struct image *image, uint64_t address, uint64_t size);
bool image_holds(const struct image *image, uint64_t address, const byte_array *bytes);
void image_zero(struct image *image, uint64_t address, uint64_t size);
/* The page that holds an address, or NULL if it was never written. */
const uint8_t *image_page(const struct image *image, uint64_t address);
/* The same, to write to. It adds a page of zeros if there is none. */
uint8_t *image_make_page(struct image *image, uint64_t address);
/* Does a memory action, apart from those of ports, and ignores any other. */
void image_apply(struct image *image, const struct action *action);
struct gpu_memory image_memory(struct image *image);

#endif
