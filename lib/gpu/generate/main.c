/* Writes one of a family's three generated files. */
#include <string.h>

#include "base/text.h"
#include "gpu/generate/generate.h"

enum {
	REGISTERS,
	DESCRIPTORS /* if the family has any; the GPUs follow */
};

/* The tables need the symbols, but not their macros. */
static void learn_register_names(struct description *description)
{
	FILE *out = description->out;
	struct text_stream unused;

	description->out = text_stream_open(&unused);
	write_register_names(description);
	free(text_stream_close(&unused));
	description->out = out;
}

static void write_file(const struct generator *generator)
{
	struct yamldoc *docs = generator->docs;
	bool has_descriptors =
		yamldoc_get(&docs[DESCRIPTORS], yamldoc_root(&docs[DESCRIPTORS]), "descriptors");
	struct yamldoc *skus = &docs[DESCRIPTORS + has_descriptors];
	size_t sku_count = generator->doc_count - (size_t)(skus - docs);
	struct description description = { .doc = &docs[REGISTERS],
					   .descriptors =
						   has_descriptors ? &docs[DESCRIPTORS] : NULL,
					   .out = generator->outputs[0] };
	bool is_header = strcmp(generator->mode, "tables") != 0;

	description.name = yamldoc_string(description.doc, section(description.doc, "family"), "");
	description.prefix = macro_name(description.name);
	fputs("/* Generated from the family's YAML files. Edit those instead. */\n",
	      description.out);
	if (is_header)
		fprintf(description.out, "#ifndef %1$s_%2$s_H\n#define %1$s_%2$s_H\n",
			description.prefix.text, generator->mode);
	if (!is_header) {
		learn_register_names(&description);
		write_host_tables(&description, skus, sku_count);
	} else if (!strcmp(generator->mode, "descriptors")) {
		description.doc = &docs[DESCRIPTORS];
		write_descriptor_names(&description);
	} else {
		write_register_names(&description);
		write_runtime_tables(&description, skus, sku_count);
	}
	if (is_header)
		fputs("#endif\n", description.out);
	description_free(&description);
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
