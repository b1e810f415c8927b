#include "base/yamldoc.h"

#include <math.h>
#include <strings.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"

static bool parser_fail(const yaml_parser_t *parser, const char *name, struct diag *diag)
{
	const char *problem = parser->problem ? parser->problem : "out of memory";

	if (parser->error == YAML_READER_ERROR)
		return diag_fail(diag, "%s:byte %zu: not YAML text: %s; save it as UTF-8", name,
				 parser->problem_offset, problem);
	diag_set(diag, "not valid YAML: %s", problem);
	diag_set_file(diag, name, parser->problem_mark.line + 1);
	if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t')
		return diag_add(diag, "; indent with spaces, not tabs");
	/* A bracket or a quote that is left open shows only later. */
	if (parser->context && parser->context_mark.line != parser->problem_mark.line)
		return diag_add(diag, ", %s from line %zu", parser->context,
				parser->context_mark.line + 1);
	return false;
}

/* libyaml compares each with all before it, and does so before it gives any event. */
static bool check_directives(const uint8_t *text, size_t size, const char *name, struct diag *diag)
{
	size_t count = 0;

	/* The directive %TAG, in UTF-8 or UTF-16. */
	for (size_t i = 0; i + 2 < size; i++)
		count += text[i] == '%' && (text[i + 1] ? text[i + 1] : text[i + 2]) == 'T';
	return count <= LIMIT_YAML_DIRECTIVES ||
	       diag_fail_in(diag, name, 1, "more than the limit of %d directives",
			    LIMIT_YAML_DIRECTIVES);
}

static bool has_anchor(const yaml_event_t *event)
{
	return (event->type == YAML_SCALAR_EVENT && event->data.scalar.anchor) ||
	       (event->type == YAML_SEQUENCE_START_EVENT && event->data.sequence_start.anchor) ||
	       (event->type == YAML_MAPPING_START_EVENT && event->data.mapping_start.anchor);
}

/* Runs before the tree is built, since these are the shapes that make building it slow. */
static bool check_shape(yaml_parser_t *parser, const char *name, struct diag *diag)
{
	unsigned depth = 0, nodes = 0, documents = 0, anchors = 0;

	for (yaml_event_t event; yaml_parser_parse(parser, &event);) {
		yaml_event_type_t type = event.type;
		size_t line = event.start_mark.line + 1;

		anchors += has_anchor(&event);
		yaml_event_delete(&event);
		if (type == YAML_STREAM_END_EVENT)
			return true;
		depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
		depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
		documents += type == YAML_DOCUMENT_START_EVENT;
		if (type == YAML_ALIAS_EVENT)
			return diag_fail_in(diag, name, line,
					    "aliases are not accepted; write the value out");
		if (depth > LIMIT_NESTING)
			return diag_fail_in(diag, name, line, "nested deeper than the limit of %d",
					    LIMIT_NESTING);
		if (++nodes > LIMIT_YAML_VALUES)
			return diag_fail_in(diag, name, line, "more than the limit of %d values",
					    LIMIT_YAML_VALUES);
		if (anchors > LIMIT_YAML_ANCHORS)
			return diag_fail_in(diag, name, line, "more than the limit of %d anchors",
					    LIMIT_YAML_ANCHORS);
		if (documents > 1)
			return diag_fail_in(diag, name, line,
					    "a second document starts here; keep only one");
	}
	return parser_fail(parser, name, diag);
}

static int compare_keys(const void *a, const void *b)
{
	const yaml_node_t *first = *(yaml_node_t *const *)a, *second = *(yaml_node_t *const *)b;
	int order = strcasecmp((char *)first->data.scalar.value, (char *)second->data.scalar.value);

	return order ? order : COMPARE(first, second);
}

static void check_keys_differ(struct yamldoc *doc, yaml_node_t *mapping)
{
	size_t count = yamldoc_pair_count(doc, mapping);
	yaml_node_t **keys = xcalloc(count, sizeof(yaml_node_t *));

	for (size_t i = 0; i < count; i++) {
		keys[i] = yamldoc_key(doc, mapping, i);
		yamldoc_string(doc, keys[i], "");
	}
	if (!doc->failed)
		qsort(keys, count, sizeof(yaml_node_t *), compare_keys);
	for (size_t i = 1; i < count && !doc->failed; i++) {
		const char *key = yamldoc_string(doc, keys[i], "");

		if (!strcasecmp(key, yamldoc_string(doc, keys[i - 1], "")))
			yamldoc_fail(doc, keys[i], "'%s' is already given on line %u", key,
				     yamldoc_line(keys[i - 1]));
	}
	free(keys);
}

bool yamldoc_parse(struct yamldoc *doc, const char *name, const uint8_t *text, size_t size,
		   struct diag *diag)
{
	bool ok = check_directives(text, size, name, diag);

	*doc = (struct yamldoc){ .name = name, .diag = diag };
	for (int pass = 0; pass < 2 && ok; pass++) {
		yaml_parser_t parser;

		yaml_parser_initialize(&parser);
		yaml_parser_set_input_string(&parser, text, size);
		ok = pass ? yaml_parser_load(&parser, &doc->document) ||
				     parser_fail(&parser, name, diag)
			  : check_shape(&parser, name, diag);
		yaml_parser_delete(&parser);
	}
	if (!ok)
		return false;
	for (yaml_node_t *node = doc->document.nodes.start; node != doc->document.nodes.top; node++)
		if (node->type == YAML_MAPPING_NODE)
			check_keys_differ(doc, node);
	if (doc->failed)
		yamldoc_free(doc);
	return !doc->failed;
}

bool yamldoc_load(struct yamldoc *doc, const char *path, struct diag *diag)
{
	byte_array text;
	bool ok = file_read(path, LIMIT_YAML_SIZE, &text, diag) &&
		  yamldoc_parse(doc, file_display_name(path), text.items, text.count, diag);

	ARRAY_FREE(text);
	return ok;
}

void yamldoc_free(struct yamldoc *doc)
{
	yaml_document_delete(&doc->document);
}

yaml_node_t *yamldoc_root(struct yamldoc *doc)
{
	return yaml_document_get_root_node(&doc->document);
}

unsigned yamldoc_line(const yaml_node_t *node)
{
	return node ? (unsigned)node->start_mark.line + 1 : 1;
}

void yamldoc_fail(struct yamldoc *doc, const yaml_node_t *node, const char *format, ...)
{
	va_list arguments;

	if (doc->failed)
		return;
	va_start(arguments, format);
	diag_vset(doc->diag, NULL, format, arguments);
	va_end(arguments);
	diag_set_file(doc->diag, doc->name, yamldoc_line(node));
	doc->failed = true;
}

static bool has_type(struct yamldoc *doc, const yaml_node_t *node, yaml_node_type_t type)
{
	static const char *const wanted[] = {
		[YAML_SCALAR_NODE] = "a single value",
		[YAML_SEQUENCE_NODE] = "a list, such as [a, b] or lines that start with '- '",
		[YAML_MAPPING_NODE] = "'key: value' pairs",
	};

	if (!node)
		return false;
	/* A key with nothing after it stands for an empty list or mapping. */
	if (node->type != type && (node->type != YAML_SCALAR_NODE || node->data.scalar.length))
		yamldoc_fail(doc, node, "expected %s", wanted[type]);
	return node->type == type;
}

size_t yamldoc_length(struct yamldoc *doc, yaml_node_t *sequence)
{
	if (!has_type(doc, sequence, YAML_SEQUENCE_NODE))
		return 0;
	return (size_t)(sequence->data.sequence.items.top - sequence->data.sequence.items.start);
}

yaml_node_t *yamldoc_item(struct yamldoc *doc, yaml_node_t *sequence, size_t index)
{
	if (index >= yamldoc_length(doc, sequence))
		return NULL;
	return yaml_document_get_node(&doc->document, sequence->data.sequence.items.start[index]);
}

size_t yamldoc_pair_count(struct yamldoc *doc, yaml_node_t *mapping)
{
	if (!has_type(doc, mapping, YAML_MAPPING_NODE))
		return 0;
	return (size_t)(mapping->data.mapping.pairs.top - mapping->data.mapping.pairs.start);
}

yaml_node_t *yamldoc_key(struct yamldoc *doc, yaml_node_t *mapping, size_t index)
{
	if (index >= yamldoc_pair_count(doc, mapping))
		return NULL;
	return yaml_document_get_node(&doc->document, mapping->data.mapping.pairs.start[index].key);
}

yaml_node_t *yamldoc_value(struct yamldoc *doc, yaml_node_t *mapping, size_t index)
{
	if (index >= yamldoc_pair_count(doc, mapping))
		return NULL;
	return yaml_document_get_node(&doc->document,
				      mapping->data.mapping.pairs.start[index].value);
}

yaml_node_t *yamldoc_get(struct yamldoc *doc, yaml_node_t *mapping, const char *key)
{
	for (size_t i = 0; i < yamldoc_pair_count(doc, mapping); i++)
		if (!strcasecmp(yamldoc_string(doc, yamldoc_key(doc, mapping, i), ""), key))
			return yamldoc_value(doc, mapping, i);
	return NULL;
}

yaml_node_t *yamldoc_require(struct yamldoc *doc, yaml_node_t *mapping, const char *key)
{
	yaml_node_t *value = yamldoc_get(doc, mapping, key);

	if (!value)
		yamldoc_fail(doc, mapping, "'%s' is missing", key);
	return value;
}

void yamldoc_allow_keys(struct yamldoc *doc, yaml_node_t *mapping, const char *const *keys)
{
	for (size_t i = 0; i < yamldoc_pair_count(doc, mapping); i++)
		yamldoc_choice(doc, yamldoc_key(doc, mapping, i), keys, 0);
}

const char *yamldoc_string(struct yamldoc *doc, yaml_node_t *node, const char *fallback)
{
	if (!has_type(doc, node, YAML_SCALAR_NODE))
		return fallback;
	const char *text = (const char *)node->data.scalar.value;

	if (strlen(text) != node->data.scalar.length)
		yamldoc_fail(doc, node, "the text holds a NUL character; remove it");
	return text;
}

uint64_t yamldoc_number(struct yamldoc *doc, yaml_node_t *node, uint64_t fallback)
{
	const char *text = yamldoc_string(doc, node, NULL);
	uint64_t value;

	if (text && number_parse(text, &value))
		return value;
	if (text)
		yamldoc_fail(doc, node, "'%s' is not a whole number, such as 12 or 0x1000", text);
	return fallback;
}

double yamldoc_real(struct yamldoc *doc, yaml_node_t *node, double fallback)
{
	const char *text = yamldoc_string(doc, node, NULL);
	char *end;

	if (!text)
		return fallback;
	double value = strtod(text, &end);

	if (end != text && !*end && isfinite(value))
		return value;
	yamldoc_fail(doc, node, "'%s' is not a number, such as -1.5", text);
	return fallback;
}

bool yamldoc_bool(struct yamldoc *doc, yaml_node_t *node, bool fallback)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on", NULL };

	return yamldoc_choice(doc, node, words, fallback) % 2;
}

unsigned yamldoc_choice(struct yamldoc *doc, yaml_node_t *node, const char *const *choices,
			unsigned fallback)
{
	const char *text = yamldoc_string(doc, node, NULL);

	if (!text)
		return fallback;
	for (unsigned i = 0; choices[i]; i++)
		if (!strcasecmp(text, choices[i]))
			return i;
	char *list = xstrdup("");

	for (unsigned i = 0; choices[i]; i++)
		text_append(&list, "%s%s", i ? ", " : "", choices[i]);
	yamldoc_fail(doc, node, "'%s' is not known here; use one of: %s", text, list);
	free(list);
	return fallback;
}
