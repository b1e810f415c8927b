/* Finds the sections that have no fixed place, by their names. */
#include "gr/internal.h"

static uint64_t read_field(const struct gr *gr, uint64_t offset, unsigned size)
{
	return gr_fits(offset, size, gr->file_size) ? gr_load_le(gr->file + offset, size) : 0;
}

/* Returns the offset of its name. A section that lies outside the file leaves the reader failed. */
static uint64_t read_section(const struct gr *gr, uint64_t index, struct gr_reader *reader)
{
	uint64_t header =
		read_field(gr, ELF_SECTION_TABLE, sizeof(uint64_t)) + index * SECTION_HEADER_SIZE;
	uint64_t start = read_field(gr, header + SECTION_OFFSET, sizeof(uint64_t));
	uint64_t size = read_field(gr, header + SECTION_SIZE, sizeof(uint64_t));

	reader->failed = !gr_fits(start, size, gr->file_size);
	reader->next = gr->file + (reader->failed ? 0 : start);
	reader->end = reader->next + (reader->failed ? 0 : size);
	return read_field(gr, header + SECTION_NAME, sizeof(uint32_t));
}

static bool has_name(const struct gr_reader *names, uint64_t offset, const char *name)
{
	for (;
	     offset < (uint64_t)(names->end - names->next) && names->next[offset] == (uint8_t)*name;
	     offset++)
		if (!*name++)
			return true;
	return false;
}

gr_result gr_find_section(struct gr *gr, const char *name, struct gr_reader *found)
{
	uint64_t count = read_field(gr, ELF_SECTION_COUNT, sizeof(uint16_t));
	struct gr_reader names;

	gr->fault.offset = ELF_SECTION_NAMES;
	read_section(gr, read_field(gr, ELF_SECTION_NAMES, sizeof(uint16_t)), &names);
	for (uint64_t i = GR_SECTION_COUNT + 1; i < count; i++)
		if (has_name(&names, read_section(gr, i, found), name))
			return found->failed ? GR_REASON_SECTION : GR_OK;
	found->next = found->end = gr->file;
	found->failed = false;
	return names.next == names.end ? GR_REASON_SECTION_NAMES : GR_OK;
}
