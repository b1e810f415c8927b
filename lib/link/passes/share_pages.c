/* Stores each page of an upload once. Its twins become copies, and pages of zeros become fills. */
#include <string.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/keymap.h"
#include "link/passes/pass.h"

struct first_page {
	uint64_t address;
	const uint8_t *bytes;
};

/* Extends the last action if this page carries on from it. */
static void add_page(action_array *after, struct action page)
{
	struct action *last = after->count ? &after->items[after->count - 1] : NULL;
	bool copies = page.opcode == GR_OP_COPY;

	if (last && last->opcode == page.opcode && last->address + last->size == page.address &&
	    (!copies || last->source + last->size == page.source))
		last->size += page.size;
	else
		ARRAY_PUSH(*after, page);
}

static bool replace_page(struct keymap *firsts, action_array *after, const struct action *upload,
			 uint64_t address, const uint8_t *bytes)
{
	struct action page = { .opcode = GR_OP_FILL,
			       .origin = upload->origin,
			       .address = address,
			       .size = GR_PAGE_SIZE };

	if (!all_zero(bytes, GR_PAGE_SIZE)) {
		struct first_page *first =
			keymap_get(firsts, crc32_z(0, bytes, GR_PAGE_SIZE), sizeof(*first));

		if (!first->bytes || memcmp(first->bytes, bytes, GR_PAGE_SIZE) != 0) {
			*first = (struct first_page){ address, bytes };
			return false;
		}
		page.opcode = GR_OP_COPY;
		page.source = first->address;
	}
	add_page(after, page);
	return true;
}

static void share(struct rewrite *rewrite, struct action *upload, void *context)
{
	const struct recording *recording = context;
	struct action stays = upload_like(upload);
	struct ranges relocated = { 0 };
	struct keymap firsts = { 0 };
	action_array after = { 0 };

	ARRAY_FOR_EACH(relocation, upload->relocations)
		ranges_add(&relocated, relocation->place, recording->sku->interface->pointer_size);
	ARRAY_FOR_EACH(extent, upload->extents) {
		uint64_t end = extent->address + extent->size, taken = extent->address;

		for (uint64_t page = extent->address + -extent->address % GR_PAGE_SIZE;
		     page + GR_PAGE_SIZE <= end; page += GR_PAGE_SIZE) {
			if (ranges_touch(&relocated, page, GR_PAGE_SIZE) ||
			    !replace_page(&firsts, &after, upload, page,
					  extent->bytes + (page - extent->address)))
				continue;
			upload_take(&stays, upload, extent, (struct range){ taken, page });
			taken = page + GR_PAGE_SIZE;
		}
		upload_take(&stays, upload, extent, (struct range){ taken, end });
	}
	rewrite_drop(rewrite, upload);
	rewrite_keep(rewrite, stays);
	ARRAY_FOR_EACH(action, after)
		rewrite_keep(rewrite, *action);
	ARRAY_FREE(after);
	keymap_free(&firsts);
	ranges_free(&relocated);
}

void pass_share_pages(const struct pass_context *context)
{
	ARRAY_FOR_EACH(entry, context->recording->entries)
		rewrite_uploads(entry, share, context->recording);
}
