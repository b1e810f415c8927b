#include "recording/xml_document.h"

#include <ctype.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <libxml/xmlschemas.h>
#include <string.h>

#include "cli/bytes.h"
#include "cli/limits.h"
#include "cli/progress.h"
#include "cli/text.h"
#include "recording/file.h"

enum {
	LONGEST_TAG = sizeof("buffer")
};

static const unsigned char schema_text[] = {
#include "recording/recording_xsd.h"
};

static void fail_at(struct xml_document *document, long line, const char *cause)
{
	if (!document->failed)
		diag_set(document->diag, "%s:%ld: %s", document->name, line, cause);
	document->failed = true;
}

/* libxml2 gives an element 16 bits for its line, so start_element() keeps it. */
static long line_of(const xmlNode *element)
{
	return (long)(intptr_t)element->_private;
}

unsigned xml_document_line(const struct xml_document *document, const xmlNode *node)
{
	return (unsigned)(line_of(node) + document->skipped_lines);
}

void xml_document_fail(struct xml_document *document, const xmlNode *node, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *cause = xvasprintf(format, arguments);
	va_end(arguments);
	fail_at(document, xml_document_line(document, node), cause);
	free(cause);
}

/* The type of `error` gained a const in libxml2 2.12, hence the casts where this is passed. */
static void note_error(void *context, const xmlError *error)
{
	struct xml_document *document = context;

	if (error->level < XML_ERR_ERROR)
		return;
	char *cause = xasprintf("%s: %s",
				error->domain == XML_FROM_SCHEMASV ? "not in the schema"
								   : "not well-formed XML",
				error->message);
	const xmlNode *node = error->domain == XML_FROM_SCHEMASV ? error->node : NULL;
	long line = node && node->type == XML_ELEMENT_NODE ? line_of(node) : error->line;

	fail_at(document, line + document->skipped_lines, text_trim(cause));
	free(cause);
}

static void refuse_doctype(void *context, const xmlChar *name, const xmlChar *public_id,
			   const xmlChar *system_id)
{
	xmlParserCtxtPtr parser = context;
	struct xml_document *document = parser->_private;

	(void)name;
	(void)public_id;
	(void)system_id;
	fail_at(document, parser->input->line + document->skipped_lines,
		"a DOCTYPE is not accepted; remove it, and write its entities out");
	xmlStopParser(parser);
}

static void start_element(void *context, const xmlChar *name, const xmlChar *prefix,
			  const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
			  int attribute_count, int defaulted_count, const xmlChar **attributes)
{
	xmlParserCtxtPtr parser = context;
	struct xml_document *document = parser->_private;
	struct diag cause;

	if (parser->nodeNr < LIMIT_NESTING) {
		xmlSAX2StartElementNs(context, name, prefix, uri, namespace_count, namespaces,
				      attribute_count, defaulted_count, attributes);
		if (!parser->node)
			out_of_memory();
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		parser->node->_private = (void *)(intptr_t)parser->input->line;
		document->element_count++;
		progress_advance(1);
		return;
	}
	diag_set(&cause, "nested deeper than the limit of %d [too-large]", LIMIT_NESTING);
	fail_at(document, parser->input->line + document->skipped_lines, cause.text);
	xmlStopParser(parser);
}

struct tally {
	const char *tag, *plural, *rule;
	size_t limit, count;
};

static bool is_tag(const uint8_t *text, const char *tag)
{
	while (*tag && *text == (uint8_t)*tag) {
		text++;
		tag++;
	}
	return !*tag && (isspace(*text) || *text == '/' || *text == '>');
}

/*
 * The tree takes many times the memory of its text, and libxml2 compares each attribute with all
 * before it. So these are counted first, by their punctuation, which errs on the high side.
 */
static bool check_counts(const char *name, const byte_array *bytes, size_t *tags, struct diag *diag)
{
	struct tally tallies[] = {
		{ NULL, "attributes in one element", "too-large", LIMIT_XML_ATTRIBUTES, 0 },
		{ NULL, "elements", "too-large", LIMIT_XML_ELEMENTS, 0 },
		{ "port", "ports", "malformed", GR_MAX_PORTS, 0 },
		{ "entry", "entries", "malformed", GR_MAX_ENTRIES, 0 },
		{ "map", "mappings", "malformed", GR_MAX_MAPPINGS, 0 },
		{ "buffer", "buffers", "too-large", LIMIT_BUFFERS, 0 },
		{ "bytes", "extents", "too-large", LIMIT_EXTENTS, 0 },
		{ "vector", "test vectors", "too-large", LIMIT_VECTORS, 0 },
	};
	struct tally *attributes = &tallies[0], *elements = &tallies[1], *over = NULL;
	const uint8_t *text = bytes->items;
	bool in_element = false;
	size_t line = 1, last_tag = 0;

	progress_begin("scanning XML", bytes->count);
	for (size_t i = 0; i + LONGEST_TAG < bytes->count && !over; i++) {
		line += text[i] == '\n';
		if (text[i] == '=' && in_element && ++attributes->count > attributes->limit)
			over = attributes;
		if (text[i] != '<')
			continue;
		progress_advance(i - last_tag);
		last_tag = i;
		/* In UTF-16, a zero comes between. */
		uint8_t first = text[i + 1] ? text[i + 1] : text[i + 2];

		in_element = first != '/' && first != '!';
		attributes->count = 0;
		if (first != '/' && ++elements->count > elements->limit)
			over = elements;
		for (struct tally *tally = elements + 1; tally < tallies + COUNT_OF(tallies);
		     tally++)
			if (first == (uint8_t)*tally->tag && is_tag(text + i + 1, tally->tag) &&
			    ++tally->count > tally->limit)
				over = tally;
	}
	progress_end();
	*tags = elements->count;
	return !over || diag_fail(diag, "%s:%zu: more than the limit of %zu %s [%s]", name, line,
				  over->limit, over->plural, over->rule);
}

/* XML allows nothing before its declaration, but editors and scripts leave blank lines there. */
static size_t skip_leading_space(const byte_array *bytes, long *lines)
{
	size_t start = text_mark_size(bytes->items, bytes->count);

	for (; start < bytes->count && isspace(bytes->items[start]); start++)
		*lines += bytes->items[start] == '\n';
	return start;
}

bool xml_may_start(const byte_array *bytes)
{
	long lines = 0;
	size_t start = skip_leading_space(bytes, &lines), size = bytes->count - start;

	return !size || bytes->items[start] == '<' ||
	       xmlDetectCharEncoding(bytes->items + start, (int)MIN(size, 4)) !=
		       XML_CHAR_ENCODING_NONE;
}

bool xml_document_parse(struct xml_document *document, const char *name, const byte_array *bytes,
			struct diag *diag)
{
	*document = (struct xml_document){ .name = name, .diag = diag };
	size_t start = skip_leading_space(bytes, &document->skipped_lines),
	       size = bytes->count - start;

	if (!size || !xml_may_start(bytes))
		return diag_fail(diag,
				 "%s: byte %zu: neither ELF nor XML, so not a GPUReplay "
				 "file [not-container]",
				 name, start);
	if (size > LIMIT_XML_SIZE)
		return diag_fail(diag, "%s: larger than the limit of 2 GiB for XML", name);
	size_t tags;

	if (!check_counts(name, bytes, &tags, diag))
		return false;
	xmlParserCtxtPtr parser = xmlNewParserCtxt();

	if (!parser)
		out_of_memory();
	parser->_private = document;
	parser->sax->internalSubset = refuse_doctype;
	parser->sax->startElementNs = start_element;
	xmlSetStructuredErrorFunc(document, (xmlStructuredErrorFunc)note_error);
	progress_begin("parsing XML", tags);
	document->tree =
		xmlCtxtReadMemory(parser, (const char *)bytes->items + start, (int)size, NULL, NULL,
				  XML_PARSE_NONET | XML_PARSE_BIG_LINES | XML_PARSE_NOCDATA);
	progress_end();
	xmlSetStructuredErrorFunc(NULL, NULL);
	xmlFreeParserCtxt(parser);
	if (!document->tree || !xmlDocGetRootElement(document->tree))
		fail_at(document, 1, "not well-formed XML");
	if (document->failed)
		xml_document_free(document);
	return !document->failed;
}

void xml_document_free(struct xml_document *document)
{
	xmlFreeDoc(document->tree);
	document->tree = NULL;
}

void xml_document_validate(struct xml_document *document)
{
	xmlSchemaParserCtxtPtr parser =
		xmlSchemaNewMemParserCtxt((const char *)schema_text, sizeof(schema_text));
	xmlSchemaPtr schema = parser ? xmlSchemaParse(parser) : NULL;
	xmlSchemaValidCtxtPtr validator = schema ? xmlSchemaNewValidCtxt(schema) : NULL;

	if (!validator)
		out_of_memory();
	xmlSchemaSetValidStructuredErrors(validator, (xmlStructuredErrorFunc)note_error, document);
	if (xmlSchemaValidateDoc(validator, document->tree))
		fail_at(document, 1, "not in the schema");
	xmlSchemaFreeValidCtxt(validator);
	xmlSchemaFree(schema);
	xmlSchemaFreeParserCtxt(parser);
}
