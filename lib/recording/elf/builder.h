/* Builds a little-endian ELF64 object in memory, through libelf. */
#ifndef RECORDING_ELF_BUILDER_H
#define RECORDING_ELF_BUILDER_H

#include <libelf.h>

#include "base/alloc.h"
#include "base/diag.h"

struct elf_builder {
	int descriptor; /* which libelf insists on, and never writes */
	Elf *elf;
	byte_array strings; /* the names of sections and of symbols */
	ARRAY(Elf64_Sym) symbols;
};

bool elf_builder_start(struct elf_builder *builder, unsigned machine, struct diag *diag);
/* Returns its index. The bytes must last until the builder is finished. With no items, they are
 * zeros. */
size_t elf_builder_add_section(struct elf_builder *builder, const char *name, uint64_t flags,
			       const byte_array *contents);
void elf_builder_add_symbol(struct elf_builder *builder, const char *name, unsigned type,
			    size_t section, uint64_t value, uint64_t size);
/*
 * Frees the builder, even if it fails. `bytes` is empty, or is the contents of a section, around
 * which the file then grows; that saves a copy of a large one.
 */
bool elf_builder_finish(struct elf_builder *builder, byte_array *bytes, struct diag *diag);

#endif
