/* Decodes a recording from the contents of its sections, which may hold any bytes at all. */
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "base/progress.h"
#include "recording/domain.h"
#include "recording/element.h"
#include "recording/elf/action_record.h"
#include "recording/operands.h"
#include "recording/rules.h"

struct decoder {
	struct recording *recording;
	struct cursor cursors[SECTION_COUNT];
	ARRAY(struct action *) actions;
	size_t whole_actions, with_data;
	bool outline, has_conditions;
};

static char *take_name(struct cursor *cursor)
{
	size_t length = has_more(cursor)
				? strnlen((const char *)cursor->view->bytes + cursor->offset,
					  cursor->view->size - cursor->offset)
				: 0;
	const uint8_t *name = take_bytes(cursor, length + 1);

	/* A mapped file may have lost the NUL since. */
	return xasprintf("%.*s", (int)MIN(length, INT_MAX), name ? (const char *)name : "");
}

bool sections_decode_header(const struct section_view views[SECTION_COUNT],
			    struct recording *recording, struct diag *diag)
{
	const struct gpu_interface *interface =
		gpu_interface_by_number(header_word(views, GR_HEADER_INTERFACE));
	uint32_t kind = header_word(views, GR_HEADER_KIND),
		 flags = header_word(views, GR_HEADER_FLAGS);

	recording->product = header_word(views, GR_HEADER_PRODUCT);
	recording->cores = header_word(views, GR_HEADER_CORES);
	recording->sku = interface ? gpu_sku_by_product(interface, recording->product) : NULL;
	recording->kind = (enum gr_file_kind)kind;
	recording->relocatable = flags & GR_FILE_RELOCATABLE;
	recording->stripped = flags & GR_FILE_STRIPPED;
	if (kind != GR_KIND_OBJECT && kind != GR_KIND_CONTAINER)
		return diag_fail_rule(diag, status_rule(GR_E_MALFORMED),
				      "kind %" PRIu32 " is neither an object nor a container",
				      kind) ||
		       diag_at(diag, "header");
	if (!recording->sku)
		return diag_fail_rule(diag, status_rule(GR_E_GPU_UNKNOWN),
				      "made for GPU 0x%" PRIx32 ", which is not one of %s",
				      recording->product, gpu_sku_names().text) ||
		       diag_at(diag, "header");
	return true;
}

/* libgr follows the offsets at the start of a section. Records must be where they lead. */
static char *begin_record(struct cursor *cursor, size_t index)
{
	cursor->bad = cursor->bad || load_le(cursor->view->bytes + index * sizeof(uint32_t),
					     sizeof(uint32_t)) != cursor->offset;
	return take_name(cursor);
}

static void decode_port(struct cursor *cursor, size_t index, struct port *port)
{
	port->name = begin_record(cursor, index);
	port->role = (enum gr_role)take_up_to(cursor, GR_ROLE_STATE);
	port->binding = (enum gr_binding)take_up_to(cursor, GR_BY_EITHER);
	port->type = (enum gr_type)take_up_to(cursor, LAST_TYPE);
	port->stored_type = (enum gr_type)take_up_to(cursor, LAST_TYPE);
	port->rank = take_up_to(cursor, GR_MAX_RANK);
	for (size_t i = 0; i < port->rank; i++)
		port->shape[i] = take_number(cursor);
	port->address = take_number(cursor);
	port->loop_count = take_up_to(cursor, GR_MAX_LOOPS);
	for (size_t i = 0; i < port->loop_count; i++) {
		port->loops[i].count = take_number(cursor);
		port->loops[i].stride = take_number(cursor);
	}
}

static void decode_domain(struct cursor *cursor, struct port *port)
{
	uint64_t flags = take_up_to(cursor, GR_DOMAIN_LIMITED | GR_DOMAIN_NAN);

	if (!(flags & GR_DOMAIN_LIMITED))
		return;
	uint64_t low = take_number(cursor), high = take_number(cursor);

	port->domain = (struct domain){ .is_limited = true,
					.allows_nan = flags & GR_DOMAIN_NAN,
					.low = element_from_bits(low, port->type),
					.high = element_from_bits(high, port->type) };
	/* A 64-bit end that no double holds would change when the file is written again. */
	cursor->bad = cursor->bad || domain_low_bits(port) != low || domain_high_bits(port) != high;
}

static void decode_overwritten(struct cursor *cursor, struct recording *recording)
{
	while (has_more(cursor)) {
		uint64_t index = take_number(cursor);

		if (index < recording->ports.count)
			recording->ports.items[index].is_overwritten = true;
		else
			cursor->bad = true;
	}
}

/* Neighbours become one extent. It returns false if the list does not fit the contents. */
static bool take_extents(const uint8_t *list, uint64_t count, struct extent contents,
			 extent_array *extents)
{
	struct extent run = extent_part(&contents, 0, 0);
	uint64_t start = 0, taken = 0;

	for (; taken < count; taken++, list += GR_EXTENT_SIZE) {
		uint64_t address = load_le(list, sizeof(uint64_t));
		uint64_t end = load_le(list + sizeof(uint64_t), sizeof(uint32_t));

		if (end <= start || end > contents.size)
			break;
		if (!extent_leads_to(&run, address)) {
			extents_append(extents, run);
			run = (struct extent){ address, 0, contents.bytes + start, contents.store };
		}
		run.size += end - start;
		start = end;
	}
	extents_append(extents, run);
	return taken == count;
}

static void decode_upload(struct decoder *decoder, const uint64_t *numbers, struct action *upload)
{
	struct cursor *cursor = &decoder->cursors[GR_SECTION_ACTIONS],
		      *data = &decoder->cursors[GR_SECTION_DATA];
	uint64_t count = numbers[UPLOAD_EXTENT_COUNT], offset = numbers[UPLOAD_DATA_OFFSET],
		 size = numbers[UPLOAD_DATA_SIZE];
	uint64_t list_size = count * GR_EXTENT_SIZE;
	byte_array joined = { 0 };

	cursor->bad = cursor->bad || count > UINT32_MAX || offset < data->offset ||
		      list_size > size || upload->packing >= GR_PACKINGS;
	if (cursor->bad)
		return;
	take_bytes(data, offset - data->offset);
	const uint8_t *list = take_bytes(data, size);

	if (!list || decoder->outline)
		return;
	uint64_t total = extents_total_size(list, count);
	const uint8_t *contents = unpack(list + list_size, size - list_size,
					 (enum gr_packing)upload->packing, total, &joined);
	struct store *store = joined.items ? store_new(joined) : store_hold(store_of_file(list));

	data->bad = !contents ||
		    !take_extents(list, count, (struct extent){ 0, total, contents, store },
				  &upload->extents);
	store_release(store);
}

static void decode_action(struct decoder *decoder, struct entry *entry)
{
	struct cursor *cursor = &decoder->cursors[GR_SECTION_ACTIONS];
	struct action_record record;
	const uint64_t *next = record.numbers;

	if (!take_action(cursor, &record))
		return;
	struct action *action = entry_add(
		entry, (struct action){ .opcode = record.opcode, .delay_ns = record.delay_ns });

	OPERANDS_FOR_EACH(operand, decoder->recording, action->opcode) {
		uint64_t number = *next++;

		if (operand[1].high_half) {
			operand_set(action, operand++, (uint32_t)number);
			number >>= 32;
		}
		operand_set(action, operand, number);
	}
	if (record.opcode == GR_OP_UPLOAD)
		decode_upload(decoder, record.numbers, action);
	decoder->whole_actions += !cursor->bad;
	decoder->with_data += !decoder->cursors[GR_SECTION_DATA].bad;
}

static void decode_list(struct cursor *cursor, entry_list *list)
{
	for (uint64_t left = take_up_to(cursor, GR_MAX_ENTRIES); left && !cursor->bad; left--)
		ARRAY_PUSH(*list, take_number(cursor));
}

static void decode_entry(struct decoder *decoder, size_t index)
{
	struct cursor *cursor = &decoder->cursors[GR_SECTION_ENTRIES],
		      *actions = &decoder->cursors[GR_SECTION_ACTIONS];
	char *name = begin_record(cursor, index);
	struct entry *entry = recording_add_entry(decoder->recording, name);
	uint64_t first = take_number(cursor), count = take_number(cursor),
		 offset = take_number(cursor);

	free(name);
	if (decoder->has_conditions) {
		decode_list(cursor, &entry->needs);
		decode_list(cursor, &entry->spoils);
	}
	cursor->bad =
		cursor->bad ||
		(!actions->bad && (first != decoder->actions.count || offset != actions->offset));
	for (uint64_t i = 0; i < count && !cursor->bad && !actions->bad; i++)
		decode_action(decoder, entry);
	ARRAY_FOR_EACH(action, entry->actions)
		ARRAY_PUSH(decoder->actions, action);
}

static void decode_regions(struct decoder *decoder)
{
	struct cursor *mappings = &decoder->cursors[GR_SECTION_MAPPINGS],
		      *buffers = &decoder->cursors[SECTION_BUFFERS];
	const uint64_t any_access = GR_ACCESS_WRITE | GR_ACCESS_EXECUTE;

	while (has_more(mappings)) {
		uint64_t first = take_fixed(mappings, sizeof(uint64_t)),
			 access = first % GR_PAGE_SIZE;

		mappings->bad = mappings->bad || access > any_access;
		ARRAY_PUSH(decoder->recording->mappings,
			   (struct region){ first - access, take_fixed(mappings, sizeof(uint64_t)),
					    access });
	}
	while (has_more(buffers)) {
		uint64_t address = take_number(buffers), size = take_number(buffers);

		ARRAY_PUSH(decoder->recording->buffers,
			   (struct region){ address, size, take_up_to(buffers, any_access) });
	}
}

static void decode_annotations(struct decoder *decoder)
{
	struct cursor *origins = &decoder->cursors[SECTION_ORIGINS],
		      *relocations = &decoder->cursors[SECTION_RELOCATIONS];

	if (has_more(origins)) {
		char *source = take_name(origins);

		decoder->recording->source = *source ? xstrdup(source) : NULL;
		free(source);
		ARRAY_FOR_EACH(action, decoder->actions)
			(*action)->origin = take_number(origins);
	}
	while (has_more(relocations)) {
		uint64_t index = take_number(relocations);
		struct relocation relocation;

		relocation.place = take_number(relocations);
		relocation.buffer = take_number(relocations);
		relocation.addend = take_number(relocations);
		relocation.shift = take_number(relocations);
		if (index < decoder->actions.count)
			ARRAY_PUSH(decoder->actions.items[index]->relocations, relocation);
		else
			relocations->bad = true;
	}
}

/* Gives the facts of the action whose number comes next, or NULL at the end or a bad number. */
static struct job_facts *take_facts(struct decoder *decoder, struct cursor *cursor)
{
	if (!has_more(cursor))
		return NULL;
	uint64_t index = take_number(cursor);

	cursor->bad = cursor->bad || index >= decoder->actions.count;
	return cursor->bad ? NULL : &decoder->actions.items[index]->facts;
}

static struct gpu_span take_span(struct cursor *cursor)
{
	uint64_t address = take_number(cursor);

	return (struct gpu_span){ address, take_number(cursor) };
}

static void decode_facts(struct decoder *decoder)
{
	struct cursor *writes = &decoder->cursors[SECTION_JOB_WRITES],
		      *first_writes = &decoder->cursors[SECTION_FIRST_WRITES],
		      *times = &decoder->cursors[SECTION_JOB_TIMES],
		      *chains = &decoder->cursors[SECTION_CHAINS];
	struct job_facts *facts;

	while ((facts = take_facts(decoder, writes)))
		facts->overwrites = take_span(writes);
	while ((facts = take_facts(decoder, first_writes)))
		facts->writes_first = take_span(first_writes);
	while ((facts = take_facts(decoder, times)))
		facts->time_us = take_number(times);
	for (size_t first = 0; has_more(chains); first += 8) {
		for (uint64_t bits = take_fixed(chains, 1), i = first; bits; bits >>= 1, i++) {
			if (i < decoder->actions.count)
				decoder->actions.items[i]->facts.is_chained = bits & 1;
			else
				chains->bad = true;
		}
	}
}

static void decode_directness(struct cursor *cursor, struct recording *recording)
{
	for (size_t i = 0; has_more(cursor); i++) {
		uint64_t directness = take_fixed(cursor, 1);

		if (i < recording->ports.count && directness <= GR_PORT_SWAPPABLE)
			recording->ports.items[i].directness = (enum gr_directness)directness;
		else
			cursor->bad = true;
	}
}

static void decode_per_core(struct cursor *cursor, struct recording *recording)
{
	recording->most_cores = has_more(cursor) ? take_number(cursor) : 0;
	while (has_more(cursor)) {
		uint64_t address = take_number(cursor);

		ARRAY_PUSH(recording->per_core,
			   (struct per_core_memory){ address, take_number(cursor) });
	}
}

static void decode_labels(struct decoder *decoder)
{
	struct cursor *cursor = &decoder->cursors[SECTION_LABELS];

	while (has_more(cursor)) {
		uint64_t index = take_number(cursor);

		if (index < decoder->actions.count && !decoder->actions.items[index]->label)
			decoder->actions.items[index]->label = take_name(cursor);
		else
			cursor->bad = true;
	}
}

static void decode_rounded(struct cursor *cursor, struct vector_value *value)
{
	byte_array room = { 0 };

	value->checksum = (uint32_t)take_up_to(cursor, UINT32_MAX);
	uint64_t packed_size = take_up_to(cursor, UINT32_MAX);
	const uint8_t *packed = take_bytes(cursor, packed_size);

	if (!packed || !unpack(packed, packed_size, GR_PACKING_ZLIB, value->size, &room))
		cursor->bad = true;
	value->bytes = room.items;
	value->size = room.count;
}

static void decode_vector(struct cursor *cursor, struct vector *vector)
{
	vector->seed = take_number(cursor);
	for (uint64_t count = take_up_to(cursor, 2 * GR_MAX_PORTS); count && !cursor->bad;
	     count--) {
		struct vector_value value = { .port = take_number(cursor) };
		uint64_t kind = take_up_to(cursor, VECTOR_ROUNDED_OUTPUT);

		value.expected = kind != VECTOR_INPUT;
		value.is_rounded = kind == VECTOR_ROUNDED_OUTPUT;
		value.size = take_number(cursor);
		if (value.is_rounded) {
			decode_rounded(cursor, &value);
		} else {
			const uint8_t *bytes = take_bytes(cursor, value.size);

			value.bytes = xmemdup(bytes, bytes ? value.size : 0);
		}
		ARRAY_PUSH(vector->values, value);
	}
}

static void take_reals(struct cursor *cursor, double *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t bits = take_fixed(cursor, sizeof(bits));

		memcpy(&values[i], &bits, sizeof(bits));
	}
}

static void decode_image_settings(struct cursor *cursor, struct recording *recording)
{
	uint64_t port = take_number(cursor);
	struct image_settings settings = { .is_given = true };

	settings.layout = (enum image_layout)take_up_to(cursor, IMAGE_CHANNELS_LAST);
	settings.order = (enum image_order)take_up_to(cursor, IMAGE_BGR);
	settings.resize = take_up_to(cursor, 1);
	take_reals(cursor, &settings.scale, 1);
	take_reals(cursor, settings.mean, IMAGE_COLOURS);
	take_reals(cursor, settings.deviation, IMAGE_COLOURS);
	if (port < recording->ports.count)
		recording->ports.items[port].image = settings;
	else
		cursor->bad = true;
}

static void decode_all(struct decoder *decoder, uint32_t port_count, uint32_t entry_count)
{
	struct recording *recording = decoder->recording;
	struct cursor *cursors = decoder->cursors;

	decode_regions(decoder);
	while (has_more(&cursors[SECTION_SCRATCH]))
		ARRAY_PUSH(recording->scratch, take_number(&cursors[SECTION_SCRATCH]));
	take_bytes(&cursors[GR_SECTION_PORTS], port_count * sizeof(uint32_t));
	for (size_t i = 0; i < port_count && !cursors[GR_SECTION_PORTS].bad; i++) {
		ARRAY_PUSH(recording->ports, (struct port){ 0 });
		decode_port(&cursors[GR_SECTION_PORTS], i, &recording->ports.items[i]);
		if (decoder->has_conditions)
			decode_domain(&cursors[GR_SECTION_PORTS], &recording->ports.items[i]);
	}
	decode_overwritten(&cursors[SECTION_OVERWRITTEN], recording);
	take_bytes(&cursors[GR_SECTION_ENTRIES], entry_count * sizeof(uint32_t));
	for (size_t i = 0; i < entry_count && !cursors[GR_SECTION_ENTRIES].bad; i++)
		decode_entry(decoder, i);
	decode_annotations(decoder);
	decode_labels(decoder);
	decode_facts(decoder);
	decode_per_core(&cursors[SECTION_PER_CORE], recording);
	decode_directness(&cursors[SECTION_DIRECT_PORTS], recording);
	while (has_more(&cursors[SECTION_IMAGES]))
		decode_image_settings(&cursors[SECTION_IMAGES], recording);
	for (size_t i = 0; has_more(&cursors[SECTION_VECTORS]); i++) {
		ARRAY_PUSH(recording->vectors, (struct vector){ 0 });
		decode_vector(&cursors[SECTION_VECTORS], &recording->vectors.items[i]);
	}
}

void sections_decode_part(const struct section_view views[SECTION_COUNT], bool outline,
			  struct recording *recording, struct section_ends *ends)
{
	struct decoder decoder = { .recording = recording,
				   .outline = outline,
				   .has_conditions = header_word(views, GR_HEADER_OLDEST_READER) >=
						     GR_CONDITIONS_VERSION };

	for (size_t i = 0; i < SECTION_COUNT; i++)
		decoder.cursors[i].view = &views[i];
	progress_begin("inflating", views[GR_SECTION_DATA].size);
	decode_all(&decoder, header_word(views, GR_HEADER_PORT_COUNT),
		   header_word(views, GR_HEADER_ENTRY_COUNT));
	progress_end();
	ARRAY_FREE(decoder.actions);
	ends->whole_actions = decoder.whole_actions;
	ends->with_data = decoder.with_data;
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		ends->offsets[i] = decoder.cursors[i].offset;
		ends->bad[i] = decoder.cursors[i].bad;
	}
}

bool sections_decode(const struct section_view views[SECTION_COUNT], bool outline,
		     struct recording *recording, struct diag *diag)
{
	struct section_ends ends;

	sections_decode_part(views, outline, recording, &ends);
	for (size_t i = 0; i < SECTION_COUNT; i++)
		if (ends.bad[i])
			return diag_fail_rule(diag, status_rule(GR_E_MALFORMED),
					      "section %s cannot be read from here on; make the "
					      "file again",
					      section_names[i]) ||
			       diag_at(diag, "byte %" PRIu64,
				       views[i].file_offset + ends.offsets[i]);
	bool has_init = header_word(views, GR_HEADER_FLAGS) & GR_FILE_HAS_INIT;

	if (has_init != recording_has_init(recording))
		return diag_fail_rule(diag, status_rule(GR_E_MALFORMED),
				      "its flags and its entries disagree about '" INIT_ENTRY
				      "'") ||
		       diag_at(diag, "header");
	return recording_check(recording, diag);
}
