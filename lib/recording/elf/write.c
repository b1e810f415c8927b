/* Wraps a recording's sections in ELF, with a symbol for each entry and port. */
#include <string.h>

#include "base/bytes.h"
#include "base/number.h"
#include "recording/elf/builder.h"
#include "recording/elf/sections.h"
#include "recording/elf/sketch.h"
#include "recording/file.h"
#include "recording/rules.h"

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

static void add_sections(struct elf_builder *builder, const struct sections *sections)
{
	const byte_array data = { .count = sections_data_size(sections) };

	for (size_t i = 0; i < SECTION_COUNT; i++)
		if (i < GR_SECTION_COUNT || sections->contents[i].count)
			elf_builder_add_section(
				builder, section_names[i],
				(i < GR_SECTION_COUNT ? SHF_ALLOC : 0U) |
					(i == GR_SECTION_ACTIONS ? SHF_EXECINSTR : 0U),
				i == GR_SECTION_DATA ? &data : &sections->contents[i]);
}

/* Spreads the data section's contents out around its gaps, which the sketch takes over. */
static void place_data(struct sections *sections, uint64_t offset, struct sketch *sketch)
{
	const byte_array *data = &sections->contents[GR_SECTION_DATA];
	uint64_t at = offset, taken = 0;

	ARRAY_FOR_EACH(gap, sections->gaps) {
		gap->address += offset;
		memcpy(sketch->bytes.items + at, data->items + taken, gap->address - at);
		taken += gap->address - at;
		at = gap->address + gap->size;
	}
	if (taken < data->count)
		memcpy(sketch->bytes.items + at, data->items + taken, data->count - taken);
	sketch->gaps = sections->gaps;
	sections->gaps = (extent_array){ 0 };
}

bool sketch_make(const struct recording *recording, bool quick, struct sketch *sketch,
		 struct diag *diag)
{
	struct section_view views[SECTION_COUNT] = { 0 };
	struct elf_builder builder;
	struct sections sections;

	*sketch = (struct sketch){ 0 };
	if (!elf_builder_start(&builder, EM_NONE, diag))
		return false;
	sections_encode(recording, quick, &sections);
	add_sections(&builder, &sections);
	add_symbols(&builder, recording, &sections);
	bool ok = elf_builder_finish(&builder, &sketch->bytes, diag) &&
		  elf_find_sections(&sketch->bytes, views, diag);

	if (ok) {
		sketch->header_offset = views[GR_SECTION_HEADER].file_offset;
		place_data(&sections, views[GR_SECTION_DATA].file_offset, sketch);
	}
	sections_free(&sections);
	/* No tool may write a file that the others would refuse to read. */
	if (ok && !quick && sketch->bytes.count > LIMIT_ELF_SIZE)
		ok = diag_fail_rule(diag, &rule_too_large,
				    "it would be larger than the limit of %s; split the recording",
				    number_format_size(LIMIT_ELF_SIZE).text);
	ok = ok && sections_survey(views, diag);
	if (!ok)
		sketch_free(sketch);
	return ok;
}

bool elf_encode(const struct recording *recording, bool quick, byte_array *bytes, struct diag *diag)
{
	struct sketch sketch;
	bool ok = sketch_make(recording, quick, &sketch, diag);

	*bytes = ok ? sketch_finish(&sketch) : (byte_array){ 0 };
	return ok;
}
