#include <string.h>

#include "cli/file.h"
#include "gpu/generate/generate.h"

enum {
	REGISTERS,
	DESCRIPTORS /* if the family has any; the GPUs follow */
};

static void generate(struct family *family, const char *what, struct yamldoc *docs, size_t count)
{
	FILE *out = family->out;
	char *unused_text;
	size_t unused_size, first_sku = family->descriptors ? DESCRIPTORS + 1 : DESCRIPTORS;

	fputs("/* Generated from the family's YAML files. Edit those instead. */\n", out);
	if (strcmp(what, "tables") != 0)
		fprintf(out, "#ifndef %1$s_%2$s_H\n#define %1$s_%2$s_H\n", family->prefix, what);
	if (!strcmp(what, "descriptors")) {
		family->doc = &docs[DESCRIPTORS];
		write_descriptor_names(family);
		fputs("#endif\n", out);
	} else if (!strcmp(what, "registers")) {
		write_register_names(family);
		write_runtime_tables(family, docs + first_sku, count - first_sku);
		fputs("#endif\n", out);
	} else {
		/* The tables need the symbols, but not their macros. */
		family->out = open_memstream(&unused_text, &unused_size);
		write_register_names(family);
		fclose(family->out);
		free(unused_text);
		family->out = out;
		write_host_tables(family, docs + first_sku, count - first_sku);
	}
}

static bool run(const char *what, const char *path, char **files, size_t count, struct diag *diag)
{
	/* Static, so that what they hold is still reachable when the program ends. */
	static struct yamldoc *docs;
	static struct family family;
	static struct output output;
	bool ok = true;

	docs = xcalloc(count, sizeof(*docs));
	for (size_t i = 0; i < count; i++)
		if (!yamldoc_load(&docs[i], files[i], diag))
			return false;
	if (!output_open(&output, path, diag))
		return false;
	family.doc = &docs[REGISTERS];
	if (yamldoc_get(&docs[DESCRIPTORS], yamldoc_root(&docs[DESCRIPTORS]), "descriptors"))
		family.descriptors = &docs[DESCRIPTORS];
	family.out = output.stream;
	family.name = yamldoc_string(
		family.doc, yamldoc_require(family.doc, yamldoc_root(family.doc), "family"), "");
	family.prefix = upper_case(family.name);
	generate(&family, what, docs, count);
	for (size_t i = 0; i < count; i++)
		ok = ok && !docs[i].failed;
	return ok && output_commit(&output, diag);
}

int main(int argc, char **argv)
{
	struct diag diag;

	if (argc < 5) {
		diag_print("usage: registers|descriptors|tables OUTPUT REGISTERS [DESCRIPTORS] "
			   "SKU...");
		return 2;
	}
	if (run(argv[1], argv[2], argv + 3, (size_t)argc - 3, &diag))
		return 0;
	diag_print("%s", diag.text);
	return 1;
}
