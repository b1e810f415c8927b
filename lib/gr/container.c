/* Reads the parts of a container in place. Every read is checked against the file's bounds. */
#include "gr/internal.h"

/* "\177ELF", 64 bits, little-endian, version 1. */
#define ELF_IDENTITY 0x010102464c457fULL

static gr_result find_sections(struct gr *gr, size_t size)
{
	const uint8_t *file = gr->file;

	if (size < ELF_IDENTITY_SIZE || gr_load_le(file, ELF_IDENTITY_SIZE) != ELF_IDENTITY)
		return GR_REASON_NOT_ELF;
	gr->fault.offset = size;
	if (size < ELF_HEADER_SIZE)
		return gr_fail_value(gr, GR_E_TRUNCATED, ELF_HEADER_SIZE, size);
	uint64_t table = gr_load_le(file + ELF_SECTION_TABLE, sizeof(uint64_t));
	uint64_t count = gr_load_le(file + ELF_SECTION_COUNT, sizeof(uint16_t));

	if (!gr_fits(table, count * SECTION_HEADER_SIZE, size))
		return gr_fail_value(gr, GR_E_TRUNCATED, table + count * SECTION_HEADER_SIZE, size);
	if (count <= GR_SECTION_COUNT) {
		gr_note_offset(gr, file + ELF_SECTION_COUNT);
		return GR_REASON_NO_HEADER;
	}
	for (unsigned i = 0; i < GR_SECTION_COUNT; i++) {
		const uint8_t *record = file + table + (i + 1ULL) * SECTION_HEADER_SIZE;
		uint64_t start = gr_load_le(record + SECTION_OFFSET, sizeof(uint64_t));
		uint64_t length = gr_load_le(record + SECTION_SIZE, sizeof(uint64_t));

		gr_note_offset(gr, record);
		if (!gr_fits(start, length, size))
			return GR_REASON_SECTION;
		gr->sections[i].start = file + start;
		gr->sections[i].size = (size_t)length;
	}
	return GR_OK;
}

gr_result gr_open(struct gr *gr, const uint8_t *file, size_t size)
{
	uint32_t *header = gr->header;

	gr->file = file;
	gr->file_size = size;
	gr_zero(&gr->sum, sizeof(gr->sum));
	GR_TRY(find_sections(gr, size));
	const uint8_t *words = gr->sections[GR_SECTION_HEADER].start;

	gr_note_offset(gr, words);
	if (gr->sections[GR_SECTION_HEADER].size < sizeof(gr->header))
		return GR_REASON_NO_HEADER;
	for (unsigned i = 0; i < GR_HEADER_WORDS; i++)
		header[i] = (uint32_t)gr_load_le(words + i * sizeof(uint32_t), sizeof(uint32_t));
	if (header[GR_HEADER_MAGIC] != GR_MAGIC)
		return GR_REASON_NO_HEADER;
	if (header[GR_HEADER_OLDEST_READER] > GR_FORMAT_VERSION)
		return gr_fail_value(gr, GR_E_VERSION, GR_FORMAT_VERSION,
				     header[GR_HEADER_OLDEST_READER]);
	gr->sum.bytes = file;
	gr->sum.hole = (size_t)(words - file) + GR_HEADER_CHECKSUM * sizeof(uint32_t);
	if (header[GR_HEADER_KIND] != GR_KIND_CONTAINER)
		return gr_fail_value(gr, GR_REASON_OBJECT, GR_KIND_CONTAINER,
				     header[GR_HEADER_KIND]);
	size_t table_size = gr->sections[GR_SECTION_MAPPINGS].size;

	if (table_size % GR_MAPPING_SIZE)
		return GR_REASON_MAPPING_TABLE;
	if (table_size / GR_MAPPING_SIZE > GR_MAX_MAPPINGS ||
	    header[GR_HEADER_PORT_COUNT] > GR_MAX_PORTS ||
	    header[GR_HEADER_ENTRY_COUNT] > GR_MAX_ENTRIES)
		return GR_REASON_TOO_MANY;
	gr->summary.mappings = (uint32_t)(table_size / GR_MAPPING_SIZE);
	gr->summary.ports = header[GR_HEADER_PORT_COUNT];
	gr->summary.entries = header[GR_HEADER_ENTRY_COUNT];
	return GR_OK;
}

gr_result gr_end_checksum(struct gr *gr, gr_result result)
{
	if (!gr->sum.bytes)
		return result;
	gr_sum_to(&gr->platform, &gr->sum, gr->file_size);
	if (gr->sum.crc == gr->header[GR_HEADER_CHECKSUM])
		return result;
	gr_clear_fault(gr);
	gr_note_offset(gr, gr->sections[GR_SECTION_HEADER].start);
	return gr_fail_value(gr, GR_E_CHECKSUM, gr->header[GR_HEADER_CHECKSUM], gr->sum.crc);
}

void gr_section_reader(const struct gr *gr, enum gr_section section, uint64_t offset,
		       struct gr_reader *reader)
{
	size_t size = gr->sections[section].size;

	reader->next = gr->sections[section].start + gr_min(offset, size);
	reader->end = gr->sections[section].start + size;
	reader->failed = offset > size;
}

/* Ports and entries are found through a list of 32-bit offsets, and start with their names. */
const char *gr_open_record(const struct gr *gr, enum gr_section section, uint64_t index,
			   struct gr_reader *reader)
{
	gr_section_reader(gr, section, (index + 1) * sizeof(uint32_t), reader);
	if (!reader->failed)
		gr_section_reader(gr, section,
				  gr_load_le(reader->next - sizeof(uint32_t), sizeof(uint32_t)),
				  reader);
	const uint8_t *name = reader->next;

	while (reader->next < reader->end && reader->next - name <= GR_MAX_NAME)
		if (!*reader->next++)
			return (const char *)name;
	reader->failed = true;
	return NULL;
}

static uint64_t read_up_to(struct gr_reader *reader, uint64_t highest)
{
	uint64_t value = gr_read_number(reader);

	reader->failed |= value > highest;
	return value > highest ? 0 : value;
}

/* Multiplies by a count from the file. Both stay within 32 bits, so the product cannot wrap. */
static uint64_t read_factor(struct gr_reader *reader, uint64_t *product)
{
	uint64_t factor = read_up_to(reader, GR_MAX_PORT_SIZE);

	*product *= factor;
	if (!*product || *product > GR_MAX_PORT_SIZE) {
		reader->failed = true;
		*product = factor = 1;
	}
	return factor;
}

static void read_domain(struct gr_reader *reader, struct gr_port *port)
{
	uint64_t all_bits = UINT64_MAX >> (64 - port->size * 8);

	port->info.domain = (unsigned)read_up_to(reader, GR_DOMAIN_LIMITED | GR_DOMAIN_NAN);
	if (port->info.domain & GR_DOMAIN_LIMITED) {
		port->low = read_up_to(reader, all_bits);
		port->high = read_up_to(reader, all_bits);
	}
}

gr_result gr_read_port(const struct gr *gr, uint64_t index, struct gr_port *port)
{
	static const uint8_t type_sizes[] = { GR_TYPE_SIZES };
	struct gr_port_info *info = &port->info;
	struct gr_reader reader;
	uint64_t room = 1;

	if (index >= gr->summary.ports)
		return GR_REASON_OPERAND;
	gr_zero(port, sizeof(*port));
	info->name = gr_open_record(gr, GR_SECTION_PORTS, index, &reader);
	info->role = (enum gr_role)read_up_to(&reader, GR_ROLE_STATE);
	info->binding = (enum gr_binding)read_up_to(&reader, GR_BY_EITHER);
	info->type = (enum gr_type)read_up_to(&reader, GR_COUNT_OF(type_sizes) - 1);
	port->stored_type = (enum gr_type)read_up_to(&reader, GR_COUNT_OF(type_sizes) - 1);
	info->rank = (uint32_t)read_up_to(&reader, GR_MAX_RANK);
	port->elements = 1;
	for (unsigned i = 0; i < info->rank; i++)
		info->shape[i] = read_factor(&reader, &port->elements);
	port->size = type_sizes[info->type];
	port->span = port->stored_size = type_sizes[port->stored_type];
	info->size = port->elements * port->size;
	port->address = gr_read_number(&reader);
	port->loop_count = (unsigned)read_up_to(&reader, GR_MAX_LOOPS);
	for (unsigned i = 0; i < port->loop_count; i++) {
		port->loops[i].count = read_factor(&reader, &room);
		port->loops[i].stride = read_up_to(&reader, GR_MAX_PORT_SIZE);
		/* The counts' product has 32 bits, so their sum has too. */
		port->span += (port->loops[i].count - 1) * port->loops[i].stride;
	}
	if (!port->loop_count) {
		port->loop_count = 1;
		port->loops[0].stride = port->span;
		port->loops[0].count = room = port->elements;
		port->span *= room;
	}
	if (gr_has_conditions(gr))
		read_domain(&reader, port);
	bool convertible = port->stored_type == info->type ||
			   (gr_is_float(port->stored_type) && gr_is_float(info->type));

	if (reader.failed)
		return GR_REASON_PORT_RECORD;
	if (!convertible)
		return GR_REASON_PORT_TYPES;
	if (room < port->elements)
		return GR_REASON_PORT_LAYOUT;
	return info->size > GR_MAX_PORT_SIZE ? GR_REASON_PORT_SIZE : GR_OK;
}

gr_result gr_read_entry(const struct gr *gr, uint32_t index, struct gr_entry *entry)
{
	struct gr_reader *reader = &entry->lists;

	entry->name = gr_open_record(gr, GR_SECTION_ENTRIES, index, reader);
	entry->first_action = (uint32_t)read_up_to(reader, INT32_MAX);
	entry->action_count = (uint32_t)read_up_to(reader, INT32_MAX);
	entry->offset = gr_read_number(reader);
	return reader->failed ? GR_REASON_ENTRY_RECORD : GR_OK;
}

gr_result gr_read_action(struct gr_reader *reader, struct gr_action *action)
{
	static const uint8_t operand_counts[GR_OP_COUNT] = { GR_OPERAND_COUNTS };

	uint64_t first = gr_read_number(reader), opcode = first & ~(uint64_t)GR_OP_DELAYED;

	if (opcode >= GR_OP_COUNT)
		return GR_REASON_OPCODE;
	action->opcode = (enum gr_opcode)opcode;
	action->delay_ns = first & GR_OP_DELAYED ? gr_read_number(reader) : 0;
	/* The copy can stay in registers, where no store to the action might change it. */
	struct gr_reader own = { reader->next, reader->end, reader->failed };
	unsigned i = 0;

	for (unsigned count = operand_counts[opcode]; i < count; i++)
		action->operands[i] = gr_read_number(&own);
	for (; i < GR_MAX_OPERANDS; i++)
		action->operands[i] = 0;
	reader->next = own.next;
	reader->failed = own.failed;
	return reader->failed ? GR_REASON_ACTION_CUT : GR_OK;
}

uint64_t gr_read_extent(const struct gr *gr, const struct gr_action *upload, uint64_t index,
			uint64_t *address)
{
	const uint8_t *record = gr->sections[GR_SECTION_DATA].start + upload->upload.offset +
				index * GR_EXTENT_SIZE;

	*address = gr_load_le(record, sizeof(uint64_t));
	return gr_load_le(record + sizeof(uint64_t), sizeof(uint32_t));
}
