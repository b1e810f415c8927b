#include "recording/mappings.h"

#include <inttypes.h>

#include "base/bytes.h"
#include "recording/rules.h"
#include "recording/snapshot.h"

static bool check_range(const struct recording *recording, uint64_t address, uint64_t size,
			struct diag *diag)
{
	unsigned bits = recording->sku->interface->address_bits;

	if (size && (address | size) % GR_PAGE_SIZE == 0 &&
	    range_within(address, size, UINT64_C(1) << bits))
		return true;
	return diag_fail_rule(diag, status_rule(GR_E_MAP_RANGE),
			      "mapping at 0x%" PRIx64 ", of 0x%" PRIx64
			      " bytes: it must be whole 4 KiB pages within %u bits of address",
			      address, size, bits);
}

struct mapping_history {
	region_array all;
	struct ranges reused; /* mapped more than once */
};

static bool gather(const struct recording *recording, struct mapping_history *history,
		   struct diag *diag)
{
	history->all = regions_ever_mapped(recording);
	ARRAY_FOR_EACH(region, history->all)
		if (!check_range(recording, region->address, region->size, diag))
			return false;
	regions_find_overlaps(&history->all, &history->reused);
	return true;
}

/*
 * A map promises zeroed pages. Loading zeroes them once, which is enough for a range that `init`
 * maps and nothing else does. Any other needs a fill.
 */
static void remove_map_actions(struct entry *entry, struct ranges *reused)
{
	size_t kept = 0;
	uint64_t delay_ns = 0;

	ARRAY_FOR_EACH(action, entry->actions) {
		action->delay_ns = add_saturating(action->delay_ns, delay_ns);
		delay_ns = 0;
		if (action->opcode == GR_OP_MAP &&
		    (!entry_is_init(entry) ||
		     ranges_touch(reused, action->address, action->size))) {
			action->opcode = GR_OP_FILL;
			action->access = 0;
		}
		if (action->opcode == GR_OP_MAP || action->opcode == GR_OP_UNMAP)
			delay_ns = action->delay_ns;
		else
			entry->actions.items[kept++] = *action;
	}
	entry->actions.count = kept;
}

static void split_mapping(region_array *mappings, uint64_t address)
{
	struct region *mapping = (struct region *)regions_find(mappings, address);

	if (!mapping || mapping->address == address || address % GR_PAGE_SIZE)
		return;
	struct region rest = { address, mapping->address + mapping->size - address,
			       mapping->access };

	mapping->size -= rest.size;
	ARRAY_PUSH(*mappings, rest);
	regions_sort(mappings);
}

void recording_separate_ports(struct recording *recording)
{
	ARRAY_FOR_EACH(port, recording->ports) {
		const struct region *buffer =
			port->directness == GR_PORT_SWAPPABLE
				? buffer_holding(recording, port->address, port_span(port))
				: NULL;

		if (buffer) {
			split_mapping(&recording->mappings, buffer->address);
			split_mapping(&recording->mappings, buffer->address + buffer->size);
		}
	}
}

bool recording_make_container(struct recording *recording, struct diag *diag)
{
	struct mapping_history history = { 0 };
	bool ok = gather(recording, &history, diag);

	if (ok) {
		ARRAY_FOR_EACH(entry, recording->entries)
			remove_map_actions(entry, &history.reused);
		regions_unite(&history.all);
		ARRAY_FREE(recording->mappings);
		recording->mappings = history.all;
		recording->kind = GR_KIND_CONTAINER;
		recording_separate_ports(recording);
	} else {
		ARRAY_FREE(history.all);
	}
	ranges_free(&history.reused);
	return ok;
}
