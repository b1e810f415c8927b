/* What can be said of XML before it is parsed. */
#ifndef RECORDING_XML_LIMITS_H
#define RECORDING_XML_LIMITS_H

#include "base/alloc.h"
#include "base/diag.h"

/* Refuses what is not XML, or is past a limit. Gives where it starts, and the lines before that. */
bool xml_check_limits(const char *name, const byte_array *bytes, size_t *start, long *lines,
		      struct diag *diag);

#endif
