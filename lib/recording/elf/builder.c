#include "recording/elf/builder.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static Elf64_Word add_string(struct elf_builder *builder, const char *text)
{
	size_t offset = builder->strings.count;

	bytes_append(&builder->strings, text, strlen(text) + 1);
	return (Elf64_Word)offset;
}

bool elf_builder_start(struct elf_builder *builder, unsigned machine, struct diag *diag)
{
	*builder = (struct elf_builder){ .descriptor = memfd_create("elf", MFD_CLOEXEC) };
	if (builder->descriptor < 0)
		return diag_fail(diag, "cannot make a temporary file: %s", strerror(errno));
	elf_version(EV_CURRENT);
	builder->elf = elf_begin(builder->descriptor, ELF_C_WRITE, NULL);
	Elf64_Ehdr *header = elf64_newehdr(builder->elf);

	if (!header)
		out_of_memory();
	header->e_ident[EI_DATA] = ELFDATA2LSB;
	header->e_type = ET_REL;
	header->e_machine = (Elf64_Half)machine;
	header->e_version = EV_CURRENT;
	add_string(builder, "");
	ARRAY_PUSH(builder->symbols, (Elf64_Sym){ 0 });
	return true;
}

static size_t add_section(struct elf_builder *builder, Elf64_Shdr header, void *bytes, size_t size)
{
	Elf_Scn *section = elf_newscn(builder->elf);
	Elf_Data *data = section ? elf_newdata(section) : NULL;

	if (!data)
		out_of_memory();
	*elf64_getshdr(section) = header;
	data->d_buf = bytes;
	data->d_size = size;
	data->d_type = header.sh_type == SHT_SYMTAB ? ELF_T_SYM : ELF_T_BYTE;
	data->d_align = header.sh_type == SHT_SYMTAB ? sizeof(uint64_t) : 1;
	return elf_ndxscn(section);
}

size_t elf_builder_add_section(struct elf_builder *builder, const char *name, uint64_t flags,
			       const byte_array *contents)
{
	return add_section(builder,
			   (Elf64_Shdr){ .sh_name = add_string(builder, name),
					 .sh_type = SHT_PROGBITS,
					 .sh_flags = flags },
			   contents->items, contents->count);
}

void elf_builder_add_symbol(struct elf_builder *builder, const char *name, unsigned type,
			    size_t section, uint64_t value, uint64_t size)
{
	ARRAY_PUSH(builder->symbols,
		   (Elf64_Sym){ .st_name = add_string(builder, name),
				.st_info = (unsigned char)ELF64_ST_INFO(STB_GLOBAL, type),
				.st_shndx = (Elf64_Section)section,
				.st_value = value,
				.st_size = size });
}

static void add_tables(struct elf_builder *builder)
{
	Elf64_Shdr symbols = { .sh_name = add_string(builder, ".symtab"),
			       .sh_type = SHT_SYMTAB,
			       .sh_info = 1,
			       .sh_entsize = sizeof(Elf64_Sym) };
	Elf64_Shdr strings = { .sh_name = add_string(builder, ".strtab"), .sh_type = SHT_STRTAB };

	symbols.sh_link = (Elf64_Word)add_section(builder, strings, builder->strings.items,
						  builder->strings.count);
	elf64_getehdr(builder->elf)->e_shstrndx = (Elf64_Half)symbols.sh_link;
	add_section(builder, symbols, builder->symbols.items,
		    builder->symbols.count * sizeof(Elf64_Sym));
}

static void put(byte_array *file, size_t offset, Elf_Type type, void *contents, size_t size)
{
	Elf_Data from = {
		.d_buf = contents, .d_type = type, .d_size = size, .d_version = EV_CURRENT
	};
	Elf_Data to = { .d_buf = file->items + offset, .d_size = size, .d_version = EV_CURRENT };

	if (size && contents)
		elf64_xlatetof(&to, &from, ELFDATA2LSB);
}

/* Moves the section that `file` holds to its place in a file of zeros. */
static void make_room(const struct elf_builder *builder, size_t size, byte_array *file)
{
	size_t offset = 0, held = file->count;

	if (!held) {
		/* These zeros take no memory until they are written to. */
		free(file->items);
		*file = (byte_array){ xcalloc(size, 1), size, size };
		return;
	}
	for (Elf_Scn *section = NULL; (section = elf_nextscn(builder->elf, section));) {
		Elf_Data *data = elf_getdata(section, NULL);

		if (data->d_buf == file->items) {
			offset = elf64_getshdr(section)->sh_offset;
			data->d_size = 0;
		}
	}
	bytes_extend(file, size - held);
	memmove(file->items + offset, file->items, held);
	memset(file->items, 0, offset);
}

static void write_file(const struct elf_builder *builder, byte_array *file)
{
	Elf64_Ehdr *header = elf64_getehdr(builder->elf);

	put(file, 0, ELF_T_EHDR, header, sizeof(*header));
	for (Elf_Scn *section = NULL; (section = elf_nextscn(builder->elf, section));) {
		Elf64_Shdr *row = elf64_getshdr(section);
		const Elf_Data *data = elf_getdata(section, NULL);

		put(file, header->e_shoff + elf_ndxscn(section) * sizeof(*row), ELF_T_SHDR, row,
		    sizeof(*row));
		put(file, row->sh_offset, data->d_type, data->d_buf, data->d_size);
	}
}

bool elf_builder_finish(struct elf_builder *builder, byte_array *bytes, struct diag *diag)
{
	add_tables(builder);
	int64_t size = elf_update(builder->elf, ELF_C_NULL);

	if (size > 0) {
		make_room(builder, (size_t)size, bytes);
		write_file(builder, bytes);
	} else {
		diag_set(diag, "cannot lay out the ELF file: %s", elf_errmsg(-1));
		ARRAY_FREE(*bytes);
	}
	elf_end(builder->elf);
	close(builder->descriptor);
	ARRAY_FREE(builder->strings);
	ARRAY_FREE(builder->symbols);
	return size > 0;
}
