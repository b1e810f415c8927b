/* Joins uploads that nothing comes between, so that they compress as one stream. */
#include "analysis/activity.h"
#include "analysis/byteset.h"
#include "link/passes/pass.h"
#include "recording/operands.h"

enum {
	LARGEST_MERGED = 1 << 30,
	/* A larger upload gains nothing by company, so it stays as it is. */
	LARGEST_PART = 16 << 20
};

struct group {
	size_t position; /* of its first upload, in the new entry */
	size_t uploads;
	uint64_t size;
	struct byteset claimed; /* where they write */
	struct action all;
};

static int compare_extents(const void *a, const void *b)
{
	return COMPARE(((const struct extent *)a)->address, ((const struct extent *)b)->address);
}

static void close_group(struct group *group, struct entry *entry)
{
	if (group->uploads) {
		struct action *merged = &entry->actions.items[group->position];

		ARRAY_SORT(group->all.extents, compare_extents);
		ARRAY_FOR_EACH(extent, group->all.extents)
			extents_append(&merged->extents, *extent);
		ARRAY_FOR_EACH(relocation, group->all.relocations)
			ARRAY_PUSH(merged->relocations, *relocation);
		upload_sort_relocations(merged);
	}
	action_free(&group->all);
	byteset_free(&group->claimed);
	*group = (struct group){ 0 };
}

static bool fits(const struct group *group, const struct action *upload)
{
	bool apart = !upload->delay_ns && group->size + upload_size(upload) <= LARGEST_MERGED;

	ARRAY_FOR_EACH(extent, upload->extents)
		apart = apart && !byteset_touches(&group->claimed, extent_range(extent));
	return apart;
}

static void join(struct group *group, struct entry *entry, struct action *upload)
{
	if (!group->uploads++) {
		group->position = entry->actions.count;
		entry_add(entry, upload_like(upload))->delay_ns = upload->delay_ns;
	}
	group->size += upload_size(upload);
	ARRAY_FOR_EACH(extent, upload->extents) {
		byteset_add(&group->claimed, extent_range(extent));
		ARRAY_PUSH(group->all.extents, *extent);
	}
	ARRAY_FOR_EACH(relocation, upload->relocations)
		ARRAY_PUSH(group->all.relocations, *relocation);
	ARRAY_FREE(upload->extents);
	ARRAY_FREE(upload->relocations);
}

static bool writes_none_of(const struct action *action, struct byteset *spans)
{
	struct ranges written = { 0 };

	ranges_add_written(&written, action);
	struct range both = byteset_first_among(spans, &written);

	ranges_free(&written);
	return both.start == both.end && !action->delay_ns &&
	       (action->opcode == GR_OP_UPLOAD || action->opcode == GR_OP_FILL);
}

/* libgr makes the uploads that come before any port as it loads, in one pass with the checksum. */
static void put_ports_last(const struct recording *recording, struct entry *init)
{
	struct rewrite rewrite = rewrite_start(init);
	action_array ports = { 0 };
	struct byteset spans = { 0 };

	ARRAY_FOR_EACH(action, rewrite.old) {
		if (action->opcode == GR_OP_COPY_IN) {
			const struct port *port = &recording->ports.items[action->port];

			byteset_add(&spans, (struct range){ port->address,
							    port->address + port_span(port) });
			ARRAY_PUSH(ports, *action);
			continue;
		}
		if (!writes_none_of(action, &spans)) {
			ARRAY_FOR_EACH(port, ports)
				rewrite_keep(&rewrite, *port);
			ports.count = 0;
			byteset_free(&spans);
		}
		rewrite_keep(&rewrite, *action);
	}
	ARRAY_FOR_EACH(port, ports)
		rewrite_keep(&rewrite, *port);
	rewrite_finish(&rewrite);
	ARRAY_FREE(ports);
	byteset_free(&spans);
}

void pass_merge_uploads(const struct pass_context *context)
{
	if (recording_has_init(context->recording))
		put_ports_last(context->recording, context->recording->entries.items);
	ARRAY_FOR_EACH(entry, context->recording->entries) {
		struct activity activity = { .interface = context->recording->sku->interface };
		struct rewrite rewrite = rewrite_start(entry);
		struct group group = { 0 };

		ARRAY_FOR_EACH(action, rewrite.old) {
			activity_apply(&activity, action);
			bool uses_memory = action_is_on_memory(action) ||
					   action->opcode == GR_OP_RUN_JOB ||
					   activity_is_busy(&activity, GPU_UNIT_JOB);
			bool joins = action->opcode == GR_OP_UPLOAD &&
				     upload_size(action) <= LARGEST_PART;

			if (joins ? !fits(&group, action) : uses_memory)
				close_group(&group, entry);
			if (joins)
				join(&group, entry, action);
			else
				entry_add(entry, *action);
		}
		close_group(&group, entry);
		rewrite_finish(&rewrite);
	}
}
