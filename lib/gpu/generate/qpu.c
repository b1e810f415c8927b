/* Writes qpu_tables.h, in which each table of the instruction set is a macro that holds its rows.
 */
#include <string.h>

#include "base/text.h"
#include "gpu/generate/description.h"

enum {
	CONDITION_BITS = 7,
	OPERATION_BITS = 21
};

static const char *const units[] = { "add_unit", "mul_unit" };

static void write_upper(struct description *description, const char *before, const char *word)
{
	fprintf(description->out, "%s%s", before, macro_name(word).text);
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

static void write_masks(struct description *description, const char *pattern,
			const char *const *groups, unsigned bits)
{
	for (; *groups; groups++)
		fprintf(description->out, " 0x%x,", places_of(pattern, *groups, bits));
}

static void write_conditions(struct description *description)
{
	static const char *const groups[] = { "01", "1", "a", "m", "f", "g", NULL };
	yaml_node_t *list = section(description->doc, "conditions");

	fputs("#define QPU_CONDITION_FORMS", description->out);
	for (size_t i = 0; i < yamldoc_length(description->doc, list); i++) {
		fputs(" \\\n\t{", description->out);
		write_masks(description, word_at(description->doc, list, i), groups,
			    CONDITION_BITS);
		fputs(" },", description->out);
	}
	fputc('\n', description->out);
}

static void write_form(struct description *description, yaml_node_t *form)
{
	static const char *const groups[] = { "01", "1", "p", "axs", "by", NULL };
	const char *pattern = word_at(description->doc, form, 1);

	write_upper(description, " \\\n\t{ QPU_OP_", word_at(description->doc, form, 0));
	fprintf(description->out, ", %d,", !!strchr(pattern, 'A') + !!strchr(pattern, 'B'));
	write_masks(description, pattern, groups, OPERATION_BITS);
	fputs(strchr(pattern, 'x')   ? " QPU_FORM_NO_ABS"
	      : strchr(pattern, 's') ? " QPU_FORM_HALVES"
				     : " 0",
	      description->out);
	for (size_t i = 2; i < yamldoc_length(description->doc, form); i++)
		write_upper(description, " | QPU_FORM_", word_at(description->doc, form, i));
	fputs(" },", description->out);
}

static void write_operations(struct description *description)
{
	text_array names = { 0 };

	for (size_t unit = 0; unit < COUNT_OF(units); unit++) {
		yaml_node_t *forms = section(description->doc, units[unit]);

		write_upper(description, "#define QPU_", units[unit]);
		for (size_t i = 0; i < yamldoc_length(description->doc, forms); i++) {
			yaml_node_t *form = yamldoc_item(description->doc, forms, i);

			write_form(description, form);
			text_add_once(&names, xstrdup(word_at(description->doc, form, 0)));
		}
		fputc('\n', description->out);
	}
	fputs("enum qpu_op {", description->out);
	ARRAY_FOR_EACH(name, names) {
		write_upper(description, "\n\tQPU_OP_", *name);
		fputc(',', description->out);
	}
	fputs("\n\tQPU_OP_COUNT\n};\n#define QPU_OP_NAMES", description->out);
	ARRAY_FOR_EACH(name, names)
		fprintf(description->out, " \\\n\t\"%s\",", *name);
	fputc('\n', description->out);
	texts_free(&names);
}

static void write_signals(struct description *description)
{
	struct yamldoc *doc = description->doc;
	yaml_node_t *codes = section(description->doc, "signals");

	fputs("#define QPU_SIGNAL_CODES", description->out);
	FOR_EACH_PAIR(i, doc, codes) {
		yaml_node_t *signals = yamldoc_value(doc, codes, i);

		fprintf(description->out, " \\\n\t[%s] = 0", key_at(doc, codes, i));
		for (size_t j = 0; j < yamldoc_length(doc, signals); j++)
			write_upper(description, " | QPU_SIGNAL_", word_at(doc, signals, j));
		fputc(',', description->out);
	}
	fputc('\n', description->out);
}

static void write_formats(struct description *description)
{
	struct yamldoc *doc = description->doc;
	yaml_node_t *formats = section(description->doc, "formats");

	fputs("#define QPU_FORMATS(FORMAT)", description->out);
	FOR_EACH_PAIR(i, doc, formats) {
		yaml_node_t *format = yamldoc_value(doc, formats, i);

		fprintf(description->out, " \\\n\tFORMAT(%s", key_at(doc, formats, i));
		for (size_t j = 0; j < yamldoc_length(doc, format); j++)
			write_upper(description, ", ", word_at(doc, format, j));
		fputc(')', description->out);
	}
	fputc('\n', description->out);
}

void write_qpu_tables(struct generator *generator)
{
	struct description description = { .doc = generator_find(generator, "shader/qpu/isa.yaml"),
					   .out = generator_output(generator,
								   "gpu/shader/qpu/qpu_tables.h"),
					   .prefix = { "QPU" } };

	write_descriptor_names(&description);
	write_signals(&description);
	write_conditions(&description);
	write_operations(&description);
	write_formats(&description);
	description_free(&description);
}
