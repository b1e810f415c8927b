/* Memory that jobs index by the number of their core, and that so depends on the GPU's variant. */
#include "gr/internal.h"

gr_result gr_find_per_core(struct gr *gr)
{
	struct gr_reader *reader = &gr->per_core;

	GR_TRY(gr_find_section(gr, GR_PER_CORE_NAME, reader));
	gr->usable_cores = gr_usable_cores(gr->header[GR_HEADER_CORES],
					   reader->next < reader->end ? gr_read_number(reader) : 0);
	return reader->failed ? GR_REASON_PER_CORE : GR_OK;
}

gr_result gr_grow_per_core(struct gr *gr, uint32_t cores)
{
	uint64_t range = 0, limit = 1ULL << gr->backend.rules.interface->address_bits;
	struct gr_mapping unloaded, next;
	struct gr_reader reader;
	uint8_t *unused;

	for (; cores; cores >>= 1)
		range++;
	for (gr_copy(&reader, &gr->per_core, sizeof(reader)); reader.next < reader.end;) {
		gr_note_offset(gr, reader.next);
		uint64_t address = gr_read_number(&reader), bytes = gr_read_number(&reader);

		if (reader.failed || bytes > UINT32_MAX || !gr_locate(gr, address, &unused))
			return GR_REASON_PER_CORE;
		uint32_t index = gr->recent_mapping;
		const struct gr_mapping *mapping = gr_read_mapping(gr, index, &unloaded);
		uint64_t size = (bytes * range + GR_PAGE_SIZE - 1) & ~(GR_PAGE_SIZE - 1ULL);
		uint64_t end = index + 1 < gr->summary.mappings
				       ? gr_read_mapping(gr, index + 1, &next)->address
				       : limit;

		if (mapping->address != address || size > end - address)
			return GR_REASON_PER_CORE;
		if (!gr->mappings)
			continue;
		gr->mappings[index].is_per_core = true;
		if (size > mapping->memory.size) {
			gr->summary.gpu_bytes += size - mapping->memory.size;
			gr->mappings[index].memory.size = size;
		}
	}
	return GR_OK;
}
