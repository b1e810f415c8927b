/* Finds a recording's sections in an ELF file, and checks that the file is whole. */
#include <gelf.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <string.h>

#include "base/bytes.h"
#include "base/file.h"
#include "recording/elf/sections.h"
#include "recording/file.h"
#include "recording/rules.h"

bool elf_has_magic(const byte_array *bytes)
{
	return bytes->count && !memcmp(bytes->items, ELFMAG, MIN(bytes->count, SELFMAG));
}

bool elf_is_signed(const byte_array *bytes)
{
	size_t tag_size = sizeof(GR_SIGNATURE_TAG) - 1, size = tag_size + GR_UNSIGNED_TAIL_SIZE;

	return bytes->count > size &&
	       !memcmp(bytes->items + bytes->count - size, GR_SIGNATURE_TAG, tag_size);
}

uint32_t elf_continue_checksum(uint32_t crc, const uint8_t *bytes, size_t size)
{
	for (size_t done = 0, piece; done < size; done += piece) {
		piece = MIN(size - done, FILE_PIECE);
		crc = libdeflate_crc32(crc, bytes + done, piece);
		stores_note_read(piece);
	}
	return crc;
}

uint32_t elf_checksum(const byte_array *bytes, size_t header_offset)
{
	static const uint8_t zeros[sizeof(uint32_t)];
	size_t hole = header_offset + CHECKSUM_OFFSET, rest = hole + sizeof(zeros);
	uint32_t crc = elf_continue_checksum(0, bytes->items, hole);

	crc = elf_continue_checksum(crc, zeros, sizeof(zeros));
	return elf_continue_checksum(crc, bytes->items + rest, bytes->count - rest);
}

static bool check_length(const byte_array *bytes, struct diag *diag)
{
	uint64_t table = 0, size = sizeof(Elf64_Ehdr);

	if (!elf_has_magic(bytes))
		return diag_fail_rule(diag, status_rule(GR_E_NOT_CONTAINER),
				      "not an ELF file, so not a GPUReplay container; grlink makes "
				      "those") ||
		       diag_at(diag, "byte 0");
	if (bytes->count >= sizeof(Elf64_Ehdr)) {
		if (bytes->items[EI_CLASS] != ELFCLASS64 || bytes->items[EI_DATA] != ELFDATA2LSB)
			return diag_fail_rule(diag, status_rule(GR_E_NOT_CONTAINER),
					      "not little-endian ELF64, so not a GPUReplay file") ||
			       diag_at(diag, "byte %d", EI_CLASS);
		table = load_le(bytes->items + offsetof(Elf64_Ehdr, e_shoff), sizeof(Elf64_Off));
		size = load_le(bytes->items + offsetof(Elf64_Ehdr, e_shnum), sizeof(Elf64_Half)) *
		       sizeof(Elf64_Shdr);
	}
	if (!range_within(table, size, bytes->count))
		return diag_fail_rule(diag, status_rule(GR_E_TRUNCATED),
				      "the file ends here, but its ELF header needs %" PRIu64
				      " bytes; it is truncated, so copy or make it again",
				      table + size) ||
		       diag_at(diag, "byte %zu", bytes->count);
	if (table % sizeof(uint64_t))
		return diag_fail_rule(diag, status_rule(GR_E_MALFORMED),
				      "the section table is misplaced; the file is damaged") ||
		       diag_at(diag, "byte %zu", offsetof(Elf64_Ehdr, e_shoff));
	return true;
}

static bool view_section(const byte_array *bytes, const GElf_Shdr *header, size_t index,
			 struct section_view *view, struct diag *diag)
{
	if (!range_within(header->sh_offset, header->sh_size, bytes->count))
		return diag_fail_rule(diag, status_rule(GR_E_MALFORMED),
				      "it lies outside the file, which is damaged; copy or make it "
				      "again") ||
		       diag_at(diag, "section %zu", index);
	*view = (struct section_view){ bytes->items + header->sh_offset, header->sh_size,
				       header->sh_offset };
	return true;
}

/* libgr's sections go by position, as they do on the device. The others go by name. */
static bool find_sections(Elf *elf, const byte_array *bytes,
			  struct section_view views[SECTION_COUNT], struct diag *diag)
{
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		size_t index = elf_ndxscn(section), role = index - 1;

		if (role >= GR_SECTION_COUNT) {
			const char *name = elf_strptr(elf, names, header.sh_name);

			for (role = GR_SECTION_COUNT;
			     role < SECTION_COUNT &&
			     (!name || strcmp(name, section_names[role]) != 0);)
				role++;
		}
		if (role < SECTION_COUNT &&
		    !view_section(bytes, &header, index, &views[role], diag))
			return false;
	}
	return true;
}

static bool check_header(const byte_array *bytes, const struct section_view views[SECTION_COUNT],
			 struct diag *diag)
{
	if (!sections_have_header(views))
		return diag_fail_rule(diag, status_rule(GR_E_NOT_CONTAINER),
				      "no GPUReplay header here; the file is damaged, or is "
				      "another kind of ELF file") ||
		       diag_at(diag, "section 1");
	if (header_word(views, GR_HEADER_OLDEST_READER) > GR_FORMAT_VERSION)
		return diag_fail_rule(diag, status_rule(GR_E_VERSION),
				      "it needs format version %" PRIu32
				      ", and this release reads up to %d; upgrade GPUReplay",
				      header_word(views, GR_HEADER_OLDEST_READER),
				      GR_FORMAT_VERSION) ||
		       diag_at(diag, "header");
	uint32_t checksum = elf_checksum(bytes, views[GR_SECTION_HEADER].file_offset);

	if (checksum != header_word(views, GR_HEADER_CHECKSUM))
		return diag_fail_rule(diag, status_rule(GR_E_CHECKSUM),
				      "their checksum is 0x%08" PRIx32
				      ", but the header says 0x%08" PRIx32
				      "; the file is damaged, so copy or make it again",
				      checksum, header_word(views, GR_HEADER_CHECKSUM)) ||
		       diag_at(diag, "bytes 0-%zu", bytes->count - 1);
	return true;
}

bool elf_find_sections(const byte_array *bytes, struct section_view views[SECTION_COUNT],
		       struct diag *diag)
{
	if (!check_length(bytes, diag))
		return false;
	elf_version(EV_CURRENT);
	Elf *elf = elf_memory((char *)bytes->items, bytes->count);
	bool ok = find_sections(elf, bytes, views, diag);

	elf_end(elf);
	return ok;
}

static bool open_sections(const byte_array *bytes, struct section_view views[SECTION_COUNT],
			  struct recording *recording, struct diag *diag)
{
	*recording = (struct recording){ 0 };
	return elf_find_sections(bytes, views, diag) && check_header(bytes, views, diag) &&
	       sections_decode_header(views, recording, diag) && sections_survey(views, diag);
}

bool elf_peek(const char *name, const byte_array *bytes, struct recording *recording,
	      struct diag *diag)
{
	struct section_view views[SECTION_COUNT] = { 0 };

	return open_sections(bytes, views, recording, diag) || diag_in_file(diag, name);
}

static bool decode(const char *name, const byte_array *bytes, bool outline,
		   struct recording *recording, struct diag *diag)
{
	struct section_view views[SECTION_COUNT] = { 0 };

	return (open_sections(bytes, views, recording, diag) &&
		sections_decode(views, outline, recording, diag)) ||
	       diag_in_file(diag, name);
}

bool elf_parse(const char *name, const byte_array *bytes, struct recording *recording,
	       struct diag *diag)
{
	return decode(name, bytes, false, recording, diag);
}

bool elf_outline(const char *name, const byte_array *bytes, struct recording *recording,
		 struct diag *diag)
{
	return decode(name, bytes, true, recording, diag);
}

static size_t limit_for(const byte_array *start, const void *unused)
{
	(void)unused;
	return elf_has_magic(start) ? LIMIT_ELF_SIZE : 0;
}

bool elf_read_bytes(const char *path, byte_array *bytes, struct diag *diag)
{
	return file_read_sniffing(path, LIMIT_ELF_SIZE, limit_for, NULL, bytes, diag);
}
