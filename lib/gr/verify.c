/* Checks a whole container: its mappings, its ports and its entries. */
#include "gr/internal.h"

gr_result gr_check_mapped(struct gr *gr, uint64_t address, uint64_t size, gr_result failure)
{
	uint8_t *unused;

	for (uint64_t checked = 0; checked < size;) {
		uint64_t room = gr_locate(gr, address + checked, &unused);

		if (room >= size - checked)
			break;
		if (!room) {
			gr->fault.address = address;
			gr->fault.size = size;
			return gr_fail_value(gr, failure, 0, address + checked);
		}
		if (!gr->mappings && ++gr->mappings_crossed > GR_MAX_MAPPINGS_CROSSED)
			return gr_fail_value(gr, GR_REASON_MAPPINGS_CROSSED,
					     GR_MAX_MAPPINGS_CROSSED, gr->mappings_crossed);
		checked += room;
		/* The rest can only be in the next mapping, so that spares a search. */
		gr->recent_mapping = (gr->recent_mapping + 1) % gr->summary.mappings;
	}
	return GR_OK;
}

gr_result gr_check_mappings(struct gr *gr, struct gr_mapping *copy)
{
	uint64_t end = 0;

	gr->summary.gpu_bytes = 0;
	for (uint32_t i = 0; i < gr->summary.mappings; i++) {
		struct gr_mapping local;
		const struct gr_mapping *mapping = gr_read_mapping(gr, i, copy ? &copy[i] : &local);

		gr_note_offset(gr, gr->sections[GR_SECTION_MAPPINGS].start +
					   (size_t)i * GR_MAPPING_SIZE);
		gr->fault.address = mapping->address;
		gr->fault.size = mapping->memory.size;
		if (mapping->memory.access == (GR_ACCESS_WRITE | GR_ACCESS_EXECUTE))
			return GR_E_MAP_WRITE_EXECUTE;
		if (mapping->memory.access & ~(GR_ACCESS_WRITE | GR_ACCESS_EXECUTE))
			return GR_REASON_MAP_ACCESS;
		if (!mapping->memory.size || mapping->memory.size % GR_PAGE_SIZE ||
		    !gr_fits(mapping->address, mapping->memory.size,
			     1ULL << gr->backend.rules.interface->address_bits))
			return GR_REASON_MAP_PAGES;
		if (mapping->address < end)
			return GR_E_MAP_OVERLAP;
		end = mapping->address + mapping->memory.size;
		gr->summary.gpu_bytes += mapping->memory.size;
	}
	gr->fault.address = gr->fault.size = 0;
	return GR_OK;
}

gr_result gr_check_memory_cap(struct gr *gr)
{
	uint64_t cap = gr_memory_cap(gr);

	gr->workspace_size = gr->backend.executor.workspace_size(gr);
	gr->summary.total_bytes = gr->summary.gpu_bytes + gr->workspace_size + gr_lists_size(gr);
	if (gr->summary.total_bytes > gr_min(cap, SIZE_MAX))
		return gr_fail_value(gr, GR_E_MEMORY_CAP, cap, gr->summary.total_bytes);
	return GR_OK;
}

static gr_result check_ports(struct gr *gr)
{
	struct gr_port port;

	for (uint32_t i = 0; i < gr->summary.ports; i++) {
		gr_result result = gr_read_port(gr, i, &port);

		gr->fault.port = i;
		gr_note_offset(gr, port.info.name);
		GR_TRY(result);
		GR_TRY(gr_check_mapped(gr, port.address, port.span, GR_E_PORT_UNMAPPED));
		gr->has_state |= port.info.role == GR_ROLE_STATE;
		gr->limits_inputs |= port.info.domain && port.info.role != GR_ROLE_OUTPUT;
	}
	gr->fault.port = GR_NONE;
	return GR_OK;
}

static gr_result check_entries(struct gr *gr)
{
	bool has_init = gr_has_init(gr), init_sets_table = false;
	uint64_t data_end = 0, offset = 0, listed = 0;
	struct gr_walk walk;

	gr->init_only_copies = has_init;
	for (uint32_t i = 0; i < gr->summary.entries; i++) {
		GR_TRY(gr_walk_begin(gr, &walk, i, init_sets_table));
		if (walk.entry.first_action != gr->summary.actions || walk.entry.offset != offset)
			return GR_REASON_ENTRY_PLACE;
		GR_TRY(gr_check_lists(gr, i, &walk.entry, &listed));
		walk.progress.data_end = data_end;
		while (gr_walk_has_next(&walk)) {
			gr->summary.actions++;
			GR_TRY(gr_walk_next(gr, &walk));
			gr->init_only_copies &= i || !walk.starts_job;
		}
		GR_TRY(gr_walk_end(gr, &walk));
		if (has_init && !i) {
			init_sets_table = walk.progress.table_set;
			gr->summary.init_data_bytes = walk.progress.data_end;
		}
		/* Any entry may come next, so each must leave the tables as init did. */
		if (walk.progress.table_set != init_sets_table && has_init)
			return GR_REASON_ENTRY_PAGE_TABLE;
		data_end = walk.progress.data_end;
		offset = (uint64_t)(walk.reader.next - gr->sections[GR_SECTION_ACTIONS].start);
		if (walk.progress.time_ns > gr->summary.longest_entry_ns)
			gr->summary.longest_entry_ns = walk.progress.time_ns;
	}
	gr->fault.entry = GR_NONE;
	if (offset != gr->sections[GR_SECTION_ACTIONS].size)
		return GR_REASON_STRAY_ACTIONS;
	return has_init && !gr->summary.entries ? GR_REASON_NO_INIT : GR_OK;
}

gr_result gr_check_container(struct gr *gr, const void *file, size_t size)
{
	gr_zero(&gr->summary, sizeof(gr->summary));
	gr->recent_mapping = gr->earlier_mapping = gr->mappings_crossed = 0;
	gr->has_state = gr->limits_inputs = false;
	GR_TRY(gr_open(gr, file, size));
	if (gr->header[GR_HEADER_INTERFACE] != gr->backend.rules.interface->number)
		return gr_fail_value(gr, GR_E_GPU_UNKNOWN, 0, gr->header[GR_HEADER_PRODUCT]);
	gr->usable_cores = gr->header[GR_HEADER_CORES];
	GR_TRY(gr->backend.rules.check_target(gr));
	if (gr->backend.rules.link_job)
		GR_TRY(gr_find_section(gr, GR_CHAINS_NAME, &gr->chains));
	if (gr->backend.executor.check_sections)
		GR_TRY(gr->backend.executor.check_sections(gr));
	GR_TRY(gr_check_mappings(gr, NULL));
	if (gr->backend.rules.grow_per_core)
		GR_TRY(gr->backend.rules.grow_per_core(gr, gr->usable_cores));
	GR_TRY(gr_check_memory_cap(gr));
	GR_TRY(check_ports(gr));
	return check_entries(gr);
}
