/* Writes one of a family's three generated files. */
#include <string.h>

#include "base/text.h"
#include "gpu/generate/generate.h"

enum {
	REGISTERS,
	DESCRIPTORS /* if the family has any; the GPUs follow */
};

/* The tables need the symbols, but not their macros. */
static void learn_register_names(struct family *family)
{
	FILE *out = family->out;
	struct text_stream unused;

	family->out = text_stream_open(&unused);
	write_register_names(family);
	free(text_stream_close(&unused));
	family->out = out;
}

static void write_file(const struct generator *generator)
{
	struct yamldoc *docs = generator->docs;
	bool has_descriptors =
		yamldoc_get(&docs[DESCRIPTORS], yamldoc_root(&docs[DESCRIPTORS]), "descriptors");
	struct yamldoc *skus = &docs[DESCRIPTORS + has_descriptors];
	size_t sku_count = generator->doc_count - (size_t)(skus - docs);
	struct family family = { .doc = &docs[REGISTERS],
				 .descriptors = has_descriptors ? &docs[DESCRIPTORS] : NULL,
				 .out = generator->outputs[0] };
	bool is_header = strcmp(generator->mode, "tables") != 0;

	family.name = yamldoc_string(family.doc, section(family.doc, "family"), "");
	family.prefix = macro_name(family.name);
	fputs("/* Generated from the family's YAML files. Edit those instead. */\n", family.out);
	if (is_header)
		fprintf(family.out, "#ifndef %1$s_%2$s_H\n#define %1$s_%2$s_H\n",
			family.prefix.text, generator->mode);
	if (!is_header) {
		learn_register_names(&family);
		write_host_tables(&family, skus, sku_count);
	} else if (!strcmp(generator->mode, "descriptors")) {
		family.doc = &docs[DESCRIPTORS];
		write_descriptor_names(&family);
	} else {
		write_register_names(&family);
		write_runtime_tables(&family, skus, sku_count);
	}
	if (is_header)
		fputs("#endif\n", family.out);
	family_free(&family);
}

int main(int argc, char **argv)
{
	if (argc < 5)
		return generator_usage(
			"registers|descriptors|tables OUTPUT REGISTERS [DESCRIPTORS] SKU...");
	return generator_run(&(struct generator_call){ .mode = argv[1],
						       .outputs = argv + 2,
						       .output_count = 1,
						       .inputs = argv + 3,
						       .input_count = (size_t)argc - 3 },
			     write_file);
}
