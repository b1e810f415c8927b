/* An XML document, parsed safely, with failures that name its lines. */
#ifndef RECORDING_XML_DOCUMENT_H
#define RECORDING_XML_DOCUMENT_H

#include <libxml/tree.h>

#include "cli/alloc.h"
#include "cli/diag.h"

/* The first failure is kept, so a reader can go on and test `failed` when it suits. */
struct xml_document {
	xmlDocPtr tree;
	const char *name;
	long skipped_lines;
	size_t element_count;
	struct diag *diag;
	bool failed;
};

/* Refuses a DOCTYPE, so no entity is ever loaded or expanded. Free it only after success. */
bool xml_document_parse(struct xml_document *document, const char *name, const byte_array *bytes,
			struct diag *diag);
void xml_document_free(struct xml_document *document);
/* Against recording.xsd. */
void xml_document_validate(struct xml_document *document);

unsigned xml_document_line(const struct xml_document *document, const xmlNode *node);
void xml_document_fail(struct xml_document *document, const xmlNode *node, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
