/*
 * XML to a recording. It reads first, since it can say best what is wrong with a value, and the
 * schema then finds whatever it did not ask for.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "base/progress.h"
#include "base/text.h"
#include "recording/domain.h"
#include "recording/file.h"
#include "recording/rules.h"
#include "recording/xml/values.h"

enum {
	PASSES = 3 /* over the text */
};

static const char *const truths[] = { "false", "true", NULL };

/* Children can be walked once, since each is freed when the next is reached. */
#define FOR_EACH_CHILD(child, reader, parent)                                                      \
	for (xmlNode * (child) = NULL;                                                             \
	     ((child) = xml_document_next_child(&(reader)->document, parent, child));)

static bool is(const xmlNode *node, const char *name)
{
	return !strcmp((const char *)node->name, name);
}

static struct region read_region(struct xml_reader *reader, xmlNode *node)
{
	struct action map = { 0 };

	for (const struct operand *operand = opcodes[GR_OP_MAP].operands; operand->name; operand++)
		operand_set(&map, operand, xml_get_operand(reader, node, operand));
	/* In ELF, the low bits of a mapping's address hold its permissions. */
	if (is(node, "map") && map.address % GR_PAGE_SIZE)
		xml_document_fail_rule(&reader->document, node, status_rule(GR_E_MAP_RANGE),
				       "mapping at 0x%" PRIx64 ": it must start on a 4 KiB page",
				       map.address);
	return (struct region){ map.address, map.size, map.access };
}

static void read_image_settings(struct xml_reader *reader, xmlNode *node, struct port *port)
{
	struct image_settings *settings = &port->image;

	if (settings->is_given)
		xml_document_fail(&reader->document, node, "a port has at most one <image>");
	*settings = image_settings_of(port);
	settings->is_given = true;
	settings->layout =
		xml_get_choice(reader, node, "layout", image_layout_names, settings->layout);
	settings->order = xml_get_choice(reader, node, "order", image_order_names, settings->order);
	settings->resize = xml_get_choice(reader, node, "resize", truths, settings->resize);
	xml_get_reals(reader, node, "scale", &settings->scale, 1);
	xml_get_reals(reader, node, "mean", settings->mean, IMAGE_COLOURS);
	xml_get_reals(reader, node, "std", settings->deviation, IMAGE_COLOURS);
}

static void read_domain(struct xml_reader *reader, xmlNode *node, struct port *port)
{
	struct domain *domain = &port->domain;

	if (domain->is_limited)
		xml_document_fail(&reader->document, node, "a port has at most one <domain>");
	*domain = (struct domain){ .is_limited = true, .low = -INFINITY, .high = INFINITY };
	domain->allows_nan = xml_get_choice(reader, node, "nan", truths, false);
	xml_get_reals(reader, node, "low", &domain->low, 1);
	xml_get_reals(reader, node, "high", &domain->high, 1);
	domain_round_fractions(port);
}

static void read_loop(struct xml_reader *reader, xmlNode *node, struct port *port)
{
	if (port->loop_count == GR_MAX_LOOPS) {
		xml_document_fail(&reader->document, node, "a port has at most %d loops",
				  GR_MAX_LOOPS);
		return;
	}
	port->loops[port->loop_count].count = xml_get_number(reader, node, "count");
	port->loops[port->loop_count++].stride = xml_get_number(reader, node, "stride");
}

static struct port read_port(struct xml_reader *reader, xmlNode *node)
{
	struct port port = { .name = xml_get_name(reader, node) };
	struct diag cause;

	port.role = xml_get_choice(reader, node, "role", role_names, GR_ROLE_INPUT);
	port.binding = xml_get_choice(reader, node, "binding", binding_names, GR_BY_ADDRESS);
	port.type = xml_get_choice(reader, node, "type", type_names, GR_TYPE_BYTES);
	port.stored_type = xml_get_choice(reader, node, "stored-type", type_names, port.type);
	port.address = xml_get_number(reader, node, "address");
	port.is_overwritten = xml_get_choice(reader, node, "overwritten", truths, false);
	port.directness = xml_get_choice(reader, node, "direct", directness_names, GR_PORT_COPIED);
	xml_get_shape(reader, node, &port);
	FOR_EACH_CHILD(child, reader, node) {
		if (is(child, "image"))
			read_image_settings(reader, child, &port);
		else if (is(child, "domain"))
			read_domain(reader, child, &port);
		else if (is(child, "loop"))
			read_loop(reader, child, &port);
	}
	if (!port_check(&port, &cause))
		xml_document_fail_with(&reader->document, node, &cause);
	return port;
}

static void read_span(struct xml_reader *reader, xmlNode *node, struct gpu_span *span)
{
	if (span->size)
		xml_document_fail(&reader->document, node, "a job has at most one <%s>",
				  (const char *)node->name);
	span->address = xml_get_number(reader, node, "address");
	span->size = xml_get_number(reader, node, "size");
}

static void read_action_part(struct xml_reader *reader, xmlNode *node, struct action *action)
{
	if (is(node, "bytes")) {
		byte_array bytes = { 0 };

		xml_get_hex(reader, node, &bytes);
		upload_append(action, xml_get_number(reader, node, "address"), bytes.items,
			      bytes.count);
		ARRAY_FREE(bytes);
	} else if (is(node, "overwrites")) {
		read_span(reader, node, &action->facts.overwrites);
	} else if (is(node, "writes-first")) {
		read_span(reader, node, &action->facts.writes_first);
	} else if (is(node, "relocation")) {
		struct relocation relocation = { .place = xml_get_optional(reader, node, "place",
									   0) };

		relocation.buffer = xml_get_number(reader, node, "buffer");
		relocation.addend = xml_get_number(reader, node, "addend");
		relocation.shift = xml_get_optional(reader, node, "shift", 0);
		ARRAY_PUSH(action->relocations, relocation);
	}
}

/* The schema allows the operands of every interface's jobs. */
static void refuse_other_operands(struct xml_reader *reader, xmlNode *node)
{
	for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
		const char *name = (const char *)attribute->name;
		bool known = attribute->ns || !strcmp(name, "label") || !strcmp(name, "took-us") ||
			     !strcmp(name, "chained");

		OPERANDS_FOR_EACH(operand, reader->recording, GR_OP_RUN_JOB)
			known |= !strcmp(operand->name, name);
		if (!known)
			xml_document_fail(&reader->document, node,
					  "not in the schema: a job of %s has no attribute '%s'",
					  reader->recording->sku->name, attribute->name);
	}
}

static void read_action(struct xml_reader *reader, xmlNode *node, struct action *action)
{
	size_t opcode = 0;
	struct diag cause;

	while (opcode < GR_OP_COUNT && !is(node, opcodes[opcode].name))
		opcode++;
	if (opcode == GR_OP_COUNT) {
		xml_document_fail(&reader->document, node,
				  "<%s> is not an action; gr-xml(5) lists them", node->name);
		return;
	}
	action->opcode = (enum gr_opcode)opcode;
	action->xml_line = xml_document_line(&reader->document, node);
	OPERANDS_FOR_EACH(operand, reader->recording, action->opcode)
		operand_set(action, operand, xml_get_operand(reader, node, operand));
	action->label = xml_get_text(reader, node, "label", true);
	action->facts.time_us = xml_get_optional(reader, node, "took-us", 0);
	action->facts.is_chained = xml_get_choice(reader, node, "chained", truths, false);
	if (opcode == GR_OP_RUN_JOB)
		refuse_other_operands(reader, node);
	FOR_EACH_CHILD(child, reader, node)
		read_action_part(reader, child, action);
	if (!action_check(reader->recording, action, &cause))
		xml_document_fail_with(&reader->document, node, &cause);
}

static void read_listed_entry(struct xml_reader *reader, xmlNode *node, entry_list *list)
{
	char *name = xml_get_text(reader, node, "entry", false);
	size_t number = name ? namemap_find(&reader->entries, name) : 0;

	if (number)
		ARRAY_PUSH(*list, number - 1);
	else if (name)
		xml_document_fail(&reader->document, node, "there is no entry '%s'", name);
	free(name);
}

static void declare_entry(struct xml_reader *reader, xmlNode *node)
{
	char *name = xml_get_name(reader, node);

	recording_add_entry(reader->recording, name);
	*namemap_get(&reader->entries, name) = reader->recording->entries.count;
	free(name);
}

static void read_entry(struct xml_reader *reader, xmlNode *node, struct entry *entry)
{
	struct action prefixes = { 0 };
	unsigned line = 0;

	FOR_EACH_CHILD(child, reader, node) {
		line = xml_document_line(&reader->document, child);
		if (is(child, "origin")) {
			prefixes.origin = xml_get_number(reader, child, "line");
		} else if (is(child, "delay")) {
			uint64_t delay_ns = xml_get_number(reader, child, "ns");

			prefixes.delay_ns = add_saturating(prefixes.delay_ns, delay_ns);
		} else if (is(child, "needs")) {
			read_listed_entry(reader, child, &entry->needs);
		} else if (is(child, "spoils")) {
			read_listed_entry(reader, child, &entry->spoils);
		} else {
			read_action(reader, child, entry_add(entry, prefixes));
			prefixes = (struct action){ 0 };
		}
	}
	if (prefixes.delay_ns) {
		struct diag cause;

		diag_set(&cause,
			 "a <delay> applies to the next action, and none follows; remove it");
		xml_document_fail_at(&reader->document, line, &cause);
	}
}

static struct vector read_vector(struct xml_reader *reader, xmlNode *node)
{
	struct vector vector = { .seed = xml_get_optional(reader, node, "seed", 0) };

	FOR_EACH_CHILD(child, reader, node) {
		struct vector_value value = { .expected = is(child, "expect") };
		byte_array bytes = { 0 };

		value.port = xml_get_operand(reader, child, opcodes[GR_OP_COPY_IN].operands);
		value.is_rounded = xmlHasProp(child, BAD_CAST "checksum");
		value.checksum = (uint32_t)xml_get_optional(reader, child, "checksum", 0);
		FOR_EACH_CHILD(part, reader, child)
			xml_get_hex(reader, part, &bytes);
		value.bytes = bytes.items;
		value.size = bytes.count;
		ARRAY_PUSH(vector.values, value);
	}
	return vector;
}

static struct per_core_memory read_per_core(struct xml_reader *reader, xmlNode *node)
{
	uint64_t address = xml_get_number(reader, node, "address");

	return (struct per_core_memory){ address, xml_get_number(reader, node, "bytes") };
}

static bool read_target(struct xml_reader *reader, xmlNode *root)
{
	char *name = xml_get_text(reader, root, "gpu", false);
	const struct gpu_sku *sku = name ? gpu_sku_by_name(text_trim(name)) : NULL;

	if (!sku)
		xml_document_fail_rule(&reader->document, root, status_rule(GR_E_GPU_UNKNOWN),
				       "GPU '%s' is not known; use one of: %s", name ? name : "",
				       gpu_sku_names().text);
	free(name);
	if (!sku)
		return false;
	recording_start(reader->recording, sku);
	uint64_t product = xml_get_optional(reader, root, "product", sku->product);
	uint64_t cores = xml_get_optional(reader, root, "cores", sku->cores);

	if ((product | cores) > UINT32_MAX || gpu_sku_by_product(sku->interface, product) != sku)
		xml_document_fail(&reader->document, root,
				  "'product' or 'cores' does not fit %s; correct or remove it",
				  sku->name);
	reader->recording->product = (uint32_t)product;
	reader->recording->cores = (uint32_t)cores;
	return true;
}

static void read_declarations(void *context, xmlNode *root)
{
	static const char *const kinds[] = { "object", "container", NULL };
	static const char *const addressings[] = { "fixed-address", "relocatable", NULL };
	struct xml_reader *reader = context;
	struct recording *recording = reader->recording;

	if (!is(root, "recording"))
		xml_document_fail(
			&reader->document, root,
			"the root element is <%s>, not <recording>, so this is not GPUReplay's XML",
			root->name);
	if (!read_target(reader, root))
		return;
	if (xml_get_optional(reader, root, "version", GR_FORMAT_VERSION) > GR_FORMAT_VERSION)
		xml_document_fail_rule(
			&reader->document, root, status_rule(GR_E_VERSION),
			"this release reads format versions up to %d; upgrade GPUReplay",
			GR_FORMAT_VERSION);
	recording->kind =
		xml_get_choice(reader, root, "kind", kinds, 0) ? GR_KIND_CONTAINER : GR_KIND_OBJECT;
	recording->relocatable = xml_get_choice(reader, root, "addressing", addressings, 0);
	recording->stripped = xml_get_choice(reader, root, "stripped", truths, 0);
	recording->most_cores = xml_get_optional(reader, root, "most-cores", 0);
	recording->source = xml_get_text(reader, root, "source", true);
	FOR_EACH_CHILD(child, reader, root) {
		if (is(child, "map"))
			ARRAY_PUSH(recording->mappings, read_region(reader, child));
		else if (is(child, "scratch"))
			ARRAY_PUSH(recording->scratch, xml_get_number(reader, child, "address"));
		else if (is(child, "per-core"))
			ARRAY_PUSH(recording->per_core, read_per_core(reader, child));
		else if (is(child, "buffer"))
			ARRAY_PUSH(recording->buffers, read_region(reader, child));
		else if (is(child, "port"))
			ARRAY_PUSH(recording->ports, read_port(reader, child));
		else if (is(child, "entry"))
			declare_entry(reader, child);
	}
	for (size_t i = 0; i < recording->ports.count; i++)
		*namemap_get(&reader->ports, recording->ports.items[i].name) = i + 1;
}

/* In a pass of their own, so that entries may come before what they name. */
static void read_entries(void *context, xmlNode *root)
{
	struct xml_reader *reader = context;
	struct entry *entry = reader->recording->entries.items;

	FOR_EACH_CHILD(child, reader, root) {
		if (is(child, "entry"))
			read_entry(reader, child, entry++);
		else if (is(child, "vector"))
			ARRAY_PUSH(reader->recording->vectors, read_vector(reader, child));
	}
}

bool xml_parse(const char *name, const byte_array *bytes, struct recording *recording,
	       struct diag *diag)
{
	struct xml_reader reader = { .recording = recording };

	if (!xml_document_open(&reader.document, name, bytes, diag))
		return false;
	progress_begin("reading XML", PASSES * (uint64_t)reader.document.size);
	xml_document_read(&reader.document, read_declarations, &reader);
	xml_document_read(&reader.document, read_entries, &reader);
	xml_document_validate(&reader.document);
	namemap_free(&reader.ports);
	namemap_free(&reader.entries);
	progress_end();
	return !reader.document.failed &&
	       (recording_check(recording, diag) || diag_in_file(diag, name));
}
