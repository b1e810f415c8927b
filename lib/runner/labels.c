#include "runner/labels.h"

#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "recording/element.h"

static bool is_blank(const char *line)
{
	return !line[strspn(line, " \t\v\f")];
}

bool labels_read(const char *path, struct labels *labels, struct diag *diag)
{
	*labels = (struct labels){ 0 };
	if (!file_read(path, LIMIT_LABELS_SIZE, &labels->text, diag))
		return false;
	char *rest = (char *)labels->text.items;

	if (strlen(rest) != labels->text.count)
		return diag_fail(diag,
				 "not UTF-8 text; save it as UTF-8, with one label on each line") ||
		       diag_at(diag, "byte %zu", strlen(rest)) ||
		       diag_in_file(diag, file_display_name(path));
	rest += text_mark_size(rest, labels->text.count);
	while (rest) {
		size_t length = strcspn(rest, "\r\n");

		/* CRLF ends one line. */
		if (rest[length] == '\r' && rest[length + 1] == '\n')
			rest[length++] = '\0';
		char *line = rest;

		rest = rest[length] ? rest + length + 1 : NULL;
		line[length] = '\0';
		ARRAY_PUSH(labels->lines, is_blank(line) ? line : text_trim(line));
	}
	while (labels->lines.count && !*labels->lines.items[labels->lines.count - 1])
		labels->lines.count--;
	return labels->lines.count ||
	       diag_fail_in(diag, file_display_name(path), 0, "it has no labels; give one a line");
}

static bool choose_lines(struct labels *labels, uint64_t count, bool keeps_empty)
{
	labels->names.count = 0;
	ARRAY_FOR_EACH(line, labels->lines)
		if (keeps_empty || **line)
			ARRAY_PUSH(labels->names, *line);
	while (labels->names.count > count &&
	       is_blank(labels->names.items[labels->names.count - 1]))
		labels->names.count--;
	return labels->names.count == count;
}

bool labels_fit(struct labels *labels, uint64_t count)
{
	/* An empty line is a class with no name, such as CTC's blank, or else only a gap. */
	return choose_lines(labels, count, true) || choose_lines(labels, count, false);
}

void labels_free(struct labels *labels)
{
	ARRAY_FREE(labels->text);
	ARRAY_FREE(labels->lines);
	ARRAY_FREE(labels->names);
}

struct scored {
	size_t index;
	double score;
};

/* The best first, then by index; a score that is not a number is the worst. */
static int compare_classes(const void *a, const void *b)
{
	const struct scored *one = a, *other = b;
	int order = isnan(one->score) || isnan(other->score)
			    ? COMPARE(!isnan(other->score), !isnan(one->score))
			    : COMPARE(other->score, one->score);

	return order ? order : COMPARE(one->index, other->index);
}

static void write_class(const struct scored *scored, const char *name, FILE *stream,
			struct json *json)
{
	if (json) {
		json_begin_object(json, NULL);
		json_number(json, "index", scored->index);
		json_real(json, "score", scored->score);
		json_string(json, "label", name);
		json_end_object(json);
		return;
	}
	char *printable = text_printable(name);

	fprintf(stream, "%12.6f %5zu  %s\n", scored->score, scored->index, printable);
	free(printable);
}

void labels_write(const struct labels *labels, const struct port *port, const uint8_t *scores,
		  size_t top, FILE *stream, struct json *json)
{
	ARRAY(struct scored) classes = { 0 };

	for (size_t i = 0; i < labels->names.count; i++)
		ARRAY_PUSH(classes,
			   (struct scored){ i, element_get(scores + i * type_size(port->type),
							   port->type) });
	ARRAY_SORT(classes, compare_classes);
	if (json)
		json_begin_array(json, "classes");
	for (size_t i = 0; i < MIN(top, classes.count); i++)
		write_class(&classes.items[i], labels->names.items[classes.items[i].index], stream,
			    json);
	if (json)
		json_end_array(json);
	ARRAY_FREE(classes);
}
