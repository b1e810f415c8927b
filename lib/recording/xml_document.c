#include "recording/xml_document.h"

#include <ctype.h>
#include <libxml/parser.h>
#include <libxml/xmlschemas.h>
#include <limits.h>
#include <string.h>

#include "cli/text.h"

static const unsigned char schema_text[] = {
#include "recording/recording_xsd.h"
};

static void fail_at(struct xml_document *document, long line, const char *cause)
{
	if (!document->failed)
		diag_set(document->diag, "%s:%ld: %s", document->name, line, cause);
	document->failed = true;
}

unsigned xml_document_line(const struct xml_document *document, const xmlNode *node)
{
	return (unsigned)(xmlGetLineNo(node) + document->skipped_lines);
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

	fail_at(document, error->line + document->skipped_lines, text_trim(cause));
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

/* XML allows nothing before its declaration, but editors and scripts leave blank lines there. */
static size_t skip_leading_space(struct xml_document *document, const byte_array *bytes)
{
	static const char mark[] = "\xef\xbb\xbf";
	size_t start = bytes->count >= strlen(mark) && !memcmp(bytes->items, mark, strlen(mark))
			       ? strlen(mark)
			       : 0;

	for (; start < bytes->count && isspace(bytes->items[start]); start++)
		document->skipped_lines += bytes->items[start] == '\n';
	return start;
}

bool xml_document_parse(struct xml_document *document, const char *name, const byte_array *bytes,
			struct diag *diag)
{
	*document = (struct xml_document){ .name = name, .diag = diag };
	size_t start = skip_leading_space(document, bytes), size = bytes->count - start;

	if (!size || xmlDetectCharEncoding(bytes->items + start, size < 4 ? (int)size : 4) ==
			     XML_CHAR_ENCODING_NONE)
		if (!size || bytes->items[start] != '<')
			return diag_fail(diag,
					 "%s: byte %zu: neither ELF nor XML, so not a GPUReplay "
					 "file [not-container]",
					 name, start);
	if (size > INT_MAX)
		return diag_fail(diag, "%s: larger than the limit of 2 GiB for XML", name);
	xmlParserCtxtPtr parser = xmlNewParserCtxt();

	if (!parser)
		out_of_memory();
	parser->_private = document;
	parser->sax->internalSubset = refuse_doctype;
	xmlSetStructuredErrorFunc(document, (xmlStructuredErrorFunc)note_error);
	document->tree =
		xmlCtxtReadMemory(parser, (const char *)bytes->items + start, (int)size, NULL, NULL,
				  XML_PARSE_NONET | XML_PARSE_BIG_LINES | XML_PARSE_NOCDATA);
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
