#include "runner/dump.h"

#include <elf.h>
#include <endian.h>

#include "base/bytes.h"

static void write_headers(FILE *stream, const region_array *mappings, uint64_t first_offset)
{
	/* A count that does not fit the file's header goes in the null section's. */
	const Elf64_Shdr null_section = {
		.sh_info = htole32(mappings->count < PN_XNUM ? 0 : (uint32_t)mappings->count)
	};
	const Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = htole16(ET_CORE),
		.e_version = htole32(EV_CURRENT),
		.e_phoff = htole64(sizeof(header) + sizeof(null_section)),
		.e_shoff = htole64(sizeof(header)),
		.e_ehsize = htole16(sizeof(header)),
		.e_phentsize = htole16(sizeof(Elf64_Phdr)),
		.e_phnum = htole16((uint16_t)MIN(mappings->count, PN_XNUM)),
		.e_shentsize = htole16(sizeof(null_section)),
		.e_shnum = htole16(1),
	};

	fwrite(&header, sizeof(header), 1, stream);
	fwrite(&null_section, sizeof(null_section), 1, stream);
	ARRAY_FOR_EACH(mapping, *mappings) {
		const Elf64_Phdr segment = {
			.p_type = htole32(PT_LOAD),
			.p_flags = htole32(PF_R | (mapping->access & GR_ACCESS_WRITE ? PF_W : 0U) |
					   (mapping->access & GR_ACCESS_EXECUTE ? PF_X : 0U)),
			.p_offset = htole64(first_offset),
			.p_vaddr = htole64(mapping->address),
			.p_filesz = htole64(mapping->size),
			.p_memsz = htole64(mapping->size),
			.p_align = htole64(1),
		};

		fwrite(&segment, sizeof(segment), 1, stream);
		first_offset += mapping->size;
	}
}

void dump_memory(FILE *stream, const struct recording *recording, struct gr *gr)
{
	uint8_t page[GR_PAGE_SIZE];

	write_headers(stream, &recording->mappings,
		      sizeof(Elf64_Ehdr) + sizeof(Elf64_Shdr) +
			      recording->mappings.count * sizeof(Elf64_Phdr));
	ARRAY_FOR_EACH(mapping, recording->mappings) {
		for (uint64_t offset = 0; offset < mapping->size; offset += sizeof(page)) {
			gr_read_memory(gr, mapping->address + offset, page, sizeof(page));
			fwrite(page, sizeof(page), 1, stream);
		}
	}
}
