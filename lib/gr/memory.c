/* GPU memory: getting it from the platform, finding an address in it, and giving it back. */
#include "gr/internal.h"

size_t gr_lists_size(const struct gr *gr)
{
	/* A spare slot means that the platform is never asked for no bytes. */
	return gr->summary.mappings * sizeof(struct gr_mapping) +
	       (gr->summary.ports + 1) * sizeof(struct gr_binding_slot) + gr_results_size(gr);
}

void gr_sync(struct gr *gr, void *cpu, size_t size, enum gr_sync direction)
{
	if (gr->platform.sync)
		gr->platform.sync(gr->platform.context, cpu, size, direction);
}

static void clear(struct gr *gr, const struct gr_memory *memory)
{
	gr_zero(memory->cpu, (size_t)memory->size);
	if (!(memory->flags & GR_ALLOCATE_CPU_ONLY))
		gr_sync(gr, memory->cpu, (size_t)memory->size, GR_SYNC_FOR_GPU);
}

static void describe(const struct gr *gr, const struct gr_memory *memory,
		     struct gr_allocation *allocation)
{
	allocation->size = (size_t)memory->size;
	allocation->alignment =
		memory->flags & GR_ALLOCATE_CPU_ONLY ? sizeof(uint64_t) : GR_PAGE_SIZE;
	allocation->highest_bus_address = (1ULL << gr->backend.executor.bus_address_bits) - 1;
	allocation->flags = memory->flags;
	allocation->access = memory->access;
	allocation->cpu = memory->cpu;
	allocation->bus = memory->bus;
	allocation->handle = memory->handle;
	allocation->zeroed = false;
}

static gr_result request(struct gr *gr, struct gr_memory *memory, uint64_t size, unsigned flags,
			 unsigned access, bool *is_zeroed)
{
	struct gr_allocation allocation;

	gr_zero(memory, sizeof(*memory));
	memory->size = size;
	memory->flags = (uint16_t)flags;
	memory->access = (uint16_t)access;
	describe(gr, memory, &allocation);
	if (gr->platform.allocate(gr->platform.context, &allocation))
		return GR_E_NO_MEMORY;
	memory->cpu = allocation.cpu;
	memory->bus = allocation.bus;
	memory->handle = allocation.handle;
	*is_zeroed = allocation.zeroed && !(flags & GR_ALLOCATE_CPU_ONLY);
	return GR_OK;
}

gr_result gr_allocate_uncleared(struct gr *gr, struct gr_memory *memory, uint64_t size)
{
	bool unused;

	return request(gr, memory, size, GR_ALLOCATE_CPU_ONLY, GR_ACCESS_READ, &unused);
}

gr_result gr_allocate(struct gr *gr, struct gr_memory *memory, uint64_t size, unsigned flags,
		      unsigned access)
{
	bool is_zeroed;

	if (request(gr, memory, size, flags, access, &is_zeroed)) {
		gr->fault.size = size;
		return GR_E_NO_MEMORY;
	}
	if (!is_zeroed)
		clear(gr, memory);
	return GR_OK;
}

void gr_release(const struct gr *gr, struct gr_memory *memory)
{
	struct gr_allocation allocation;

	if (!memory->cpu)
		return;
	describe(gr, memory, &allocation);
	/* This comes first, because `memory` may lie in what is released. */
	memory->cpu = NULL;
	if (gr->platform.release_allocation)
		gr->platform.release_allocation(gr->platform.context, &allocation);
	else
		gr->platform.release(gr->platform.context, allocation.cpu, allocation.size);
}

gr_result gr_allocate_all(struct gr *gr)
{
	unsigned flags = gr->platform.bus_address ? 0 : GR_ALLOCATE_CONTIGUOUS;

	GR_TRY(gr_allocate(gr, &gr->lists, gr_lists_size(gr), GR_ALLOCATE_CPU_ONLY,
			   GR_ACCESS_READ));
	struct gr_mapping *mappings = (struct gr_mapping *)gr->lists.cpu;

	GR_TRY(gr_check_mappings(gr, mappings));
	gr->mappings = mappings;
	gr->bindings = (struct gr_binding_slot *)(mappings + gr->summary.mappings);
	gr->results = (uint8_t *)(gr->bindings + gr->summary.ports);
	if (gr->backend.rules.grow_per_core)
		GR_TRY(gr->backend.rules.grow_per_core(gr, gr->cores));
	GR_TRY(gr_check_memory_cap(gr));
	for (uint32_t i = 0; i < gr->summary.mappings; i++) {
		struct gr_memory *memory = &mappings[i].memory;

		GR_TRY(gr_allocate(gr, memory, memory->size, flags, memory->access));
	}
	return gr_allocate(gr, &gr->workspace, gr->workspace_size,
			   flags | gr->backend.executor.workspace_flags, GR_ACCESS_READ);
}

void gr_release_all(struct gr *gr)
{
	gr_release(gr, &gr->supervisor.store);
	gr_release(gr, &gr->workspace);
	for (uint32_t i = 0; gr->mappings && i < gr->summary.mappings; i++)
		gr_release(gr, &gr->mappings[i].memory);
	gr_release(gr, &gr->lists);
	gr->mappings = NULL;
}

void gr_clear_memory(struct gr *gr)
{
	for (uint32_t i = 0; i < gr->summary.mappings; i++)
		if (!(gr->mappings[i].memory.flags & GR_ALLOCATE_IMPORTED))
			clear(gr, &gr->mappings[i].memory);
	gr->statistics.moved_bytes += gr->summary.gpu_bytes;
	gr->preloaded = 0;
}

uint64_t gr_bus_address(struct gr *gr, const struct gr_memory *memory, uint64_t offset)
{
	if (!gr->platform.bus_address)
		return memory->bus + offset;
	return gr->platform.bus_address(gr->platform.context, memory->cpu + offset);
}

static inline uint64_t locate_in(const struct gr *gr, uint32_t index, uint64_t address,
				 uint8_t **cpu)
{
	struct gr_mapping unloaded;
	const struct gr_mapping *mapping = gr_read_mapping(gr, index, &unloaded);
	uint64_t offset = address - mapping->address;

	if (address < mapping->address || offset >= mapping->memory.size)
		return 0;
	*cpu = mapping->memory.cpu ? mapping->memory.cpu + offset : NULL;
	return mapping->memory.size - offset;
}

/* Gives the last mapping that starts at or below the address, or else the first. */
static uint32_t search(const struct gr *gr, uint64_t address)
{
	uint32_t low = 0, high = gr->summary.mappings;
	struct gr_mapping unloaded;

	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		if (address < gr_read_mapping(gr, middle, &unloaded)->address)
			high = middle;
		else
			low = middle;
	}
	return low;
}

/* A copy goes to and fro between two mappings, so the last answer but one is worth trying. */
__attribute__((__noinline__)) static uint64_t locate_elsewhere(struct gr *gr, uint64_t address,
							       uint8_t **cpu)
{
	for (unsigned tries = 0; gr->summary.mappings && tries < 2; tries++) {
		uint32_t index = tries ? search(gr, address) : gr->earlier_mapping;
		uint64_t room = locate_in(gr, index, address, cpu);

		if (room) {
			gr->earlier_mapping = gr->recent_mapping;
			gr->recent_mapping = index;
			return room;
		}
	}
	return 0;
}

uint64_t gr_locate(struct gr *gr, uint64_t address, uint8_t **cpu)
{
	uint64_t room = gr->summary.mappings ? locate_in(gr, gr->recent_mapping, address, cpu) : 0;

	return room ? room : locate_elsewhere(gr, address, cpu);
}
