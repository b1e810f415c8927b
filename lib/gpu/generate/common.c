#include "gpu/generate/common.h"

#include <ctype.h>
#include <string.h>

yaml_node_t *section(struct yamldoc *doc, const char *name)
{
	return yamldoc_require(doc, yamldoc_root(doc), name);
}

const char *text_of(struct yamldoc *doc, const char *name)
{
	return yamldoc_string(doc, section(doc, name), "");
}

uint64_t number_of(struct yamldoc *doc, const char *name)
{
	return yamldoc_number(doc, section(doc, name), 0);
}

const char *key_at(struct yamldoc *doc, yaml_node_t *mapping, size_t index)
{
	return yamldoc_string(doc, yamldoc_key(doc, mapping, index), "");
}

const char *word_at(struct yamldoc *doc, yaml_node_t *list, size_t index)
{
	const char *word = yamldoc_string(doc, yamldoc_item(doc, list, index), "");

	return strcmp(word, "~") != 0 ? word : "";
}

uint64_t number_at(struct yamldoc *doc, yaml_node_t *list, size_t index)
{
	if (index >= yamldoc_length(doc, list))
		yamldoc_fail(doc, list, "the list needs at least %zu numbers", index + 1);
	return yamldoc_number(doc, yamldoc_item(doc, list, index), 0);
}

static struct macro_name identifier(const char *name, int (*change_case)(int))
{
	struct macro_name macro = { "" };

	for (size_t i = 0; name[i] && i + 1 < sizeof(macro.text); i++)
		macro.text[i] =
			(char)(isalnum((uint8_t)name[i]) ? change_case((uint8_t)name[i]) : '_');
	return macro;
}

struct macro_name macro_name(const char *name)
{
	return identifier(name, toupper);
}

struct macro_name c_name(const char *name)
{
	return identifier(name, tolower);
}

void write_member(FILE *out, const char *member, uint64_t value)
{
	fprintf(out, "\t.%s = 0x%" PRIx64 ",\n", member, value);
}
