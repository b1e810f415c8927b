/*
 * Moves a recording to addresses that someone else chose. Actions keep to the recorded addresses;
 * only what the GPU follows changes: the pointers in uploads, and those that jobs start from.
 */
#include "gr/hosted/hosted.h"
#include "gr/reader.h"

struct relocation {
	uint64_t action, place, buffer, addend, shift;
};

static uint64_t read_field(const struct gr *gr, uint64_t offset, unsigned size)
{
	return gr_fits(offset, size, gr->file_size) ? gr_load_le(gr->file + offset, size) : 0;
}

/* Returns the offset of its name. A section that lies outside the file is left overrun. */
static uint64_t read_section(const struct gr *gr, uint64_t index, struct gr_reader *reader)
{
	uint64_t header =
		read_field(gr, ELF_SECTION_TABLE, sizeof(uint64_t)) + index * SECTION_HEADER_SIZE;
	uint64_t start = read_field(gr, header + SECTION_OFFSET, sizeof(uint64_t));
	uint64_t size = read_field(gr, header + SECTION_SIZE, sizeof(uint64_t));

	reader->overrun = !gr_fits(start, size, gr->file_size);
	reader->next = gr->file + (reader->overrun ? 0 : start);
	reader->end = reader->next + (reader->overrun ? 0 : size);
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

enum gr_status gr_find_section(struct gr *gr, const char *name, struct gr_reader *found)
{
	uint64_t count = read_field(gr, ELF_SECTION_COUNT, sizeof(uint16_t));
	struct gr_reader names;

	gr->fault.offset = ELF_SECTION_NAMES;
	read_section(gr, read_field(gr, ELF_SECTION_NAMES, sizeof(uint16_t)), &names);
	for (uint64_t i = GR_SECTION_COUNT + 1; i < count; i++)
		if (has_name(&names, read_section(gr, i, found), name))
			return found->overrun ? GR_E_MALFORMED : GR_OK;
	found->next = found->end = gr->file;
	found->overrun = false;
	return names.next == names.end ? GR_E_MALFORMED : GR_OK;
}

static void start_reading(struct gr_reader *reader, const struct gr_reader *section)
{
	gr_copy(reader, section, sizeof(*reader));
}

static enum gr_status read_buffer(struct gr *gr, struct gr_reader *reader,
				  struct gr_mapping *buffer)
{
	gr->fault.offset = (uint64_t)(reader->next - gr->file);
	buffer->address = gr_read_number(reader);
	buffer->size = gr_read_number(reader);
	buffer->access = (unsigned)gr_read_number(reader);
	return reader->overrun ? GR_E_MALFORMED : GR_OK;
}

static enum gr_status read_relocation(struct gr *gr, struct gr_reader *reader,
				      struct relocation *relocation)
{
	gr->fault.offset = (uint64_t)(reader->next - gr->file);
	relocation->action = gr_read_number(reader);
	relocation->place = gr_read_number(reader);
	relocation->buffer = gr_read_number(reader);
	relocation->addend = gr_read_number(reader);
	relocation->shift = gr_read_number(reader);
	return reader->overrun || relocation->buffer >= gr->hosting.buffer_count ||
			       relocation->shift >= 64
		       ? GR_E_MALFORMED
		       : GR_OK;
}

enum gr_status gr_check_relocations(struct gr *gr)
{
	struct gr_hosting *hosting = &gr->hosting;
	struct relocation relocation;
	struct gr_mapping buffer;
	struct gr_reader reader;

	if (!(gr->header[GR_HEADER_FLAGS] & GR_FILE_RELOCATABLE))
		return GR_E_FIXED_ADDRESS;
	GR_TRY(gr_find_section(gr, GR_BUFFERS_NAME, &hosting->buffers));
	GR_TRY(gr_find_section(gr, GR_RELOCATIONS_NAME, &hosting->relocations));
	hosting->moves_known = false;
	hosting->last_upload = GR_NONE;
	start_reading(&reader, &hosting->buffers);
	for (hosting->buffer_count = 0; reader.next < reader.end; hosting->buffer_count++)
		GR_TRY(read_buffer(gr, &reader, &buffer));
	start_reading(&reader, &hosting->relocations);
	for (uint64_t action = 0; reader.next < reader.end; action = relocation.action) {
		GR_TRY(read_relocation(gr, &reader, &relocation));
		if (relocation.action < action)
			return GR_E_MALFORMED;
	}
	return GR_OK;
}

/* One spare, so that the platform is never asked for nothing. */
uint64_t gr_moves_size(struct gr *gr)
{
	return (gr->hosting.buffer_count + 1) * sizeof(uint64_t);
}

/* Also fills in `moves`, unless that is NULL. */
static enum gr_status visit_buffers(struct gr *gr, uint64_t *moves)
{
	struct gr_mapping buffer;
	struct gr_reader reader;
	uint8_t *unused;

	start_reading(&reader, &gr->hosting.buffers);
	for (uint64_t i = 0; i < gr->hosting.buffer_count; i++) {
		GR_TRY(read_buffer(gr, &reader, &buffer));
		uint64_t room = gr_locate(gr, buffer.address, &unused);

		if (room && room < buffer.size)
			return GR_E_MALFORMED;
		if (moves)
			moves[i] = gr_hosted_address(gr, buffer.address) - buffer.address;
	}
	return GR_OK;
}

enum gr_status gr_check_buffers(struct gr *gr)
{
	return visit_buffers(gr, NULL);
}

static enum gr_status move_pointer(struct gr *gr, uint64_t place, uint64_t distance)
{
	unsigned size = gr->hosting.pointer_size;
	uint8_t bytes[sizeof(distance)];

	GR_TRY(gr_check_mapped(gr, place, size, GR_E_DATA_UNMAPPED));
	gr_move(gr, GR_FROM_GPU, place, bytes, size);
	gr_store_le(bytes, size, gr_load_le(bytes, size) + distance);
	gr_move(gr, GR_TO_GPU, place, bytes, size);
	return GR_OK;
}

/* Relocations are in the order of their actions, so the search goes on from the last upload's. */
enum gr_status gr_relocate_upload(struct gr *gr)
{
	struct gr_hosting *hosting = &gr->hosting;
	uint64_t *moves = (uint64_t *)gr->tables.cpu;
	uint32_t upload = gr->fault.action;
	struct relocation relocation;
	struct gr_reader reader;

	if (!hosting->moves_known)
		GR_TRY(visit_buffers(gr, moves));
	hosting->moves_known = true;
	start_reading(&reader, &hosting->relocations);
	if (upload <= hosting->last_upload)
		hosting->next_relocation = reader.next;
	hosting->last_upload = upload;
	for (reader.next = hosting->next_relocation; reader.next < reader.end;
	     hosting->next_relocation = reader.next) {
		GR_TRY(read_relocation(gr, &reader, &relocation));
		if (relocation.action > upload)
			break;
		if (relocation.action == upload)
			GR_TRY(move_pointer(gr, relocation.place,
					    moves[relocation.buffer] << relocation.shift));
	}
	return GR_OK;
}

uint64_t gr_hosted_address(struct gr *gr, uint64_t recorded)
{
	uint8_t *unused;

	if (!gr_locate(gr, recorded, &unused))
		return recorded;
	const struct gr_mapping *mapping = &gr->mappings[gr->recent_mapping];

	return recorded - mapping->address + mapping->bus;
}

uint64_t gr_recorded_address(const struct gr *gr, uint64_t hosted)
{
	for (uint32_t i = 0; i < gr->summary.mappings; i++)
		if (hosted - gr->mappings[i].bus < gr->mappings[i].size)
			return hosted - gr->mappings[i].bus + gr->mappings[i].address;
	return hosted;
}
