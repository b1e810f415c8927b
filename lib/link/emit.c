/* A container as a linkable object and a C header. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/namemap.h"
#include "base/output.h"
#include "link/link.h"
#include "recording/elf/builder.h"
#include "recording/operands.h"
#include "recording/tensor.h"

static char *identifier(const char *text, size_t length, bool upper)
{
	char *name = xasprintf("%.*s", (int)length, text);

	for (char *letter = name; *letter; letter++)
		*letter = (char)(!isalnum((uint8_t)*letter) ? '_'
				 : upper                    ? toupper(*letter)
							    : *letter);
	return name;
}

static char *choose_symbol(const struct link_options *options)
{
	const char *file = basename(options->output);
	char *name = options->symbol ? identifier(options->symbol, strlen(options->symbol), false)
				     : identifier(file, stem_length(file), false);
	char *symbol = xasprintf("%s%s", isalpha((uint8_t)*name) ? "" : "gr_", name);

	free(name);
	return symbol;
}

static void write_string(FILE *stream, const char *text)
{
	fputc('"', stream);
	for (; *text; text++)
		fprintf(stream,
			isprint((uint8_t)*text) && !strchr("\"\\?", *text) ? "%c" : "\\%03o",
			(uint8_t)*text);
	fputs("\"\n", stream);
}

/* Defines the index and the name, and returns a new string that the macros start with. */
static char *define_item(FILE *stream, struct namemap *uses, const char *prefix, const char *kind,
			 const char *name, size_t index)
{
	char *upper = identifier(name, strlen(name), true),
	     *macro = xasprintf("%s_%s_%s", prefix, kind, upper);
	size_t *suffix = namemap_get(uses, macro);

	/* Names that differ only in punctuation or letter case. */
	while (namemap_find(uses, macro)) {
		free(macro);
		macro = xasprintf("%s_%s_%s_%zu", prefix, kind, upper, ++*suffix);
	}
	free(upper);
	*namemap_get(uses, macro) = 1;
	fprintf(stream, "#define %1$s_INDEX %2$zu\n#define %1$s_NAME ", macro, index);
	write_string(stream, name);
	return macro;
}

static void write_header(FILE *stream, const char *symbol, const struct recording *recording,
			 size_t size)
{
	char *prefix = identifier(symbol, strlen(symbol), true);
	struct namemap uses = { 0 };

	fprintf(stream,
		HEADER_SIGNATURE "%3$s. Written by grlink. */\n#ifndef "
				 "%1$s_CONTAINER_H\n#define %1$s_CONTAINER_H\n\n"
				 "#define %1$s_CONTAINER_SIZE %4$zu\n#ifdef __cplusplus\nextern "
				 "\"C\"\n#else\nextern\n#endif\n"
				 "const unsigned char %2$s_container[%1$s_CONTAINER_SIZE];\n\n",
		prefix, symbol, recording->sku->name, size);
	for (size_t i = 0; i < recording->entries.count; i++)
		free(define_item(stream, &uses, prefix, "ENTRY", recording->entries.items[i].name,
				 i));
	for (size_t i = 0; i < recording->ports.count; i++) {
		const struct port *port = &recording->ports.items[i];

		fprintf(stream, "\n/* %s: %s */\n", role_names[port->role],
			tensor_describe(port).text);
		char *macro = define_item(stream, &uses, prefix, "PORT", port->name, i);

		fprintf(stream, "#define %s_SIZE %" PRIu64 "\n", macro, port_size(port));
		free(macro);
	}
	fputs("\n#endif\n", stream);
	namemap_free(&uses);
	free(prefix);
}

static bool build_object(unsigned machine, const char *symbol, const byte_array *container,
			 byte_array *object, struct diag *diag)
{
	char *name = xasprintf("%s_container", symbol);
	struct elf_builder builder;
	bool ok = elf_builder_start(&builder, machine, diag);

	if (ok) {
		size_t section = elf_builder_add_section(&builder, ".rodata", SHF_ALLOC, container);

		/* Without this, a linker assumes that the object needs an executable stack. */
		elf_builder_add_section(&builder, ".note.GNU-stack", 0, &(byte_array){ 0 });
		elf_builder_add_symbol(&builder, name, STT_OBJECT, section, 0, container->count);
		ok = elf_builder_finish(&builder, object, diag);
	}
	free(name);
	return ok;
}

bool emit_object(const struct link_options *options, const struct recording *recording,
		 const byte_array *container, struct diag *diag)
{
	char *symbol = choose_symbol(options);
	struct output header = { 0 }, output = { 0 };
	byte_array object = { 0 };
	bool ok = (build_object(options->machine, symbol, container, &object, diag) ||
		   diag_in_file(diag, options->output)) &&
		  output_open(&header, options->header, diag) &&
		  output_open(&output, options->output, diag);

	if (ok) {
		write_header(header.stream, symbol, recording, container->count);
		fwrite(object.items, 1, object.count, output.stream);
	}
	ok = ok && output_flush(&header, diag) && output_flush(&output, diag) &&
	     output_commit(&header, diag) && output_commit(&output, diag);
	output_discard(&header);
	output_discard(&output);
	ARRAY_FREE(object);
	free(symbol);
	return ok;
}
