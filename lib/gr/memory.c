/* GPU memory: getting it from the platform, finding an address in it, and giving it back. */
#include "gr/internal.h"

size_t gr_lists_size(const struct gr *gr)
{
	/* One spare slot, so that the platform is never asked for nothing. */
	return gr->summary.mappings * sizeof(struct gr_mapping) +
	       (gr->summary.ports + 1) * sizeof(struct gr_binding_slot) + gr_results_size(gr);
}

void gr_sync(struct gr *gr, void *cpu, size_t size, enum gr_sync direction)
{
	if (gr->platform.sync)
		gr->platform.sync(gr->platform.context, cpu, size, direction);
}

static void clear_mapping(struct gr *gr, const struct gr_mapping *mapping)
{
	gr_zero(mapping->cpu, (size_t)mapping->size);
	gr_sync(gr, mapping->cpu, (size_t)mapping->size, GR_SYNC_FOR_GPU);
}

enum gr_status gr_allocate(struct gr *gr, struct gr_mapping *mapping, unsigned flags)
{
	struct gr_allocation request;

	gr_zero(&request, sizeof(request));
	request.size = (size_t)mapping->size;
	request.alignment = flags & GR_ALLOCATE_CPU_ONLY ? sizeof(uint64_t) : GR_PAGE_SIZE;
	request.highest_bus_address = (1ULL << gr->backend.bus_address_bits) - 1;
	request.flags = flags;
	request.access = mapping->access;
	if (gr->platform.allocate(gr->platform.context, &request)) {
		gr->fault.size = mapping->size;
		return GR_E_NO_MEMORY;
	}
	mapping->cpu = request.cpu;
	mapping->bus = request.bus;
	if (flags & GR_ALLOCATE_CPU_ONLY)
		gr_zero(mapping->cpu, request.size);
	else if (!request.zeroed)
		clear_mapping(gr, mapping);
	return GR_OK;
}

enum gr_status gr_allocate_memory(struct gr *gr)
{
	unsigned flags = gr->platform.bus_address ? 0 : GR_ALLOCATE_CONTIGUOUS;
	struct gr_mapping lists;

	lists.size = gr_lists_size(gr);
	lists.access = 0;
	GR_TRY(gr_allocate(gr, &lists, GR_ALLOCATE_CPU_ONLY));
	struct gr_mapping *mappings = (struct gr_mapping *)lists.cpu;
	enum gr_status status = gr_check_mappings(gr, mappings);

	gr->mappings = mappings;
	gr->bindings = (struct gr_binding_slot *)(mappings + gr->summary.mappings);
	gr->results = (uint8_t *)(gr->bindings + gr->summary.ports);
	GR_TRY(status);
	GR_TRY(gr_check_memory_cap(gr));
	for (uint32_t i = 0; i < gr->summary.mappings; i++)
		GR_TRY(gr_allocate(gr, &mappings[i], flags));
	return gr_allocate(gr, &gr->tables, flags | gr->backend.table_flags);
}

static void release(struct gr *gr, struct gr_mapping *mapping)
{
	if (mapping->cpu)
		gr->platform.release(gr->platform.context, mapping->cpu, (size_t)mapping->size);
	mapping->cpu = NULL;
}

void gr_release_memory(struct gr *gr)
{
	if (!gr->mappings)
		return;
	release(gr, &gr->supervisor.store);
	release(gr, &gr->tables);
	for (uint32_t i = 0; i < gr->summary.mappings; i++)
		release(gr, &gr->mappings[i]);
	gr->platform.release(gr->platform.context, gr->mappings, gr_lists_size(gr));
	gr->mappings = NULL;
}

void gr_clear_memory(struct gr *gr)
{
	for (uint32_t i = 0; i < gr->summary.mappings; i++)
		clear_mapping(gr, &gr->mappings[i]);
}

uint64_t gr_bus_address(struct gr *gr, const struct gr_mapping *mapping, uint64_t offset)
{
	if (!gr->platform.bus_address)
		return mapping->bus + offset;
	return gr->platform.bus_address(gr->platform.context, mapping->cpu + offset);
}

uint64_t gr_locate(struct gr *gr, uint64_t address, uint8_t **cpu)
{
	uint32_t low = 0, high = gr->summary.mappings, middle = gr->recent_mapping;
	struct gr_mapping unloaded;

	/* A binary search that tries the last answer first. */
	for (; low < high; middle = low + (high - low) / 2) {
		const struct gr_mapping *mapping = gr_read_mapping(gr, middle, &unloaded);
		uint64_t offset = address - mapping->address;

		if (address < mapping->address) {
			high = middle;
		} else if (offset >= mapping->size) {
			low = middle + 1;
		} else {
			gr->recent_mapping = middle;
			*cpu = mapping->cpu ? mapping->cpu + offset : NULL;
			return mapping->size - offset;
		}
	}
	return 0;
}
