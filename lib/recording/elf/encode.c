/* A recording to the contents of its sections. */
#include <string.h>

#include "base/bytes.h"
#include "base/progress.h"
#include "base/uleb128.h"
#include "recording/domain.h"
#include "recording/elf/sections.h"
#include "recording/operands.h"

const char *const section_names[SECTION_COUNT] = {
	".gr.header",        ".gr.mappings",       ".gr.ports",          ".gr.entries",
	".gr.actions",       ".gr.data",           ".gr.buffers",        ".gr.relocations",
	".gr.vectors",       ".gr.origins",        ".gr.images",         ".gr.labels",
	GR_OVERWRITTEN_NAME, GR_JOB_WRITES_NAME,   GR_FIRST_WRITES_NAME, ".gr.job-times",
	GR_CHAINS_NAME,      GR_DIRECT_PORTS_NAME, ".gr.scratch",        GR_PER_CORE_NAME,
};

static void put_number(byte_array *out, uint64_t value)
{
	out->items = array_reserve(out->items, &out->capacity, out->count + ULEB128_MAX_SIZE, 1);
	out->count += uleb128_encode(out->items + out->count, value);
}

#define PUT_NUMBERS(out, ...)                                                                      \
	do {                                                                                       \
		const uint64_t numbers[] = { __VA_ARGS__ };                                        \
		for (size_t n = 0; n < COUNT_OF(numbers); n++)                                     \
			put_number(out, numbers[n]);                                               \
	} while (0)

static void put_fixed(byte_array *out, size_t size, uint64_t value)
{
	store_le(bytes_extend(out, size), size, value);
}

static void put_name(byte_array *out, const char *name)
{
	bytes_append(out, name, strlen(name) + 1);
}

/* The section starts with a 32-bit offset for each record. */
static void begin_record(byte_array *out, size_t index, const char *name)
{
	store_le(out->items + index * sizeof(uint32_t), sizeof(uint32_t), out->count);
	put_name(out, name);
}

static void encode_header(const struct recording *recording, byte_array *out)
{
	const uint64_t words[GR_HEADER_WORDS] = {
		[GR_HEADER_MAGIC] = GR_MAGIC,
		[GR_HEADER_VERSION] = recording_version(recording),
		[GR_HEADER_OLDEST_READER] = recording_oldest_reader(recording),
		[GR_HEADER_KIND] = recording->kind,
		[GR_HEADER_FLAGS] = (recording->relocatable ? GR_FILE_RELOCATABLE : 0U) |
				    (recording->stripped ? GR_FILE_STRIPPED : 0U) |
				    (recording_has_init(recording) ? GR_FILE_HAS_INIT : 0U),
		[GR_HEADER_INTERFACE] = recording->sku->interface->number,
		[GR_HEADER_PRODUCT] = recording->product,
		[GR_HEADER_CORES] = recording->cores,
		[GR_HEADER_PORT_COUNT] = recording->ports.count,
		[GR_HEADER_ENTRY_COUNT] = recording->entries.count,
	};

	for (size_t i = 0; i < COUNT_OF(words); i++)
		put_fixed(out, sizeof(uint32_t), words[i]);
}

static void encode_domain(const struct port *port, byte_array *out)
{
	if (port->domain.is_limited)
		PUT_NUMBERS(out, GR_DOMAIN_LIMITED | (port->domain.allows_nan ? GR_DOMAIN_NAN : 0U),
			    domain_low_bits(port), domain_high_bits(port));
	else
		put_number(out, 0);
}

static void encode_ports(const struct recording *recording, struct sections *sections)
{
	byte_array *out = &sections->contents[GR_SECTION_PORTS];
	bool has_conditions = recording_oldest_reader(recording) >= GR_CONDITIONS_VERSION;

	bytes_extend(out, recording->ports.count * sizeof(uint32_t));
	ARRAY_FOR_EACH(port, recording->ports) {
		begin_record(out, (size_t)(port - recording->ports.items), port->name);
		PUT_NUMBERS(out, port->role, port->binding, port->type, port->stored_type,
			    port->rank);
		for (size_t i = 0; i < port->rank; i++)
			put_number(out, port->shape[i]);
		PUT_NUMBERS(out, port->address, port->loop_count);
		for (size_t i = 0; i < port->loop_count; i++)
			PUT_NUMBERS(out, port->loops[i].count, port->loops[i].stride);
		if (has_conditions)
			encode_domain(port, out);
		if (port->is_overwritten)
			put_number(&sections->contents[SECTION_OVERWRITTEN],
				   (uint64_t)(port - recording->ports.items));
	}
}

/* Returns how many records it took. */
static size_t list_extents(const extent_array *extents, byte_array *data)
{
	size_t records = 0, end = 0;

	ARRAY_FOR_EACH(extent, *extents) {
		if (records && extent_leads_to(extent - 1, extent->address)) {
			data->count -= sizeof(uint32_t);
		} else {
			put_fixed(data, sizeof(uint64_t), extent->address);
			records++;
		}
		put_fixed(data, sizeof(uint32_t), end += extent->size);
	}
	return records;
}

static void put_plain(const struct extent *extent, struct sections *sections)
{
	if (extent->size < GR_PAGE_SIZE) {
		bytes_append(&sections->contents[GR_SECTION_DATA], extent->bytes, extent->size);
	} else {
		ARRAY_PUSH(sections->gaps,
			   (struct extent){ sections_data_size(sections), extent->size,
					    extent->bytes, store_hold(extent->store) });
		sections->gaps_size += extent->size;
	}
	progress_advance(extent->size);
}

static void encode_upload(const struct action *upload, enum gr_packing packing,
			  struct sections *sections)
{
	byte_array *data = &sections->contents[GR_SECTION_DATA], joined = { 0 };
	uint64_t start = sections_data_size(sections);
	size_t records = list_extents(&upload->extents, data);

	ARRAY_FOR_EACH(extent, upload->extents) {
		if (packing == GR_PACKING_NONE)
			put_plain(extent, sections);
		else
			bytes_append(&joined, extent->bytes, extent->size);
	}
	if (packing != GR_PACKING_NONE)
		pack_append(data, joined.items, joined.count, packing);
	PUT_NUMBERS(&sections->contents[GR_SECTION_ACTIONS], packing, records, start,
		    sections_data_size(sections) - start);
	ARRAY_FREE(joined);
}

static void encode_operands(const struct recording *recording, const struct action *action,
			    byte_array *out)
{
	OPERANDS_FOR_EACH(operand, recording, action->opcode)
		if (!operand->high_half)
			put_number(out, operand_get(action, operand) |
						(operand[1].high_half
							 ? operand_get(action, operand + 1) << 32
							 : 0));
}

static void encode_action(const struct recording *recording, const struct action *action,
			  bool quick, struct sections *sections)
{
	byte_array *out = &sections->contents[GR_SECTION_ACTIONS];

	put_number(out, action->opcode | (action->delay_ns ? GR_OP_DELAYED : 0U));
	if (action->delay_ns)
		put_number(out, action->delay_ns);
	if (action->opcode == GR_OP_UPLOAD)
		encode_upload(action, quick ? GR_PACKING_NONE : (enum gr_packing)action->packing,
			      sections);
	else
		encode_operands(recording, action, out);
}

/* A table of bytes ends with the last that is not zero. */
static void set_in_table(byte_array *table, size_t index, unsigned bits)
{
	if (!bits)
		return;
	if (index >= table->count)
		bytes_extend(table, index + 1 - table->count);
	table->items[index] |= (uint8_t)bits;
}

static void encode_span(struct gpu_span span, size_t action, byte_array *out)
{
	if (span.size)
		PUT_NUMBERS(out, action, span.address, span.size);
}

static void encode_facts(const struct job_facts *facts, size_t action, struct sections *sections)
{
	encode_span(facts->overwrites, action, &sections->contents[SECTION_JOB_WRITES]);
	encode_span(facts->writes_first, action, &sections->contents[SECTION_FIRST_WRITES]);
	if (facts->time_us)
		PUT_NUMBERS(&sections->contents[SECTION_JOB_TIMES], action, facts->time_us);
	set_in_table(&sections->contents[SECTION_CHAINS], action / 8,
		     (unsigned)facts->is_chained << action % 8);
}

static void encode_list(const entry_list *list, byte_array *out)
{
	put_number(out, list->count);
	ARRAY_FOR_EACH(index, *list)
		put_number(out, *index);
}

static void encode_entries(const struct recording *recording, bool quick, struct sections *sections)
{
	byte_array *out = &sections->contents[GR_SECTION_ENTRIES],
		   *origins = &sections->contents[SECTION_ORIGINS];
	bool has_conditions = recording_oldest_reader(recording) >= GR_CONDITIONS_VERSION;
	size_t index = 0;

	bytes_extend(out, recording->entries.count * sizeof(uint32_t));
	if (!recording->stripped)
		put_name(origins, recording->source ? recording->source : "");
	ARRAY_FOR_EACH(entry, recording->entries) {
		begin_record(out, (size_t)(entry - recording->entries.items), entry->name);
		PUT_NUMBERS(out, index, entry->actions.count,
			    sections->contents[GR_SECTION_ACTIONS].count);
		if (has_conditions) {
			encode_list(&entry->needs, out);
			encode_list(&entry->spoils, out);
		}
		ARRAY_FOR_EACH(action, entry->actions) {
			encode_action(recording, action, quick, sections);
			if (!recording->stripped)
				put_number(origins, action->origin);
			encode_facts(&action->facts, index, sections);
			ARRAY_FOR_EACH(relocation, action->relocations)
				PUT_NUMBERS(&sections->contents[SECTION_RELOCATIONS], index,
					    relocation->place, relocation->buffer,
					    relocation->addend, relocation->shift);
			index++;
		}
		ARRAY_PUSH(sections->entry_ends, sections->contents[GR_SECTION_ACTIONS].count);
	}
}

static void encode_labels(const struct recording *recording, byte_array *out)
{
	size_t index = 0;

	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			if (action->label) {
				put_number(out, index);
				put_name(out, action->label);
			}
			index++;
		}
	}
}

static void encode_value(const struct vector_value *value, byte_array *out)
{
	byte_array packed = { 0 };

	if (!value->is_rounded) {
		PUT_NUMBERS(out, value->port, value->expected ? VECTOR_OUTPUT : VECTOR_INPUT,
			    value->size);
		bytes_append(out, value->bytes, value->size);
		return;
	}
	pack_append(&packed, value->bytes, value->size, GR_PACKING_ZLIB);
	PUT_NUMBERS(out, value->port, VECTOR_ROUNDED_OUTPUT, value->size, value->checksum,
		    packed.count);
	bytes_append(out, packed.items, packed.count);
	ARRAY_FREE(packed);
}

static void encode_vectors(const struct recording *recording, byte_array *out)
{
	ARRAY_FOR_EACH(vector, recording->vectors) {
		PUT_NUMBERS(out, vector->seed, vector->values.count);
		ARRAY_FOR_EACH(value, vector->values)
			encode_value(value, out);
	}
}

static void put_reals(byte_array *out, const double *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t bits;

		memcpy(&bits, &values[i], sizeof(bits));
		put_fixed(out, sizeof(bits), bits);
	}
}

static void encode_image_settings(const struct recording *recording, byte_array *out)
{
	for (size_t i = 0; i < recording->ports.count; i++) {
		const struct image_settings *settings = &recording->ports.items[i].image;

		if (!settings->is_given)
			continue;
		PUT_NUMBERS(out, i, settings->layout, settings->order, settings->resize);
		put_reals(out, &settings->scale, 1);
		put_reals(out, settings->mean, IMAGE_COLOURS);
		put_reals(out, settings->deviation, IMAGE_COLOURS);
	}
}

void sections_encode(const struct recording *recording, bool quick, struct sections *sections)
{
	*sections = (struct sections){ 0 };
	encode_header(recording, &sections->contents[GR_SECTION_HEADER]);
	ARRAY_FOR_EACH(mapping, recording->mappings) {
		put_fixed(&sections->contents[GR_SECTION_MAPPINGS], sizeof(uint64_t),
			  mapping->address | mapping->access);
		put_fixed(&sections->contents[GR_SECTION_MAPPINGS], sizeof(uint64_t),
			  mapping->size);
	}
	ARRAY_FOR_EACH(buffer, recording->buffers)
		PUT_NUMBERS(&sections->contents[SECTION_BUFFERS], buffer->address, buffer->size,
			    buffer->access);
	ARRAY_FOR_EACH(address, recording->scratch)
		put_number(&sections->contents[SECTION_SCRATCH], *address);
	if (recording->most_cores)
		put_number(&sections->contents[SECTION_PER_CORE], recording->most_cores);
	ARRAY_FOR_EACH(memory, recording->per_core)
		PUT_NUMBERS(&sections->contents[SECTION_PER_CORE], memory->address, memory->bytes);
	encode_ports(recording, sections);
	for (size_t i = 0; i < recording->ports.count; i++)
		set_in_table(&sections->contents[SECTION_DIRECT_PORTS], i,
			     recording->ports.items[i].directness);
	progress_begin(quick ? "encoding" : "deflating", recording_upload_size(recording));
	encode_entries(recording, quick, sections);
	progress_end();
	encode_vectors(recording, &sections->contents[SECTION_VECTORS]);
	encode_image_settings(recording, &sections->contents[SECTION_IMAGES]);
	encode_labels(recording, &sections->contents[SECTION_LABELS]);
}

void sections_free(struct sections *sections)
{
	for (size_t i = 0; i < SECTION_COUNT; i++)
		ARRAY_FREE(sections->contents[i]);
	extents_free(&sections->gaps);
	ARRAY_FREE(sections->entry_ends);
}
