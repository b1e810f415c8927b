/* Usage: qpugen qpu.yaml qpu_tables.h. Each table becomes a macro that holds its rows. */
#include <string.h>

#include "base/text.h"
#include "gpu/generate/generate.h"

enum {
	CONDITION_BITS = 7,
	OPERATION_BITS = 21
};

static const char *const units[] = { "add_unit", "mul_unit" };

static void write_upper(struct family *family, const char *before, const char *word)
{
	fprintf(family->out, "%s%s", before, macro_name(word).text);
}

/* The places in a pattern that hold one of the letters. */
static unsigned places_of(const char *pattern, const char *letters, unsigned bits)
{
	unsigned places = 0;

	for (; *pattern && bits; pattern++)
		if (*pattern != ' ')
			places |= (unsigned)(strchr(letters, *pattern) != NULL) << --bits;
	return places;
}

static void write_masks(struct family *family, const char *pattern, const char *const *groups,
			unsigned bits)
{
	for (; *groups; groups++)
		fprintf(family->out, " 0x%x,", places_of(pattern, *groups, bits));
}

static void write_conditions(struct family *family)
{
	static const char *const groups[] = { "01", "1", "a", "m", "f", "g", NULL };
	yaml_node_t *list = section(family->doc, "conditions");

	fputs("#define QPU_CONDITION_FORMS", family->out);
	for (size_t i = 0; i < yamldoc_length(family->doc, list); i++) {
		fputs(" \\\n\t{", family->out);
		write_masks(family, word_at(family->doc, list, i), groups, CONDITION_BITS);
		fputs(" },", family->out);
	}
	fputc('\n', family->out);
}

static void write_form(struct family *family, yaml_node_t *form)
{
	static const char *const groups[] = { "01", "1", "p", "axs", "by", NULL };
	const char *pattern = word_at(family->doc, form, 1);

	write_upper(family, " \\\n\t{ QPU_OP_", word_at(family->doc, form, 0));
	fprintf(family->out, ", %d,", !!strchr(pattern, 'A') + !!strchr(pattern, 'B'));
	write_masks(family, pattern, groups, OPERATION_BITS);
	fputs(strchr(pattern, 'x')   ? " QPU_FORM_NO_ABS"
	      : strchr(pattern, 's') ? " QPU_FORM_HALVES"
				     : " 0",
	      family->out);
	for (size_t i = 2; i < yamldoc_length(family->doc, form); i++)
		write_upper(family, " | QPU_FORM_", word_at(family->doc, form, i));
	fputs(" },", family->out);
}

static void write_operations(struct family *family)
{
	text_array names = { 0 };

	for (size_t unit = 0; unit < COUNT_OF(units); unit++) {
		yaml_node_t *forms = section(family->doc, units[unit]);

		write_upper(family, "#define QPU_", units[unit]);
		for (size_t i = 0; i < yamldoc_length(family->doc, forms); i++) {
			yaml_node_t *form = yamldoc_item(family->doc, forms, i);

			write_form(family, form);
			text_add_once(&names, xstrdup(word_at(family->doc, form, 0)));
		}
		fputc('\n', family->out);
	}
	fputs("enum qpu_op {", family->out);
	ARRAY_FOR_EACH(name, names) {
		write_upper(family, "\n\tQPU_OP_", *name);
		fputc(',', family->out);
	}
	fputs("\n\tQPU_OP_COUNT\n};\n#define QPU_OP_NAMES", family->out);
	ARRAY_FOR_EACH(name, names)
		fprintf(family->out, " \\\n\t\"%s\",", *name);
	fputc('\n', family->out);
	texts_free(&names);
}

static void write_signals(struct family *family)
{
	struct yamldoc *doc = family->doc;
	yaml_node_t *codes = section(family->doc, "signals");

	fputs("#define QPU_SIGNAL_CODES", family->out);
	FOR_EACH_PAIR(i, doc, codes) {
		yaml_node_t *signals = yamldoc_value(doc, codes, i);

		fprintf(family->out, " \\\n\t[%s] = 0", key_at(doc, codes, i));
		for (size_t j = 0; j < yamldoc_length(doc, signals); j++)
			write_upper(family, " | QPU_SIGNAL_", word_at(doc, signals, j));
		fputc(',', family->out);
	}
	fputc('\n', family->out);
}

static void write_formats(struct family *family)
{
	struct yamldoc *doc = family->doc;
	yaml_node_t *formats = section(family->doc, "formats");

	fputs("#define QPU_FORMATS(FORMAT)", family->out);
	FOR_EACH_PAIR(i, doc, formats) {
		yaml_node_t *format = yamldoc_value(doc, formats, i);

		fprintf(family->out, " \\\n\tFORMAT(%s", key_at(doc, formats, i));
		for (size_t j = 0; j < yamldoc_length(doc, format); j++)
			write_upper(family, ", ", word_at(doc, format, j));
		fputc(')', family->out);
	}
	fputc('\n', family->out);
}

static void write_file(const struct generator *generator)
{
	struct family family = { .doc = generator->docs,
				 .out = generator->outputs[0],
				 .prefix = { "QPU" } };

	fputs("/* Generated from qpu.yaml. Include qpu.h instead. */\n", family.out);
	write_descriptor_names(&family);
	write_signals(&family);
	write_conditions(&family);
	write_operations(&family);
	write_formats(&family);
	family_free(&family);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return generator_usage("qpu.yaml qpu_tables.h");
	return generator_run(&(struct generator_call){ .inputs = argv + 1,
						       .input_count = 1,
						       .outputs = argv + 2,
						       .output_count = 1 },
			     write_file);
}
