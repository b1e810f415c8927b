/*
 * Checks a file against the tools' limits before any of it is decoded or inflated, in one pass that
 * takes no memory. It passes over what it cannot read, which the decoder then reports.
 */
#include <inttypes.h>

#include "base/limits.h"
#include "recording/elf/action_record.h"
#include "recording/rules.h"

enum {
	NUMBERS_PER_BUFFER = 3,
	NUMBERS_PER_RELOCATION = 5
};

struct totals {
	uint64_t actions, extents, inflated_size, vectors;
	bool too_dense;
};

static void add_upload(const uint64_t *operands, const struct section_view *data,
		       struct totals *totals)
{
	uint64_t count = operands[UPLOAD_EXTENT_COUNT], offset = operands[UPLOAD_DATA_OFFSET];

	if (!count || count > UINT32_MAX ||
	    !range_within(offset, count * GR_EXTENT_SIZE, data->size))
		return;
	totals->extents += count;
	uint64_t size = extents_total_size(data->bytes + offset, count);

	totals->inflated_size += size;
	totals->too_dense =
		totals->too_dense || size / LIMIT_INFLATION_RATIO > operands[UPLOAD_DATA_SIZE];
}

static struct totals add_actions(const struct section_view views[SECTION_COUNT])
{
	struct cursor cursor = { .view = &views[GR_SECTION_ACTIONS] };
	struct totals totals = { 0 };
	struct action_record record;

	while (has_more(&cursor) && totals.actions <= LIMIT_ACTIONS &&
	       take_action(&cursor, &record)) {
		totals.actions++;
		if (record.opcode == GR_OP_UPLOAD)
			add_upload(record.numbers, &views[GR_SECTION_DATA], &totals);
	}
	return totals;
}

static uint64_t count_numbers(const struct section_view *view)
{
	uint64_t count = 0;

	for (size_t i = 0; i < view->size; i++)
		count += view->bytes[i] < ULEB128_MORE;
	return count;
}

static void add_vectors(const struct section_view *view, struct totals *totals)
{
	struct cursor cursor = { .view = view };

	for (; has_more(&cursor) && totals->vectors <= LIMIT_VECTORS; totals->vectors++) {
		take_number(&cursor); /* its seed */
		for (uint64_t values = take_number(&cursor); values && !cursor.bad; values--) {
			take_number(&cursor); /* a port */
			if (take_number(&cursor) == VECTOR_ROUNDED_OUTPUT) {
				uint64_t size = take_number(&cursor);

				totals->inflated_size += MIN(size, LIMIT_INFLATED_SIZE + 1);
				take_number(&cursor); /* its checksum */
			}
			take_bytes(&cursor, take_number(&cursor));
		}
	}
}

bool sections_survey(const struct section_view views[SECTION_COUNT], struct diag *diag)
{
	struct totals totals = add_actions(views);

	add_vectors(&views[SECTION_VECTORS], &totals);
	/* To libgr, a file past one of its own limits is malformed. */
	const struct diag_rule *malformed = status_rule(GR_E_MALFORMED);
	const struct {
		size_t section;
		uint64_t count, limit;
		const char *what;
		const struct diag_rule *rule;
	} counts[] = {
		{ GR_SECTION_PORTS, header_word(views, GR_HEADER_PORT_COUNT), GR_MAX_PORTS, "ports",
		  malformed },
		{ GR_SECTION_ENTRIES, header_word(views, GR_HEADER_ENTRY_COUNT), GR_MAX_ENTRIES,
		  "entries", malformed },
		{ GR_SECTION_MAPPINGS, views[GR_SECTION_MAPPINGS].size / GR_MAPPING_SIZE,
		  GR_MAX_MAPPINGS, "mappings", malformed },
		{ GR_SECTION_ACTIONS, totals.actions, LIMIT_ACTIONS, "actions", &rule_too_large },
		{ GR_SECTION_DATA, totals.extents, LIMIT_EXTENTS, "extents", &rule_too_large },
		{ GR_SECTION_DATA, totals.inflated_size, LIMIT_INFLATED_SIZE, "bytes when inflated",
		  &rule_too_large },
		{ SECTION_BUFFERS, count_numbers(&views[SECTION_BUFFERS]) / NUMBERS_PER_BUFFER,
		  LIMIT_BUFFERS, "buffers", &rule_too_large },
		{ SECTION_RELOCATIONS,
		  count_numbers(&views[SECTION_RELOCATIONS]) / NUMBERS_PER_RELOCATION,
		  LIMIT_RELOCATIONS, "relocations", &rule_too_large },
		{ SECTION_VECTORS, totals.vectors, LIMIT_VECTORS, "test vectors", &rule_too_large },
	};

	for (size_t i = 0; i < COUNT_OF(counts); i++)
		if (counts[i].count > counts[i].limit)
			return diag_fail_rule(diag, counts[i].rule,
					      "more than the limit of %" PRIu64
					      " %s; split the recording",
					      counts[i].limit, counts[i].what) ||
			       diag_at(diag, "section %s", section_names[counts[i].section]);
	return !totals.too_dense ||
	       diag_fail_rule(diag, status_rule(GR_E_MALFORMED),
			      "an upload claims more than %d times its size, which no zlib stream "
			      "holds; make the file again",
			      LIMIT_INFLATION_RATIO) ||
	       diag_at(diag, "section %s", section_names[GR_SECTION_DATA]);
}
