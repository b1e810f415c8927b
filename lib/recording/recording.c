#include "recording/recording.h"

#include <string.h>

#include "gpu/variant.h"
#include "recording/operands.h"

void recording_start(struct recording *recording, const struct gpu_sku *sku)
{
	*recording = (struct recording){ .kind = GR_KIND_OBJECT,
					 .sku = gpu_base(sku),
					 .product = sku->product,
					 .cores = sku->cores };
}

void action_free(struct action *action)
{
	extents_free(&action->extents);
	free(action->label);
	action->label = NULL;
	ARRAY_FREE(action->relocations);
}

void entry_free(struct entry *entry)
{
	ARRAY_FOR_EACH(action, entry->actions)
		action_free(action);
	ARRAY_FREE(entry->actions);
	ARRAY_FREE(entry->needs);
	ARRAY_FREE(entry->spoils);
	free(entry->name);
}

void recording_free(struct recording *recording)
{
	ARRAY_FOR_EACH(entry, recording->entries)
		entry_free(entry);
	ARRAY_FOR_EACH(port, recording->ports)
		free(port->name);
	ARRAY_FOR_EACH(vector, recording->vectors) {
		ARRAY_FOR_EACH(value, vector->values)
			free(value->bytes);
		ARRAY_FREE(vector->values);
	}
	ARRAY_FREE(recording->vectors);
	ARRAY_FREE(recording->entries);
	ARRAY_FREE(recording->ports);
	ARRAY_FREE(recording->buffers);
	ARRAY_FREE(recording->scratch);
	ARRAY_FREE(recording->per_core);
	ARRAY_FREE(recording->mappings);
	free(recording->source);
	*recording = (struct recording){ 0 };
}

/* Gives an array that was copied by assignment items of its own. */
#define UNSHARE(array)                                                                             \
	((array).items = (array).count                                                             \
				 ? xmemdup((array).items, (array).count * sizeof(*(array).items))  \
				 : NULL,                                                           \
	 (array).capacity = (array).count)

struct action action_copy(const struct action *action)
{
	struct action copy = *action;

	copy.label = action->label ? xstrdup(action->label) : NULL;
	UNSHARE(copy.relocations);
	UNSHARE(copy.extents);
	ARRAY_FOR_EACH(extent, copy.extents)
		store_hold(extent->store);
	return copy;
}

void recording_borrow(struct recording *copy, const struct recording *recording)
{
	*copy = *recording;
	UNSHARE(copy->mappings);
	UNSHARE(copy->entries);
	ARRAY_FOR_EACH(entry, copy->entries)
		UNSHARE(entry->actions);
}

void recording_free_borrowed(struct recording *copy)
{
	ARRAY_FOR_EACH(entry, copy->entries)
		ARRAY_FREE(entry->actions);
	ARRAY_FREE(copy->entries);
	ARRAY_FREE(copy->mappings);
}

void recording_copy(struct recording *copy, const struct recording *recording)
{
	recording_borrow(copy, recording);
	copy->source = recording->source ? xstrdup(recording->source) : NULL;
	UNSHARE(copy->buffers);
	UNSHARE(copy->scratch);
	UNSHARE(copy->per_core);
	UNSHARE(copy->ports);
	UNSHARE(copy->vectors);
	ARRAY_FOR_EACH(port, copy->ports)
		port->name = xstrdup(port->name);
	ARRAY_FOR_EACH(entry, copy->entries) {
		entry->name = xstrdup(entry->name);
		UNSHARE(entry->needs);
		UNSHARE(entry->spoils);
		ARRAY_FOR_EACH(action, entry->actions)
			*action = action_copy(action);
	}
	ARRAY_FOR_EACH(vector, copy->vectors) {
		UNSHARE(vector->values);
		ARRAY_FOR_EACH(value, vector->values)
			value->bytes = xmemdup(value->bytes, value->size);
	}
}

void recording_fix_addresses(struct recording *recording)
{
	recording->relocatable = false;
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			ARRAY_FREE(action->relocations);
}

void recording_forget_links(struct recording *recording)
{
	ARRAY_FOR_EACH(port, recording->ports)
		if (port->directness == GR_PORT_SWAPPABLE)
			port->directness = GR_PORT_ALONE;
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			action->facts.is_chained = false;
}

void recording_fix_cores(struct recording *recording)
{
	recording->most_cores = 0;
	ARRAY_FREE(recording->per_core);
}

uint32_t recording_usable_cores(const struct recording *recording)
{
	return gr_usable_cores(recording->cores, recording->most_cores);
}

const struct gpu_sku *recording_gpu(const struct recording *recording)
{
	return gpu_variant(recording->sku, recording->product, recording->cores);
}

void recording_drop_labels(struct recording *recording)
{
	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			free(action->label);
			action->label = NULL;
		}
	}
}

void recording_replace_actions(struct recording *recording, action_array *lists)
{
	for (size_t i = 0; i < recording->entries.count; i++) {
		ARRAY_FREE(recording->entries.items[i].actions);
		recording->entries.items[i].actions = lists[i];
	}
	free(lists);
}

struct entry *recording_add_entry(struct recording *recording, const char *name)
{
	ARRAY_PUSH(recording->entries, (struct entry){ .name = xstrdup(name) });
	return &recording->entries.items[recording->entries.count - 1];
}

struct entry *recording_find_entry(const struct recording *recording, const char *name)
{
	ARRAY_FOR_EACH(entry, recording->entries)
		if (!strcmp(entry->name, name))
			return entry;
	return NULL;
}

struct port *recording_find_port(const struct recording *recording, const char *name)
{
	ARRAY_FOR_EACH(port, recording->ports)
		if (!strcmp(port->name, name))
			return port;
	return NULL;
}

size_t recording_action_count(const struct recording *recording)
{
	size_t count = 0;

	ARRAY_FOR_EACH(entry, recording->entries)
		count += entry->actions.count;
	return count;
}

const struct action *recording_action_at(const struct recording *recording, uint64_t index)
{
	ARRAY_FOR_EACH(entry, recording->entries) {
		if (index < entry->actions.count)
			return &entry->actions.items[index];
		index -= entry->actions.count;
	}
	return NULL;
}

bool entry_is_init(const struct entry *entry)
{
	return !strcmp(entry->name, INIT_ENTRY);
}

bool entry_list_has(const entry_list *list, uint64_t index)
{
	ARRAY_FOR_EACH(listed, *list)
		if (*listed == index)
			return true;
	return false;
}

bool *recording_ports_moved(const struct recording *recording, const bool *chosen,
			    enum gr_opcode opcode)
{
	bool *moved = xcalloc(recording->ports.count, sizeof(*moved));

	for (size_t i = 0; i < recording->entries.count; i++)
		ARRAY_FOR_EACH(action, recording->entries.items[i].actions)
			if ((!chosen || chosen[i]) && action->opcode == opcode)
				moved[action->port] = true;
	return moved;
}

bool recording_has_init(const struct recording *recording)
{
	return recording->entries.count && entry_is_init(recording->entries.items);
}

bool recording_has_conditions(const struct recording *recording)
{
	ARRAY_FOR_EACH(port, recording->ports)
		if (port->domain.is_limited)
			return true;
	ARRAY_FOR_EACH(entry, recording->entries)
		if (entry->needs.count || entry->spoils.count)
			return true;
	return false;
}

uint32_t recording_oldest_reader(const struct recording *recording)
{
	ARRAY_FOR_EACH(vector, recording->vectors)
		ARRAY_FOR_EACH(value, vector->values)
			if (value->is_rounded)
				return 4;
	if (recording_has_conditions(recording))
		return GR_CONDITIONS_VERSION;
	ARRAY_FOR_EACH(port, recording->ports)
		if (port->type == GR_TYPE_BOOL)
			return 2;
	return 1;
}

uint32_t recording_version(const struct recording *recording)
{
	uint32_t oldest_reader = recording_oldest_reader(recording);

	ARRAY_FOR_EACH(port, recording->ports)
		if (port->directness)
			return 4;
	if (oldest_reader == 4 || recording->scratch.count || recording->most_cores)
		return 4;
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->facts.writes_first.size || action->facts.time_us ||
			    action->facts.is_chained)
				return 4;
	ARRAY_FOR_EACH(port, recording->ports)
		if (port->is_overwritten)
			return 3;
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->facts.overwrites.size)
				return 3;
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			if (action->label && oldest_reader < 2)
				return 2;
	return oldest_reader;
}

const char *entry_label_at(const struct entry *entry, const struct action *action)
{
	const struct action *first = action;

	while (first > entry->actions.items && !action_is_job(first) &&
	       first[-1].opcode != GR_OP_END_JOB)
		first--;
	return first == action || first->opcode == GR_OP_BEGIN_JOB ? first->label : NULL;
}

struct action *entry_add(struct entry *entry, struct action action)
{
	ARRAY_PUSH(entry->actions, action);
	return &entry->actions.items[entry->actions.count - 1];
}

struct action *entry_add_upload(struct entry *entry, uint64_t origin)
{
	return entry_add(entry, (struct action){ .opcode = GR_OP_UPLOAD,
						 .origin = origin,
						 .packing = GR_PACKING_ZLIB });
}

void upload_append(struct action *upload, uint64_t address, const void *bytes, size_t size)
{
	extents_append(&upload->extents, (struct extent){ address, size, bytes, NULL });
}

uint64_t upload_size(const struct action *upload)
{
	uint64_t size = 0;

	ARRAY_FOR_EACH(extent, upload->extents)
		size += extent->size;
	return size;
}

uint64_t recording_upload_size(const struct recording *recording)
{
	uint64_t size = 0;

	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			size += upload_size(action);
	return size;
}
