/*
 * The values of an element's attributes and text, by type. One that is missing or bad fails the
 * document, and gives a harmless value in its place.
 */
#ifndef RECORDING_XML_VALUES_H
#define RECORDING_XML_VALUES_H

#include "base/namemap.h"
#include "recording/operands.h"
#include "recording/xml/document.h"

struct xml_reader {
	struct xml_document document;
	struct recording *recording;   /* as far as it is read: its GPU gives names */
	struct namemap ports, entries; /* numbered from 1 */
};

/* The caller frees these two. The first is NULL if it is missing. */
char *xml_get_text(struct xml_reader *reader, xmlNode *node, const char *name, bool optional);
char *xml_get_name(struct xml_reader *reader, xmlNode *node);

uint64_t xml_get_operand(struct xml_reader *reader, xmlNode *node, const struct operand *operand);
uint64_t xml_get_number(struct xml_reader *reader, xmlNode *node, const char *name);
uint64_t xml_get_optional(struct xml_reader *reader, xmlNode *node, const char *name,
			  uint64_t fallback);
/* The index in a NULL-terminated list. */
unsigned xml_get_choice(struct xml_reader *reader, xmlNode *node, const char *name,
			const char *const *choices, unsigned fallback);
/* One number does for all. With none, the values stay as they are. */
void xml_get_reals(struct xml_reader *reader, xmlNode *node, const char *name, double *values,
		   size_t count);
void xml_get_shape(struct xml_reader *reader, xmlNode *node, struct port *port);
/* Appends the bytes that the element's text spells. */
void xml_get_hex(struct xml_reader *reader, xmlNode *node, byte_array *bytes);

#endif
