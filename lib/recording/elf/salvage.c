#include "recording/elf/salvage.h"

#include <elf.h>
#include <string.h>

#include "base/bytes.h"
#include "base/text.h"
#include "recording/elf/sections.h"
#include "recording/file.h"

static struct section_view view_from(const byte_array *bytes, size_t offset)
{
	return (struct section_view){ bytes->items + offset, bytes->count - offset, offset };
}

/* The next section starts with the offset of its first record, which follows from their count. */
static size_t measure_mappings(const struct section_view views[SECTION_COUNT])
{
	const struct section_view *view = &views[GR_SECTION_MAPPINGS];
	uint64_t records = header_word(views, GR_HEADER_PORT_COUNT);
	size_t size = 0;

	if (!records)
		records = header_word(views, GR_HEADER_ENTRY_COUNT);
	while (view->size - size >= GR_MAPPING_SIZE &&
	       load_le(view->bytes + size, sizeof(uint32_t)) != records * sizeof(uint32_t))
		size += GR_MAPPING_SIZE;
	return size;
}

/*
 * The section table is at the end, so it is the first thing that a short file lacks. But libgr's
 * sections lie end to end after ELF's header, and reading each shows where the next begins.
 */
static void retrace_sections(const byte_array *bytes, const struct recording *header,
			     struct section_view views[SECTION_COUNT])
{
	size_t offset = views[GR_SECTION_HEADER].file_offset + views[GR_SECTION_HEADER].size;

	for (size_t i = GR_SECTION_MAPPINGS; i < GR_SECTION_COUNT; offset += views[i++].size) {
		struct recording trial = *header;
		struct section_ends ends;
		struct diag ignored;

		views[i] = view_from(bytes, offset);
		if (i == GR_SECTION_MAPPINGS) {
			views[i].size = measure_mappings(views);
		} else if (i != GR_SECTION_DATA) {
			if (!sections_survey(views, &ignored))
				return;
			sections_decode_part(views, true, &trial, &ends);
			recording_free(&trial);
			if (ends.bad[i])
				return;
			views[i].size = ends.offsets[i];
		}
	}
}

static void cut_ports(struct recording *recording, bool last_is_bad)
{
	size_t good = 0;
	struct diag ignored;

	while (good + last_is_bad < recording->ports.count &&
	       name_check("port", recording->ports.items[good].name, &ignored) &&
	       port_check(&recording->ports.items[good], &ignored))
		good++;
	while (recording->ports.count > good)
		free(recording->ports.items[--recording->ports.count].name);
}

/* Returns how many are left. */
static size_t cut_actions(struct recording *recording, size_t whole)
{
	size_t entries = 0, kept = 0;
	struct diag ignored;

	for (bool go_on = true; go_on && entries < recording->entries.count; entries++) {
		struct entry *entry = &recording->entries.items[entries];
		size_t good = 0;

		if (!name_check("entry", entry->name, &ignored))
			break;
		for (; good < entry->actions.count && kept < whole &&
		       action_check(recording, &entry->actions.items[good], &ignored);
		     good++)
			kept++;
		go_on = good == entry->actions.count;
		while (entry->actions.count > good)
			action_free(&entry->actions.items[--entry->actions.count]);
	}
	while (recording->entries.count > entries)
		entry_free(&recording->entries.items[--recording->entries.count]);
	return kept;
}

static void cut_list(const struct recording *recording, entry_list *list)
{
	size_t good = 0;

	while (good < list->count && list->items[good] < recording->entries.count)
		good++;
	list->count = good;
}

static void cut_regions(const struct recording *recording, region_array *regions)
{
	size_t good = 0;

	while (good < regions->count &&
	       regions->items[good].access <= (GR_ACCESS_WRITE | GR_ACCESS_EXECUTE) &&
	       range_within(regions->items[good].address, regions->items[good].size,
			    UINT64_C(1) << recording->sku->interface->address_bits))
		good++;
	regions->count = good;
}

static void keep_good_part(struct recording *recording, const struct section_ends *ends,
			   struct diag *end)
{
	size_t actions = 0;
	bool relocatable = recording->relocatable;

	ARRAY_FOR_EACH(entry, recording->entries)
		actions += entry->actions.count;
	recording_fix_addresses(recording);
	recording_drop_labels(recording);
	recording->relocatable = relocatable;
	if (recording->source && !text_is_printable(recording->source))
		*recording->source = '\0';
	cut_regions(recording, &recording->mappings);
	cut_regions(recording, &recording->buffers);
	cut_ports(recording, ends->bad[GR_SECTION_PORTS]);
	size_t kept = cut_actions(recording, ends->whole_actions);

	ARRAY_FOR_EACH(entry, recording->entries) {
		cut_list(recording, &entry->needs);
		cut_list(recording, &entry->spoils);
	}
	if (!recording->entries.count)
		diag_set(end, "what is shown stops before the first entry");
	else if (kept < actions || ends->bad[GR_SECTION_ENTRIES] || ends->bad[GR_SECTION_ACTIONS])
		diag_set(end, "what is shown stops before action %zu, in '%s'", kept,
			 recording->entries.items[recording->entries.count - 1].name);
	else if (ends->with_data < kept)
		diag_set(end,
			 "all %zu actions could be read, but the uploads' bytes stop at action %zu",
			 kept, ends->with_data);
	else
		diag_set(end, "all %zu actions could be read, but may not be as they were written",
			 kept);
}

bool elf_salvage(const byte_array *bytes, struct recording *recording, struct diag *end)
{
	const size_t header_size = GR_HEADER_WORDS * sizeof(uint32_t);
	struct section_view views[SECTION_COUNT] = { 0 }, *header = &views[GR_SECTION_HEADER];
	struct section_ends ends;
	bool has_table = elf_find_sections(bytes, views, end) && sections_have_header(views);

	*recording = (struct recording){ 0 };
	if (!has_table) {
		if (!elf_has_magic(bytes) || bytes->count < sizeof(Elf64_Ehdr) + header_size)
			return false;
		memset(views, 0, sizeof(views));
		*header = view_from(bytes, sizeof(Elf64_Ehdr));
		header->size = header_size;
	}
	/* A later format is not damage, and its bytes may mean something else. */
	if (!sections_have_header(views) ||
	    header_word(views, GR_HEADER_OLDEST_READER) > GR_FORMAT_VERSION ||
	    !sections_decode_header(views, recording, end))
		return false;
	if (!has_table)
		retrace_sections(bytes, recording, views);
	if (!sections_survey(views, end))
		return false;
	sections_decode_part(views, false, recording, &ends);
	keep_good_part(recording, &ends, end);
	return true;
}
