/* Wraps a recording's sections in ELF, with a symbol for each entry and port. */
#include <errno.h>
#include <libelf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/bytes.h"
#include "recording/file.h"
#include "recording/sections.h"

struct writer {
	Elf *elf;
	byte_array strings; /* the names of sections and of symbols */
	ARRAY(Elf64_Sym) symbols;
};

uint32_t elf_checksum(const byte_array *bytes, size_t header_offset)
{
	static const uint8_t zeros[sizeof(uint32_t)];
	size_t hole = header_offset + GR_HEADER_CHECKSUM * sizeof(uint32_t),
	       rest = hole + sizeof(zeros);
	uLong crc = crc32_z(crc32_z(0, bytes->items, hole), zeros, sizeof(zeros));

	return (uint32_t)crc32_z(crc, bytes->items + rest, bytes->count - rest);
}

static Elf64_Word add_string(struct writer *writer, const char *text)
{
	size_t offset = writer->strings.count;

	bytes_append(&writer->strings, text, strlen(text) + 1);
	return (Elf64_Word)offset;
}

static Elf_Scn *add_section(struct writer *writer, Elf64_Shdr header, void *bytes, size_t size)
{
	Elf_Scn *section = elf_newscn(writer->elf);
	Elf_Data *data = section ? elf_newdata(section) : NULL;

	if (!data)
		out_of_memory();
	*elf64_getshdr(section) = header;
	data->d_buf = bytes;
	data->d_size = size;
	data->d_type = header.sh_type == SHT_SYMTAB ? ELF_T_SYM : ELF_T_BYTE;
	data->d_align = header.sh_type == SHT_SYMTAB ? sizeof(uint64_t) : 1;
	return section;
}

static void add_symbol(struct writer *writer, const char *name, unsigned type,
		       Elf64_Section section, uint64_t value, uint64_t size)
{
	ARRAY_PUSH(writer->symbols,
		   (Elf64_Sym){ .st_name = add_string(writer, name),
				.st_info = (unsigned char)ELF64_ST_INFO(STB_GLOBAL, type),
				.st_shndx = section,
				.st_value = value,
				.st_size = size });
}

static void add_symbols(struct writer *writer, const struct recording *recording,
			const struct sections *sections)
{
	ARRAY_PUSH(writer->symbols, (Elf64_Sym){ 0 });
	for (size_t i = 0; i < recording->entries.count; i++) {
		uint64_t start = i ? sections->entry_ends.items[i - 1] : 0;

		add_symbol(writer, recording->entries.items[i].name, STT_FUNC,
			   GR_SECTION_ACTIONS + 1, start, sections->entry_ends.items[i] - start);
	}
	ARRAY_FOR_EACH(port, recording->ports)
		if (!recording->stripped || port->role != GR_ROLE_WEIGHT)
			add_symbol(writer, port->name, STT_OBJECT, SHN_ABS, port->address,
				   port_size(port));
}

static void add_all_sections(struct writer *writer, const struct recording *recording,
			     const struct sections *sections)
{
	Elf64_Ehdr *header = elf64_newehdr(writer->elf);

	if (!header)
		out_of_memory();
	header->e_ident[EI_DATA] = ELFDATA2LSB;
	header->e_type = ET_REL;
	header->e_machine = EM_NONE;
	header->e_version = EV_CURRENT;
	add_string(writer, "");
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		Elf64_Shdr section = { .sh_type = SHT_PROGBITS };

		if (i >= GR_SECTION_COUNT && !sections->contents[i].count)
			continue;
		section.sh_name = add_string(writer, section_names[i]);
		section.sh_flags = (i < GR_SECTION_COUNT ? SHF_ALLOC : 0U) |
				   (i == GR_SECTION_ACTIONS ? SHF_EXECINSTR : 0U);
		add_section(writer, section, sections->contents[i].items,
			    sections->contents[i].count);
	}
	add_symbols(writer, recording, sections);
	Elf64_Shdr symbols = { .sh_name = add_string(writer, ".symtab"),
			       .sh_type = SHT_SYMTAB,
			       .sh_info = 1,
			       .sh_entsize = sizeof(Elf64_Sym) };
	Elf64_Shdr strings = { .sh_name = add_string(writer, ".strtab"), .sh_type = SHT_STRTAB };

	symbols.sh_link = (Elf64_Word)elf_ndxscn(
		add_section(writer, strings, writer->strings.items, writer->strings.count));
	header->e_shstrndx = (Elf64_Half)symbols.sh_link;
	add_section(writer, symbols, writer->symbols.items,
		    writer->symbols.count * sizeof(Elf64_Sym));
}

static bool read_back(int descriptor, size_t size, byte_array *bytes)
{
	bytes_extend(bytes, size);
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(descriptor, bytes->items + done, size - done, (off_t)done);

		if (got <= 0)
			return false;
		done += (size_t)got;
	}
	return true;
}

bool elf_encode(const struct recording *recording, bool quick, byte_array *bytes, struct diag *diag)
{
	/* libelf writes only to a file, and the checksum needs the result. */
	int descriptor = memfd_create("recording", MFD_CLOEXEC);
	struct writer writer = { 0 };
	struct sections sections;

	*bytes = (byte_array){ 0 };
	if (descriptor < 0)
		return diag_fail(diag, "cannot make a temporary file: %s", strerror(errno));
	elf_version(EV_CURRENT);
	writer.elf = elf_begin(descriptor, ELF_C_WRITE, NULL);
	sections_encode(recording, quick, &sections);
	add_all_sections(&writer, recording, &sections);
	int64_t size = elf_update(writer.elf, ELF_C_WRITE);
	bool ok = size > 0 && read_back(descriptor, (size_t)size, bytes);

	if (ok) {
		size_t header =
			elf64_getshdr(elf_getscn(writer.elf, GR_SECTION_HEADER + 1))->sh_offset;

		store_le(bytes->items + header + GR_HEADER_CHECKSUM * sizeof(uint32_t),
			 sizeof(uint32_t), elf_checksum(bytes, header));
	} else {
		diag_set(diag, "cannot lay out the ELF file: %s",
			 size > 0 ? strerror(errno) : elf_errmsg(-1));
		ARRAY_FREE(*bytes);
	}
	elf_end(writer.elf);
	close(descriptor);
	sections_free(&sections);
	ARRAY_FREE(writer.strings);
	ARRAY_FREE(writer.symbols);
	return ok;
}
