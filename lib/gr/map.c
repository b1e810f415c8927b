/* Ports whose own pages the caller uses, so that nothing is copied. */
#include "gr/internal.h"

/* The section has a byte for each port. */
static enum gr_directness directness(struct gr *gr, uint32_t index)
{
	struct gr_reader ports;

	if (gr_find_section(gr, GR_DIRECT_PORTS_NAME, &ports) ||
	    index >= (size_t)(ports.end - ports.next) || ports.next[index] > GR_PORT_SWAPPABLE)
		return GR_PORT_COPIED;
	return (enum gr_directness)ports.next[index];
}

gr_result gr_find_direct_port(struct gr *gr, uint32_t index, enum gr_directness least,
			      struct gr_port *port, struct gr_mapping **mapping)
{
	uint8_t *unused;

	GR_TRY(gr_begin_call(gr));
	enum gr_directness found = directness(gr, index);

	gr_clear_fault(gr);
	gr->fault.port = index;
	if (gr_read_port(gr, index, port))
		return GR_REASON_NO_SUCH_PORT;
	if (port->info.role != GR_ROLE_OUTPUT &&
	    (port->info.role != GR_ROLE_INPUT || port->info.binding == GR_BY_VALUE))
		return GR_REASON_PORT_ROLE;
	if (!found || !gr_has_init(gr) || gr_locate(gr, port->address, &unused) < port->span)
		return GR_REASON_PAGES_SHARED;
	if (found < least)
		return GR_REASON_BUFFER_SHARED;
	if (gr->supervisor.paused)
		return GR_REASON_PAUSED;
	*mapping = &gr->mappings[gr->recent_mapping];
	return gr->initialised ? GR_OK : GR_REASON_INIT_NOT_RUN;
}

static void settle(struct gr *gr, bool entry_starts)
{
	struct gr_port port;

	for (uint32_t i = 0; i < gr->summary.ports; i++) {
		if (!gr->bindings[i].is_mapped)
			continue;
		gr->bindings[i].has_result &= !entry_starts;
		if (!gr_read_port(gr, i, &port) && port.info.role == GR_ROLE_INPUT)
			gr_sync_range(gr, GR_SYNC_FOR_GPU, port.address, port.span);
	}
}

/* Finds the first mapped input that ends after `from`, or else gives an empty range at `end`. */
static void find_input(struct gr *gr, uint64_t from, uint64_t end, uint64_t *first, uint64_t *last)
{
	struct gr_port port;

	*first = *last = end;
	for (uint32_t i = 0; i < gr->summary.ports; i++) {
		if (gr->bindings[i].is_mapped && !gr_read_port(gr, i, &port) &&
		    port.info.role == GR_ROLE_INPUT && port.address + port.span > from &&
		    port.address < *first) {
			*first = port.address < from ? from : port.address;
			*last = gr_min(port.address + port.span, end);
		}
	}
}

/* The caller may have written the next input since the copy, and an imported one is never ours. */
static void restore_mapping(struct gr *gr, const struct gr_mapping *mapping, uint8_t *bytes,
			    bool with_inputs)
{
	uint64_t end = mapping->address + mapping->memory.size, first = end, last = end;

	if (mapping->memory.flags & GR_ALLOCATE_IMPORTED)
		return;
	for (uint64_t from = mapping->address; from < end; from = last) {
		if (!with_inputs)
			find_input(gr, from, end, &first, &last);
		gr_move(gr, GR_TO_GPU, from, bytes + (from - mapping->address), first - from);
	}
}

void gr_use_own_pages(struct gr *gr, uint32_t index, const struct gr_port *port,
		      struct gr_mapping *mapping)
{
	struct gr_binding_slot *slot = &gr->bindings[index];

	slot->input = slot->output = NULL;
	slot->has_result = false;
	slot->is_mapped = true;
	slot->is_imported = mapping->memory.flags & GR_ALLOCATE_IMPORTED;
	mapping->caller_writes |= port->info.role == GR_ROLE_INPUT;
	gr->mapped_ports.settle = settle;
	gr->mapped_ports.restore = restore_mapping;
}

static gr_result map_port(struct gr *gr, uint32_t index, struct gr_port_map *callers)
{
	struct gr_mapping *mapping;
	struct gr_port_map map;
	struct gr_port port;

	bool is_valid = gr_take_struct(&map, sizeof(map), callers);

	GR_TRY(gr_find_direct_port(gr, index,
				   map.wants_own_buffer ? GR_PORT_SWAPPABLE : GR_PORT_MAPPABLE,
				   &port, &mapping));
	map.offset = port.address - mapping->address;
	map.data = mapping->memory.cpu + map.offset;
	map.stored_type = port.stored_type;
	map.loop_count = port.loop_count;
	gr_copy(map.loops, port.loops, sizeof(map.loops));
	map.span = port.span;
	map.buffer_size = mapping->memory.size;
	map.handle = mapping->memory.handle;
	map.has_own_buffer = directness(gr, index) == GR_PORT_SWAPPABLE;
	if (!is_valid || !gr_give_struct(callers, &map, sizeof(map)))
		return GR_REASON_STRUCT;
	if (!gr->bindings[index].is_mapped) {
		gr_settle_ports(gr, false);
		gr_sync_range(gr, GR_SYNC_FOR_CPU, port.address, port.span);
		gr_use_own_pages(gr, index, &port, mapping);
	}
	return GR_OK;
}

enum gr_status gr_map_port(struct gr *gr, uint32_t port, struct gr_port_map *map)
{
	return gr_report(gr, map_port(gr, port, map));
}
