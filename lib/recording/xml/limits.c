#include "recording/xml/limits.h"

#include <ctype.h>
#include <libxml/encoding.h>

#include "base/bytes.h"
#include "base/limits.h"
#include "base/progress.h"
#include "base/text.h"
#include "recording/file.h"
#include "recording/rules.h"

enum {
	LONGEST_TAG = sizeof("buffer")
};

struct tally {
	const char *tag, *plural;
	const struct diag_rule *rule;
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
 * A recording may take many times the memory of its text, and libxml2 compares each attribute with
 * all before it. So these are counted first, by their punctuation, which errs on the high side.
 */
static bool check_counts(const char *name, const byte_array *bytes, struct diag *diag)
{
	const struct diag_rule *malformed = status_rule(GR_E_MALFORMED);
	struct tally tallies[] = {
		{ NULL, "attributes in one element", &rule_too_large, LIMIT_XML_ATTRIBUTES, 0 },
		{ NULL, "elements", &rule_too_large, LIMIT_XML_ELEMENTS, 0 },
		{ "port", "ports", malformed, GR_MAX_PORTS, 0 },
		{ "entry", "entries", malformed, GR_MAX_ENTRIES, 0 },
		{ "map", "mappings", malformed, GR_MAX_MAPPINGS, 0 },
		{ "buffer", "buffers", &rule_too_large, LIMIT_BUFFERS, 0 },
		{ "bytes", "extents", &rule_too_large, LIMIT_EXTENTS, 0 },
		{ "vector", "test vectors", &rule_too_large, LIMIT_VECTORS, 0 },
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
	return !over ||
	       diag_fail_rule(diag, over->rule, "more than the limit of %zu %s", over->limit,
			      over->plural) ||
	       diag_on_line(diag, name, line);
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

bool xml_check_limits(const char *name, const byte_array *bytes, size_t *start, long *lines,
		      struct diag *diag)
{
	*start = skip_leading_space(bytes, lines);
	if (*start == bytes->count || !xml_may_start(bytes))
		return diag_fail_rule(diag, status_rule(GR_E_NOT_CONTAINER),
				      "neither ELF nor XML, so not a GPUReplay file") ||
		       diag_at(diag, "byte %zu", *start) || diag_in_file(diag, name);
	if (bytes->count - *start > LIMIT_XML_SIZE)
		return diag_fail_in(diag, name, 0, "larger than the limit of 2 GiB for XML");
	return check_counts(name, bytes, diag);
}
