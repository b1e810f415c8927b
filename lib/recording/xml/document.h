/*
 * An XML document, parsed safely and a piece at a time, with failures that name its lines. A whole
 * tree would take twenty times the memory of its text, so each element is freed once it is read.
 */
#ifndef RECORDING_XML_DOCUMENT_H
#define RECORDING_XML_DOCUMENT_H

#include <libxml/parser.h>

#include "base/alloc.h"
#include "base/diag.h"

/* The first failure is kept, so a reader can go on and test `failed` when it suits. */
struct xml_document {
	const char *name;
	const uint8_t *text;
	size_t size, parsed;
	long skipped_lines;
	xmlParserCtxtPtr parser;
	struct diag *diag;
	bool failed;
};

/* It holds nothing to free, and refers to the bytes. */
bool xml_document_open(struct xml_document *document, const char *name, const byte_array *bytes,
		       struct diag *diag);

/*
 * One pass over the text, in which `visit` may walk down from the root. Refuses a DOCTYPE, so no
 * entity is ever loaded or expanded.
 */
void xml_document_read(struct xml_document *document, void (*visit)(void *context, xmlNode *root),
		       void *context);
/* The first if `previous` is NULL; otherwise frees that one. NULL at the end, or after a failure.
 */
xmlNode *xml_document_next_child(struct xml_document *document, xmlNode *parent, xmlNode *previous);
/* Of an element that holds no others. Free it with xmlFree(). */
char *xml_document_content(struct xml_document *document, xmlNode *node);

/* Finds the elements, attributes and text that recording.xsd has no place for. */
void xml_document_validate(struct xml_document *document);

unsigned xml_document_line(const struct xml_document *document, const xmlNode *node);

/* Each fails the document at a line, as xml_document_line() gives it, or at an element's line. */
void xml_document_fail_at(struct xml_document *document, long line, const struct diag *cause);
void xml_document_fail_with(struct xml_document *document, const xmlNode *node,
			    const struct diag *cause);
void xml_document_fail_rule(struct xml_document *document, const xmlNode *node,
			    const struct diag_rule *rule, const char *format, ...) DIAG_FORMAT(4);
#define xml_document_fail(document, node, ...)                                                     \
	xml_document_fail_rule(document, node, NULL, __VA_ARGS__)

#endif
