#include "recording/xml/values.h"

#include <sodium.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

char *xml_get_text(struct xml_reader *reader, xmlNode *node, const char *name, bool optional)
{
	xmlChar *value = xmlGetProp(node, BAD_CAST name);
	char *copy = value ? xstrdup((const char *)value) : NULL;

	xmlFree(value);
	if (!copy && !optional)
		xml_document_fail(&reader->document, node, "<%s> needs the attribute '%s'",
				  node->name, name);
	return copy;
}

static uint64_t find_port(struct xml_reader *reader, xmlNode *node, const char *name)
{
	size_t number = namemap_find(&reader->ports, name);

	if (!number)
		xml_document_fail(&reader->document, node,
				  "there is no port '%s'; declare it with <port>", name);
	return number ? number - 1 : 0;
}

uint64_t xml_get_operand(struct xml_reader *reader, xmlNode *node, const struct operand *operand)
{
	char *text = xml_get_text(reader, node, operand->name, operand->optional);
	uint64_t value = operand->fallback;
	struct diag cause;

	if (!text)
		return value;
	if (operand->kind == OPERAND_PORT) {
		value = find_port(reader, node, text);
	} else if (!operand_parse(reader->recording, operand, text_trim(text), &value, &cause)) {
		xml_document_fail_with(&reader->document, node, &cause);
		value = operand->fallback;
	}
	free(text);
	return value;
}

uint64_t xml_get_number(struct xml_reader *reader, xmlNode *node, const char *name)
{
	return xml_get_operand(reader, node,
			       &(struct operand){ .name = name, .kind = OPERAND_HEX64 });
}

uint64_t xml_get_optional(struct xml_reader *reader, xmlNode *node, const char *name,
			  uint64_t fallback)
{
	return xml_get_operand(reader, node,
			       &(struct operand){ .name = name,
						  .kind = OPERAND_HEX64,
						  .optional = true,
						  .fallback = fallback });
}

unsigned xml_get_choice(struct xml_reader *reader, xmlNode *node, const char *name,
			const char *const *choices, unsigned fallback)
{
	const struct operand operand = { .name = name,
					 .kind = OPERAND_CHOICE,
					 .choices = choices,
					 .optional = true,
					 .fallback = fallback };

	return (unsigned)xml_get_operand(reader, node, &operand);
}

char *xml_get_name(struct xml_reader *reader, xmlNode *node)
{
	char *name = xml_get_text(reader, node, "name", false);
	struct diag cause;

	if (name && !name_check((const char *)node->name, name, &cause))
		xml_document_fail_with(&reader->document, node, &cause);
	return name ? name : xstrdup("");
}

void xml_get_hex(struct xml_reader *reader, xmlNode *node, byte_array *bytes)
{
	char *content = xml_document_content(&reader->document, node);
	const char *end;
	size_t size = 0;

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

void xml_get_shape(struct xml_reader *reader, xmlNode *node, struct port *port)
{
	char *text = xml_get_text(reader, node, "shape", false), *rest = text;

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

void xml_get_reals(struct xml_reader *reader, xmlNode *node, const char *name, double *values,
		   size_t count)
{
	char *text = xml_get_text(reader, node, name, true), *rest = text, *end;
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
