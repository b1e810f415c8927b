/*
 * XML to a recording. It reads first, since it can say best what is wrong with a value, and the
 * schema then finds whatever it did not ask for.
 */
#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "cli/bytes.h"
#include "cli/number.h"
#include "cli/progress.h"
#include "cli/text.h"
#include "recording/file.h"
#include "recording/operands.h"
#include "recording/xml_document.h"

static const char *const truths[] = { "false", "true", NULL };

struct reader {
	struct xml_document document;
	struct recording *recording;
};

#define FOR_EACH_CHILD(child, reader, parent)                                                      \
	for (xmlNode * (child) = xmlFirstElementChild(parent);                                     \
	     (child) && !(reader)->document.failed; (child) = next_element(child))

static xmlNode *next_element(xmlNode *node)
{
	progress_advance(1);
	return xmlNextElementSibling(node);
}

static bool is(const xmlNode *node, const char *name)
{
	return !strcmp((const char *)node->name, name);
}

/* The caller frees it. */
static char *get_text(struct reader *reader, xmlNode *node, const char *name, bool optional)
{
	xmlChar *value = xmlGetProp(node, BAD_CAST name);
	char *copy = value ? xstrdup((const char *)value) : NULL;

	xmlFree(value);
	if (!copy && !optional)
		xml_document_fail(&reader->document, node, "<%s> needs the attribute '%s'",
				  node->name, name);
	return copy;
}

static uint64_t get_operand(struct reader *reader, xmlNode *node, const struct operand *operand)
{
	char *text = get_text(reader, node, operand->name, operand->optional);
	uint64_t value = operand->fallback;
	struct diag cause;

	if (!text)
		return value;
	if (!operand_parse(reader->recording, operand,
			   operand->kind == OPERAND_PORT ? text : text_trim(text), &value,
			   &cause)) {
		xml_document_fail(&reader->document, node, "%s", cause.text);
		value = operand->fallback;
	} else if (operand->kind == OPERAND_CHOICE) {
		/* The schema knows only the usual letter case. */
		xmlSetProp(node, BAD_CAST operand->name, BAD_CAST operand->choices[value]);
	}
	free(text);
	return value;
}

static uint64_t get_number(struct reader *reader, xmlNode *node, const char *name)
{
	return get_operand(reader, node, &(struct operand){ .name = name, .kind = OPERAND_HEX64 });
}

static uint64_t get_optional(struct reader *reader, xmlNode *node, const char *name,
			     uint64_t fallback)
{
	return get_operand(reader, node,
			   &(struct operand){ .name = name,
					      .kind = OPERAND_HEX64,
					      .optional = true,
					      .fallback = fallback });
}

static unsigned get_choice(struct reader *reader, xmlNode *node, const char *name,
			   const char *const *choices, unsigned fallback)
{
	const struct operand operand = { .name = name,
					 .kind = OPERAND_CHOICE,
					 .choices = choices,
					 .optional = true,
					 .fallback = fallback };

	return (unsigned)get_operand(reader, node, &operand);
}

static char *get_name(struct reader *reader, xmlNode *node)
{
	char *name = get_text(reader, node, "name", false);
	struct diag cause;

	if (name && !name_check((const char *)node->name, name, &cause))
		xml_document_fail(&reader->document, node, "%s", cause.text);
	return name ? name : xstrdup("");
}

static void read_hex(struct reader *reader, xmlNode *node, byte_array *bytes)
{
	char *content = (char *)xmlNodeGetContent(node);
	const char *end;
	size_t size = 0;

	if (!content)
		out_of_memory();
	size_t length = strlen(content), room = length / 2 + 1;

	/* It stops at the first fault, so `end` tells all that its status does. */
	sodium_hex2bin(bytes_extend(bytes, room), room, content, length, " \t\r\n", &size, &end);
	bytes->count -= room - size;
	if (*end)
		xml_document_fail(
			&reader->document, node,
			"<bytes> holds pairs of hexadecimal digits, and '%.2s' is not one", end);
	xmlFree(content);
}

static struct region read_region(struct reader *reader, xmlNode *node)
{
	struct action map = { 0 };

	for (const struct operand *operand = opcodes[GR_OP_MAP].operands; operand->name; operand++)
		operand_set(&map, operand, get_operand(reader, node, operand));
	/* In ELF, the low bits of a mapping's address hold its permissions. */
	if (is(node, "map") && map.address % GR_PAGE_SIZE)
		xml_document_fail(&reader->document, node,
				  "mapping at 0x%" PRIx64
				  ": it must start on a 4 KiB page [map-range]",
				  map.address);
	return (struct region){ map.address, map.size, map.access };
}

static void read_shape(struct reader *reader, xmlNode *node, struct port *port)
{
	char *text = get_text(reader, node, "shape", false), *rest = text;

	for (char *word; rest && (word = strtok_r(rest, " ", &rest));) {
		if (port->rank == GR_MAX_RANK || !number_parse(word, &port->shape[port->rank++])) {
			xml_document_fail(&reader->document, node,
					  "a shape is up to %d numbers with spaces between them",
					  GR_MAX_RANK);
			break;
		}
	}
	free(text);
}

/* One number does for all. */
static void get_reals(struct reader *reader, xmlNode *node, const char *name, double *values,
		      size_t count)
{
	char *text = get_text(reader, node, name, true), *rest = text, *end;
	size_t given = 0;

	for (; text && given < count; given++, rest = end) {
		values[given] = strtod(rest, &end);
		if (end == rest)
			break;
	}
	if (text && (*text_trim(rest) || (given != 1 && given != count)))
		xml_document_fail(&reader->document, node, "'%s' takes one number%s", name,
				  count > 1 ? ", or one for each of three channels" : "");
	for (size_t i = 1; given == 1 && i < count; i++)
		values[i] = values[0];
	free(text);
}

static void read_picture(struct reader *reader, xmlNode *node, struct port *port)
{
	struct picture *picture = &port->picture;

	if (picture->is_given)
		xml_document_fail(&reader->document, node, "a port has at most one <image>");
	*picture = picture_of(port);
	picture->is_given = true;
	picture->layout = get_choice(reader, node, "layout", picture_layout_names, picture->layout);
	picture->order = get_choice(reader, node, "order", picture_order_names, picture->order);
	picture->resize = get_choice(reader, node, "resize", truths, picture->resize);
	get_reals(reader, node, "scale", &picture->scale, 1);
	get_reals(reader, node, "mean", picture->mean, PICTURE_COLOURS);
	get_reals(reader, node, "std", picture->deviation, PICTURE_COLOURS);
}

static struct port read_port(struct reader *reader, xmlNode *node)
{
	struct port port = { .name = get_name(reader, node) };
	struct diag cause;

	port.role = get_choice(reader, node, "role", role_names, GR_ROLE_INPUT);
	port.binding = get_choice(reader, node, "binding", binding_names, GR_BY_ADDRESS);
	port.type = get_choice(reader, node, "type", type_names, GR_TYPE_BYTES);
	port.stored_type = get_choice(reader, node, "stored-type", type_names, port.type);
	port.address = get_number(reader, node, "address");
	read_shape(reader, node, &port);
	FOR_EACH_CHILD(child, reader, node) {
		if (is(child, "image")) {
			read_picture(reader, child, &port);
			continue;
		}
		if (port.loop_count == GR_MAX_LOOPS) {
			xml_document_fail(&reader->document, child, "a port has at most %d loops",
					  GR_MAX_LOOPS);
			break;
		}
		port.loops[port.loop_count].count = get_number(reader, child, "count");
		port.loops[port.loop_count++].stride = get_number(reader, child, "stride");
	}
	if (!port_check(&port, &cause))
		xml_document_fail(&reader->document, node, "%s", cause.text);
	return port;
}

static void read_action_part(struct reader *reader, xmlNode *node, struct action *action)
{
	if (is(node, "bytes")) {
		byte_array bytes = { 0 };

		read_hex(reader, node, &bytes);
		upload_append(action, get_number(reader, node, "address"), bytes.items,
			      bytes.count);
		ARRAY_FREE(bytes);
	} else if (is(node, "relocation")) {
		struct relocation relocation = { .place = get_optional(reader, node, "place", 0) };

		relocation.buffer = get_number(reader, node, "buffer");
		relocation.addend = get_number(reader, node, "addend");
		relocation.shift = get_optional(reader, node, "shift", 0);
		ARRAY_PUSH(action->relocations, relocation);
	}
}

/* The schema allows the operands of every family's jobs. */
static void refuse_other_operands(struct reader *reader, xmlNode *node)
{
	for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
		bool known = attribute->ns;

		OPERANDS_FOR_EACH(operand, reader->recording, GR_OP_RUN_JOB)
			known |= !strcmp(operand->name, (const char *)attribute->name);
		if (!known)
			xml_document_fail(&reader->document, node,
					  "not in the schema: a job of %s has no attribute '%s'",
					  reader->recording->sku->name, attribute->name);
	}
}

static void read_action(struct reader *reader, xmlNode *node, struct action *action)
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
		operand_set(action, operand, get_operand(reader, node, operand));
	if (opcode == GR_OP_RUN_JOB)
		refuse_other_operands(reader, node);
	FOR_EACH_CHILD(child, reader, node)
		read_action_part(reader, child, action);
	if (!action_check(reader->recording, action, &cause))
		xml_document_fail(&reader->document, node, "%s", cause.text);
}

static void read_entry(struct reader *reader, xmlNode *node)
{
	char *name = get_name(reader, node);
	struct entry *entry = recording_add_entry(reader->recording, name);
	struct action prefixes = { 0 };

	free(name);
	FOR_EACH_CHILD(child, reader, node) {
		if (is(child, "origin")) {
			prefixes.origin = get_number(reader, child, "line");
		} else if (is(child, "delay")) {
			uint64_t delay_ns = get_number(reader, child, "ns");

			prefixes.delay_ns += MIN(delay_ns, UINT64_MAX - prefixes.delay_ns);
		} else {
			read_action(reader, child, entry_add(entry, prefixes));
			prefixes = (struct action){ 0 };
		}
	}
	if (prefixes.delay_ns)
		xml_document_fail(
			&reader->document, xmlLastElementChild(node),
			"a <delay> applies to the next action, and none follows; remove it");
}

static struct vector read_vector(struct reader *reader, xmlNode *node)
{
	struct vector vector = { .seed = get_optional(reader, node, "seed", 0) };

	FOR_EACH_CHILD(child, reader, node) {
		struct vector_value value = { .expected = is(child, "expect") };
		byte_array bytes = { 0 };

		value.port = get_operand(reader, child, opcodes[GR_OP_COPY_IN].operands);
		FOR_EACH_CHILD(part, reader, child)
			read_hex(reader, part, &bytes);
		value.bytes = bytes.items;
		value.size = bytes.count;
		ARRAY_PUSH(vector.values, value);
	}
	return vector;
}

static bool read_target(struct reader *reader, xmlNode *root)
{
	char *name = get_text(reader, root, "gpu", false);
	const struct gpu_sku *sku = name ? gpu_sku_by_name(text_trim(name)) : NULL;

	if (!sku)
		xml_document_fail(&reader->document, root,
				  "GPU '%s' is not known; use one of: %s [gpu-unknown]",
				  name ? name : "", gpu_sku_names().text);
	free(name);
	if (!sku)
		return false;
	recording_start(reader->recording, sku);
	uint64_t product = get_optional(reader, root, "product", sku->product);
	uint64_t cores = get_optional(reader, root, "cores", sku->cores);

	if ((product | cores) > UINT32_MAX || gpu_sku_by_product(sku->family, product) != sku)
		xml_document_fail(&reader->document, root,
				  "'product' or 'cores' does not fit %s; correct or remove it",
				  sku->name);
	reader->recording->product = (uint32_t)product;
	reader->recording->cores = (uint32_t)cores;
	return true;
}

static void read_recording(struct reader *reader, xmlNode *root)
{
	static const char *const kinds[] = { "object", "container", NULL };
	static const char *const addressings[] = { "fixed-address", "relocatable", NULL };
	struct recording *recording = reader->recording;

	if (!is(root, "recording"))
		xml_document_fail(
			&reader->document, root,
			"the root element is <%s>, not <recording>, so this is not GPUReplay's XML",
			root->name);
	if (!read_target(reader, root))
		return;
	if (get_optional(reader, root, "version", GR_FORMAT_VERSION) > GR_FORMAT_VERSION)
		xml_document_fail(
			&reader->document, root,
			"this release reads format versions up to %d; upgrade GPUReplay [version]",
			GR_FORMAT_VERSION);
	recording->kind =
		get_choice(reader, root, "kind", kinds, 0) ? GR_KIND_CONTAINER : GR_KIND_OBJECT;
	recording->relocatable = get_choice(reader, root, "addressing", addressings, 0);
	recording->stripped = get_choice(reader, root, "stripped", truths, 0);
	recording->source = get_text(reader, root, "source", true);
	/* Two rounds, so that actions may come before the ports and buffers that they name. */
	FOR_EACH_CHILD(child, reader, root) {
		if (is(child, "map"))
			ARRAY_PUSH(recording->mappings, read_region(reader, child));
		else if (is(child, "buffer"))
			ARRAY_PUSH(recording->buffers, read_region(reader, child));
		else if (is(child, "port"))
			ARRAY_PUSH(recording->ports, read_port(reader, child));
	}
	FOR_EACH_CHILD(child, reader, root) {
		if (is(child, "entry"))
			read_entry(reader, child);
		else if (is(child, "vector"))
			ARRAY_PUSH(recording->vectors, read_vector(reader, child));
	}
}

bool xml_parse(const char *name, const byte_array *bytes, struct recording *recording,
	       struct diag *diag)
{
	struct reader reader = { .recording = recording };

	if (!xml_document_parse(&reader.document, name, bytes, diag))
		return false;
	progress_begin("reading XML", reader.document.element_count);
	read_recording(&reader, xmlDocGetRootElement(reader.document.tree));
	if (!reader.document.failed)
		xml_document_validate(&reader.document);
	xml_document_free(&reader.document);
	progress_end();
	return !reader.document.failed &&
	       (recording_check(recording, diag) || diag_wrap(diag, "%s: ", name));
}
