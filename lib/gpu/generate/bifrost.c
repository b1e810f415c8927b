/* Writes isa_tables.h and isa_tables.c. The forms of instructions are in bifrost_forms.c. */
#include "gpu/generate/bifrost.h"

#include <string.h>

#include "base/number.h"

int isagen_find(struct isagen *gen, yaml_node_t *sequence, const char *word)
{
	for (size_t i = 0; i < yamldoc_length(gen->doc, sequence); i++)
		if (!strcmp(word_at(gen->doc, sequence, i), word))
			return (int)i;
	return -1;
}

unsigned isagen_number(struct isagen *gen, yaml_node_t *place, const char *text, unsigned limit)
{
	uint64_t value;

	if (text && number_parse(text, &value) && value <= limit)
		return (unsigned)value;
	yamldoc_fail(gen->doc, place, "'%s' is not a number up to %u", text ? text : "", limit);
	return 0;
}

typedef void entry_writer(struct isagen *gen, const char *name, yaml_node_t *value);

static void write_each(struct isagen *gen, const char *key, entry_writer *write)
{
	yaml_node_t *mapping = section(gen->doc, key);

	FOR_EACH_PAIR(i, gen->doc, mapping)
		write(gen, key_at(gen->doc, mapping, i), yamldoc_value(gen->doc, mapping, i));
}

static void write_layout(struct isagen *gen, const char *name, yaml_node_t *fields)
{
	FOR_EACH_PAIR(i, gen->doc, fields) {
		const char *field = key_at(gen->doc, fields, i);
		yaml_node_t *bits = yamldoc_value(gen->doc, fields, i);

		fprintf(gen->header, "#define MALI_BITS_%s_%s ((struct mali_bits){ %s, %s })\n",
			macro_name(name).text, macro_name(field).text, word_at(gen->doc, bits, 0),
			word_at(gen->doc, bits, 1));
	}
}

/* An enum and a NULL-terminated list of its names, in which a reserved value is "-". */
static void write_names(struct isagen *gen, const char *name, yaml_node_t *values, bool with_none)
{
	struct macro_name upper = macro_name(name);

	fprintf(gen->header, "extern const char *const mali_%s_names[];\nenum mali_%s {\n", name,
		name);
	fprintf(gen->source, "const char *const mali_%s_names[] = {", name);
	if (with_none) {
		fprintf(gen->header, "\tMALI_%s_NONE,\n", upper.text);
		fputs(" \"none\",", gen->source);
	}
	for (size_t i = 0; i < yamldoc_length(gen->doc, values); i++) {
		const char *value = word_at(gen->doc, values, i);

		if (strcmp(value, "-") != 0)
			fprintf(gen->header, "\tMALI_%s_%s = %zu,\n", upper.text,
				macro_name(value).text, i + with_none);
		fprintf(gen->source, " \"%s\",", value);
	}
	fprintf(gen->header, "\tMALI_%s_COUNT\n};\n", upper.text);
	fputs(" NULL };\n", gen->source);
}

static void write_enum(struct isagen *gen, const char *name, yaml_node_t *values)
{
	write_names(gen, name, values, false);
}

static void write_table(struct isagen *gen, const char *name, yaml_node_t *values)
{
	size_t count = yamldoc_length(gen->doc, values);

	fprintf(gen->header, "extern const uint8_t mali_%s[%zu];\n", name, count);
	fprintf(gen->source, "const uint8_t mali_%s[] = {", name);
	for (size_t i = 0; i < count; i++)
		fprintf(gen->source, " %s,", word_at(gen->doc, values, i));
	fputs(" };\n", gen->source);
}

static void write_piece(struct isagen *gen, yaml_node_t *place, char *piece)
{
	static const char parts[] = "hcmk";
	static const char *const names[] = { "HEADER", "CONSTANT", "MODE", "PAIR" };
	const char *part = strsep(&piece, "[");
	const char *first = strsep(&piece, "+");
	const char *width = strsep(&piece, "]");
	const char *named = part[0] ? strchr(parts, part[0]) : NULL;

	if (!piece || *piece != '@' || (!named && part[0] != 't')) {
		yamldoc_fail(gen->doc, place, "a piece reads part[first+width]@bit");
		return;
	}
	if (named)
		fprintf(gen->source, " { MALI_PIECE_%s", names[named - parts]);
	else
		fprintf(gen->source, " { %s", part + 1);
	fprintf(gen->source, ", %s, %s, %s },", first, width, piece + 1);
}

static void write_word_format(struct isagen *gen, yaml_node_t *format)
{
	struct yamldoc *doc = gen->doc;
	const char *tag = yamldoc_string(doc, yamldoc_require(doc, format, "tag"), "");
	char *pieces = xstrdup(yamldoc_string(doc, yamldoc_require(doc, format, "pieces"), ""));
	unsigned mask = 0, value = 0;

	for (const char *bit = tag; *bit; bit++) {
		mask = mask << 1 | (*bit == '0' || *bit == '1');
		value = value << 1 | (*bit == '1');
	}
	fprintf(gen->source, "\t{ 0x%02x, 0x%02x, %d, %s, {", mask, value, strchr(tag, 'z') != NULL,
		yamldoc_string(doc, yamldoc_get(doc, format, "tuples"), "0"));
	for (char *rest = pieces; rest;)
		write_piece(gen, format, strsep(&rest, " "));
	fputs(" } },\n", gen->source);
	free(pieces);
}

static void write_port_control(struct isagen *gen, yaml_node_t *list, size_t index)
{
	char *text = xstrdup(word_at(gen->doc, list, index));

	fputs("\t{", gen->source);
	for (char *rest = text; rest;) {
		char *half = strsep(&rest, " ");
		const char *use = strsep(&half, ".");

		fprintf(gen->source, " { MALI_PORT_%s, MALI_PART_%s },",
			macro_name(strcmp(use, "-") != 0 ? use : "reserved").text,
			macro_name(half ? half : "none").text);
	}
	fputs(" },\n", gen->source);
	free(text);
}

static void write_clause_tables(struct isagen *gen)
{
	yaml_node_t *words = section(gen->doc, "words");
	yaml_node_t *controls = section(gen->doc, "port_controls");

	fprintf(gen->header, "#define MALI_WORD_FORMAT_COUNT %zu\n",
		yamldoc_length(gen->doc, words));
	fputs("const struct mali_word_format mali_word_formats[] = {\n", gen->source);
	for (size_t i = 0; i < yamldoc_length(gen->doc, words); i++)
		write_word_format(gen, yamldoc_item(gen->doc, words, i));
	fputs("};\nconst struct mali_port mali_port_controls[][2] = {\n", gen->source);
	for (size_t i = 0; i < yamldoc_length(gen->doc, controls); i++)
		write_port_control(gen, controls, i);
	fputs("};\n", gen->source);
}

static void add_modifier(struct isagen *gen, const char *name, yaml_node_t *values)
{
	if (values)
		write_names(gen, name, values, true);
	ARRAY_PUSH(gen->modifiers, (struct isagen_modifier){ .name = name, .values = values });
}

static void add_source_modifier(struct isagen *gen, const char *name, yaml_node_t *values)
{
	add_modifier(gen, name, values);
	gen->modifiers.items[gen->modifiers.count - 1].per_source = true;
}

static void write_slot(struct isagen *gen, const struct isagen_modifier *modifier, int source,
		       bool hidden)
{
	fprintf(gen->source, "\t{ \"%s\", ", modifier->name);
	if (modifier->values)
		fprintf(gen->source, "mali_%s_names", modifier->name);
	else
		fputs("NULL", gen->source);
	fprintf(gen->source, ", %d, %d },\n", source, hidden);
}

static void write_modifiers(struct isagen *gen)
{
	yaml_node_t *hidden = section(gen->doc, "hidden_modifiers");
	yaml_node_t *immediates = section(gen->doc, "immediates");
	unsigned slot = 0;

	write_each(gen, "modifiers", add_modifier);
	write_each(gen, "source_modifiers", add_source_modifier);
	write_each(gen, "hidden_modifiers", add_modifier);
	for (size_t i = 0; i < yamldoc_length(gen->doc, immediates); i++)
		add_modifier(gen, word_at(gen->doc, immediates, i), NULL);

	fputs("union mali_modifiers {\n\tstruct {\n", gen->header);
	fputs("const struct mali_modifier_slot mali_modifier_slots[] = {\n", gen->source);
	ARRAY_FOR_EACH(modifier, gen->modifiers) {
		modifier->slot = slot;
		fprintf(gen->header, "\t\tuint8_t %s%s;\n", modifier->name,
			modifier->per_source ? "[MALI_MAX_SOURCES]" : "");
		for (int i = 0; i < (modifier->per_source ? ISAGEN_SOURCES : 1); i++, slot++)
			write_slot(gen, modifier, modifier->per_source ? i : -1,
				   yamldoc_get(gen->doc, hidden, modifier->name) != NULL);
	}
	fprintf(gen->header, "\t};\n\tuint8_t slots[%u];\n};\n#define MALI_MODIFIER_SLOTS %u\n",
		slot, slot);
	fputs("};\n", gen->source);
}

void write_bifrost_tables(struct generator *generator)
{
	struct isagen gen = {
		.doc = generator_find(generator, "shader/bifrost/isa.yaml"),
		.header = generator_output(generator, "gpu/shader/bifrost/isa_tables.h"),
		.source = generator_output(generator, "gpu/shader/bifrost/isa_tables.c")
	};

	fprintf(gen.header, "#define MALI_MAX_SOURCES %d\n", ISAGEN_SOURCES);
	fputs("#include \"gpu/shader/bifrost/isa.h\"\n", gen.source);
	write_enum(&gen, "feature", section(gen.doc, "features"));
	write_each(&gen, "layouts", write_layout);
	write_each(&gen, "enums", write_enum);
	write_each(&gen, "tables", write_table);
	write_clause_tables(&gen);
	write_modifiers(&gen);
	isagen_forms(&gen);
	ARRAY_FREE(gen.modifiers);
}
