/* Stores each page of an upload once. Its twins become copies, and pages of zeros become fills.
 * A recording that could run through a kernel's driver keeps its twins, whose memory is slow to
 * read. */
#include <string.h>
#include <zlib.h>

#include "analysis/activity.h"
#include "analysis/byteset.h"
#include "base/bytes.h"
#include "base/keymap.h"
#include "link/passes/pass.h"
#include "recording/operands.h"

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
		if (!firsts)
			return false;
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
	const struct pass_context *pass = context;
	const struct recording *recording = pass->recording;
	bool copies = may_copy_on_gpu_memory(pass);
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
			stores_note_read(GR_PAGE_SIZE);
			if (ranges_touch(&relocated, page, GR_PAGE_SIZE) ||
			    !replace_page(copies ? &firsts : NULL, &after, upload, page,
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

/* `init` starts from zeros, so until a job has run it need fill only what it has written. */
static void drop_needless_fills(const struct recording *recording, struct entry *init)
{
	struct rewrite rewrite = rewrite_start(init);
	struct byteset written = { 0 };
	bool has_run_job = false;

	ARRAY_FOR_EACH(action, rewrite.old) {
		struct ranges ranges = { 0 };

		has_run_job |= action_is_job(action) ||
			       action_starts_job(recording->sku->interface, action);
		if (action->opcode == GR_OP_FILL && !has_run_job &&
		    !byteset_touches(&written, (struct range){ action->address,
							       action->address + action->size })) {
			rewrite_drop(&rewrite, action);
			continue;
		}
		ranges_add_written(&ranges, action);
		if (action->opcode == GR_OP_COPY_IN)
			ranges_add_port(&ranges, &recording->ports.items[action->port]);
		byteset_add_all(&written, &ranges);
		ranges_free(&ranges);
		rewrite_keep(&rewrite, *action);
	}
	rewrite_finish(&rewrite);
	byteset_free(&written);
}

void pass_share_pages(const struct pass_context *context)
{
	ARRAY_FOR_EACH(entry, context->recording->entries)
		rewrite_uploads(entry, share, (void *)context);
	if (recording_has_init(context->recording))
		drop_needless_fills(context->recording, context->recording->entries.items);
}
