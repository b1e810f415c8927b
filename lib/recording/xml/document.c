#include "recording/xml/document.h"

#include <libxml/SAX2.h>
#include <libxml/xmlschemas.h>

#include "base/bytes.h"
#include "base/limits.h"
#include "base/progress.h"
#include "base/text.h"
#include "recording/rules.h"
#include "recording/xml/limits.h"

enum {
	PIECE = 1 << 14 /* of the text, whose elements are in memory together */
};

static const unsigned char schema_text[] = {
#include "recording/xml/recording_xsd.h"
};

void xml_document_fail_at(struct xml_document *document, long line, const struct diag *cause)
{
	if (document->failed)
		return;
	document->failed = true;
	*document->diag = *cause;
	diag_set_file(document->diag, document->name, (size_t)line);
}

/* libxml2 gives an element 16 bits for its line, so start_element() keeps it. */
unsigned xml_document_line(const struct xml_document *document, const xmlNode *node)
{
	return (unsigned)((intptr_t)node->_private + document->skipped_lines);
}

void xml_document_fail_with(struct xml_document *document, const xmlNode *node,
			    const struct diag *cause)
{
	xml_document_fail_at(document, xml_document_line(document, node), cause);
}

void xml_document_fail_rule(struct xml_document *document, const xmlNode *node,
			    const struct diag_rule *rule, const char *format, ...)
{
	struct diag cause;
	va_list arguments;

	va_start(arguments, format);
	diag_vset(&cause, rule, format, arguments);
	va_end(arguments);
	xml_document_fail_with(document, node, &cause);
}

static long current_line(const struct xml_document *document)
{
	return xmlSAX2GetLineNumber(document->parser) + document->skipped_lines;
}

static void fail_here(struct xml_document *document, const char *text)
{
	struct diag cause;

	diag_set(&cause, "%s", text);
	xml_document_fail_at(document, current_line(document), &cause);
}

/* The reader has checked the attributes' values, and unlike the schema takes any letter case. */
static bool is_about_value(const xmlError *error)
{
	return error->code == XML_SCHEMAV_CVC_ENUMERATION_VALID ||
	       error->code == XML_SCHEMAV_CVC_PATTERN_VALID ||
	       error->code == XML_SCHEMAV_CVC_DATATYPE_VALID_1_2_1;
}

/* The type of `error` gained a const in libxml2 2.12, hence the casts where this is passed. */
static void note_error(void *context, const xmlError *error)
{
	const struct xml_document *document = context;
	/* A parser that is fed in pieces would call this "extra content". */
	bool truncated = error->code == XML_ERR_DOCUMENT_END && document->parser->nameNr;

	if (error->level < XML_ERR_ERROR || is_about_value(error))
		return;
	char *cause = xasprintf("%s: %s",
				error->domain == XML_FROM_SCHEMASV ? "not in the schema"
								   : "not well-formed XML",
				truncated ? "it ends before its last tags" : error->message);

	fail_here(context, text_trim(cause));
	free(cause);
}

static void refuse_doctype(void *context, const xmlChar *name, const xmlChar *public_id,
			   const xmlChar *system_id)
{
	xmlParserCtxtPtr parser = context;

	(void)name;
	(void)public_id;
	(void)system_id;
	fail_here(parser->_private,
		  "a DOCTYPE is not accepted; remove it, and write its entities out");
	xmlStopParser(parser);
}

static void start_element(void *context, const xmlChar *name, const xmlChar *prefix,
			  const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
			  int attribute_count, int defaulted_count, const xmlChar **attributes)
{
	xmlParserCtxtPtr parser = context;
	struct diag cause;

	if (parser->nodeNr < LIMIT_NESTING) {
		xmlSAX2StartElementNs(context, name, prefix, uri, namespace_count, namespaces,
				      attribute_count, defaulted_count, attributes);
		if (!parser->node)
			out_of_memory();
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		parser->node->_private = (void *)(intptr_t)parser->input->line;
		return;
	}
	diag_set_rule(&cause, &rule_too_large, "nested deeper than the limit of %d", LIMIT_NESTING);
	xml_document_fail_at(parser->_private, current_line(parser->_private), &cause);
	xmlStopParser(parser);
}

bool xml_document_open(struct xml_document *document, const char *name, const byte_array *bytes,
		       struct diag *diag)
{
	size_t start;

	*document = (struct xml_document){ .name = name, .diag = diag };
	if (!xml_check_limits(name, bytes, &start, &document->skipped_lines, diag))
		return false;
	document->text = bytes->items + start;
	document->size = bytes->count - start;
	return true;
}

static void begin_pass(struct xml_document *document, xmlSAXHandler *handler)
{
	document->parser = xmlCreatePushParserCtxt(handler, NULL, NULL, 0, NULL);
	if (!document->parser)
		out_of_memory();
	document->parser->_private = document;
	document->parsed = 0;
	xmlCtxtUseOptions(document->parser, XML_PARSE_NONET | XML_PARSE_NOCDATA);
	xmlSetStructuredErrorFunc(document, (xmlStructuredErrorFunc)note_error);
}

/* False if there is no more to parse. */
static bool parse_piece(struct xml_document *document)
{
	size_t start = document->parsed, size = MIN(document->size - start, PIECE);

	if (!size || document->failed)
		return false;
	document->parsed += size;
	progress_advance(size);
	if (xmlParseChunk(document->parser, (const char *)document->text + start, (int)size,
			  document->parsed == document->size))
		fail_here(document, "not well-formed XML");
	return true;
}

static void end_pass(struct xml_document *document)
{
	xmlSetStructuredErrorFunc(NULL, NULL);
	xmlFreeDoc(document->parser->myDoc);
	xmlFreeParserCtxt(document->parser);
	document->parser = NULL;
}

/* True until the parser has seen its end tag. */
static bool is_open(const struct xml_document *document, const xmlNode *node)
{
	const xmlNode *open = document->parser->node;

	while (open && open != node)
		open = open->parent;
	return open;
}

static void drop(xmlNode *node)
{
	xmlUnlinkNode(node);
	xmlFreeNode(node);
}

static void skip_rest(struct xml_document *document, xmlNode *node)
{
	xmlNode *child = NULL;

	while (is_open(document, node) && (child = xml_document_next_child(document, node, child)))
		continue;
}

xmlNode *xml_document_next_child(struct xml_document *document, xmlNode *parent, xmlNode *previous)
{
	if (previous)
		skip_rest(document, previous);
	if (document->failed)
		return NULL;
	if (previous)
		drop(previous);
	do {
		while (parent->children && parent->children->type != XML_ELEMENT_NODE)
			drop(parent->children);
	} while (!parent->children && is_open(document, parent) && parse_piece(document));
	return document->failed ? NULL : parent->children;
}

char *xml_document_content(struct xml_document *document, xmlNode *node)
{
	while (is_open(document, node) && !xmlFirstElementChild(node) && parse_piece(document))
		continue;
	xmlChar *content = xmlNodeGetContent(node);

	if (!content)
		out_of_memory();
	return (char *)content;
}

void xml_document_read(struct xml_document *document, void (*visit)(void *context, xmlNode *root),
		       void *context)
{
	xmlSAXHandler handler;
	xmlNode *root = NULL;

	xmlSAXVersion(&handler, 2);
	handler.internalSubset = refuse_doctype;
	handler.startElementNs = start_element;
	handler.comment = NULL;
	handler.processingInstruction = NULL;
	begin_pass(document, &handler);
	while (!root && parse_piece(document))
		root = xmlDocGetRootElement(document->parser->myDoc);
	if (!root)
		fail_here(document, "not well-formed XML");
	if (!document->failed) {
		visit(context, root);
		skip_rest(document, root);
	}
	while (parse_piece(document))
		continue;
	end_pass(document);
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
	begin_pass(document, &(xmlSAXHandler){ .initialized = XML_SAX2_MAGIC });
	xmlSchemaSAXPlugPtr plug =
		xmlSchemaSAXPlug(validator, &document->parser->sax, &document->parser->userData);

	if (!plug)
		out_of_memory();
	while (parse_piece(document))
		continue;
	xmlSchemaSAXUnplug(plug);
	end_pass(document);
	xmlSchemaFreeValidCtxt(validator);
	xmlSchemaFree(schema);
	xmlSchemaFreeParserCtxt(parser);
}
