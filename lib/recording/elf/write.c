/* Wraps a recording's sections in ELF, with a symbol for each entry and port. */
#include <zlib.h>

#include "base/bytes.h"
#include "base/number.h"
#include "recording/elf/builder.h"
#include "recording/elf/sections.h"
#include "recording/file.h"
#include "recording/rules.h"

enum {
	CHECKSUM_OFFSET = GR_HEADER_CHECKSUM * sizeof(uint32_t)
};

uint32_t elf_checksum(const byte_array *bytes, size_t header_offset)
{
	static const uint8_t zeros[sizeof(uint32_t)];
	size_t hole = header_offset + CHECKSUM_OFFSET, rest = hole + sizeof(zeros);
	uLong crc = crc32_z(crc32_z(0, bytes->items, hole), zeros, sizeof(zeros));

	return (uint32_t)crc32_z(crc, bytes->items + rest, bytes->count - rest);
}

static void add_symbols(struct elf_builder *builder, const struct recording *recording,
			const struct sections *sections)
{
	for (size_t i = 0; i < recording->entries.count; i++) {
		uint64_t start = i ? sections->entry_ends.items[i - 1] : 0;

		elf_builder_add_symbol(builder, recording->entries.items[i].name, STT_FUNC,
				       GR_SECTION_ACTIONS + 1, start,
				       sections->entry_ends.items[i] - start);
	}
	ARRAY_FOR_EACH(port, recording->ports)
		if (!recording->stripped || port->role != GR_ROLE_WEIGHT)
			elf_builder_add_symbol(builder, port->name, STT_OBJECT, SHN_ABS,
					       port->address, port_size(port));
}

/* No tool may write a file that the others would refuse to read. */
static bool is_within_limits(const struct sections *sections, struct diag *diag)
{
	struct section_view views[SECTION_COUNT];

	for (size_t i = 0; i < SECTION_COUNT; i++)
		views[i] = (struct section_view){ sections->contents[i].items,
						  sections->contents[i].count, 0 };
	return sections_survey(views, diag);
}

bool elf_encode(const struct recording *recording, bool quick, byte_array *bytes, struct diag *diag)
{
	struct elf_builder builder;
	struct sections sections;

	*bytes = (byte_array){ 0 };
	if (!elf_builder_start(&builder, EM_NONE, diag))
		return false;
	sections_encode(recording, quick, &sections);
	for (size_t i = 0; i < SECTION_COUNT; i++)
		if (i < GR_SECTION_COUNT || sections.contents[i].count)
			elf_builder_add_section(
				&builder, section_names[i],
				(i < GR_SECTION_COUNT ? SHF_ALLOC : 0U) |
					(i == GR_SECTION_ACTIONS ? SHF_EXECINSTR : 0U),
				&sections.contents[i]);
	add_symbols(&builder, recording, &sections);
	struct diag excess;
	bool within_limits = is_within_limits(&sections, &excess);

	*bytes = sections.contents[GR_SECTION_DATA];
	sections.contents[GR_SECTION_DATA] = (byte_array){ 0 };
	bool ok = elf_builder_finish(&builder, bytes, diag);

	if (ok && !quick && bytes->count > LIMIT_ELF_SIZE)
		ok = diag_fail_rule(diag, &rule_too_large,
				    "it would be larger than the limit of %s; split the recording",
				    number_format_size(LIMIT_ELF_SIZE).text);
	if (ok && !within_limits) {
		*diag = excess;
		ok = false;
	}
	if (!ok)
		ARRAY_FREE(*bytes);
	else
		store_le(bytes->items + builder.first_section_offset + CHECKSUM_OFFSET,
			 sizeof(uint32_t), elf_checksum(bytes, builder.first_section_offset));
	sections_free(&sections);
	return ok;
}
