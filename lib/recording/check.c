/* What every recording must satisfy, so that the tools can rely on it. */
#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "base/text.h"
#include "recording/operands.h"
#include "recording/rules.h"

bool name_check(const char *what, const char *name, struct diag *diag)
{
	if (!*name || strlen(name) > GR_MAX_NAME)
		return diag_fail(diag, "each %s needs a name of 1 to %d bytes", what, GR_MAX_NAME);
	if (!text_is_printable(name) || strchr(name, '='))
		return diag_fail(
			diag, "%s name '%s' must be UTF-8 text, without '=' or control characters",
			what, name);
	return true;
}

bool label_check(const char *label, struct diag *diag)
{
	return (*label && strlen(label) <= GR_MAX_NAME && text_is_printable(label)) ||
	       diag_fail(diag, "a label is 1 to %d bytes of UTF-8, without control characters",
			 GR_MAX_NAME);
}

static bool check_operand(const struct recording *recording, const struct operand *operand,
			  uint64_t value, struct diag *diag)
{
	if (operand->kind == OPERAND_REGISTER && !operand_name(recording, operand, value))
		return diag_fail_rule(diag, status_rule(GR_E_REGISTER_ILLEGAL),
				      "%s has no register at 0x%" PRIx64, recording->sku->name,
				      value);
	if (operand_is_named(operand) ? !operand_name(recording, operand, value)
				      : value > operand_limit(operand))
		return diag_fail_rule(diag, status_rule(GR_E_MALFORMED),
				      "%s 0x%" PRIx64 " is out of range", operand->name, value);
	return true;
}

static bool check_relocation(const struct recording *recording, const struct action *action,
			     const struct relocation *relocation, struct diag *diag)
{
	if (relocation->buffer >= recording->buffers.count || relocation->shift >= 64 ||
	    (action_is_job(action) ? relocation->place >= recording->sku->interface->address_words
				   : action->opcode != GR_OP_UPLOAD))
		return diag_fail_rule(diag, status_rule(GR_E_MALFORMED),
				      "the relocation at 0x%" PRIx64
				      " names no buffer, or cannot apply here",
				      relocation->place);
	return true;
}

bool action_check(const struct recording *recording, const struct action *action, struct diag *diag)
{
	uint64_t end = 0;

	if ((action->facts.overwrites.size || action->facts.writes_first.size ||
	     action->facts.time_us) &&
	    !action_is_job(action))
		return diag_fail_rule(diag, status_rule(GR_E_MALFORMED),
				      "only a job can say what it overwrites, or how long it took");
	if (action->facts.is_chained && action->opcode != GR_OP_RUN_JOB)
		return diag_fail_rule(diag, status_rule(GR_E_MALFORMED),
				      "only a run-job can be chained");
	if (action->label && !action_is_job(action))
		return diag_fail_rule(diag, status_rule(GR_E_MALFORMED),
				      "only a job can have a label");
	if (action->label && !label_check(action->label, diag))
		return diag_under_rule(diag, status_rule(GR_E_MALFORMED));
	OPERANDS_FOR_EACH(operand, recording, action->opcode)
		if (!check_operand(recording, operand, operand_get(action, operand), diag))
			return false;
	ARRAY_FOR_EACH(extent, action->extents) {
		if (extent->address < end ||
		    !range_within(extent->address, extent->size, UINT64_MAX))
			return diag_fail_rule(diag, status_rule(GR_E_MALFORMED),
					      "the bytes at 0x%" PRIx64
					      " must lie above those before them in the upload",
					      extent->address);
		end = extent->address + extent->size;
	}
	if (upload_size(action) > UINT32_MAX)
		return diag_fail_rule(diag, status_rule(GR_E_MALFORMED),
				      "the upload is larger than the limit of 4 GiB; split it");
	ARRAY_FOR_EACH(relocation, action->relocations)
		if (!check_relocation(recording, action, relocation, diag))
			return false;
	return true;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* `items` are structs whose first member is a name. */
static bool check_names(const char *what, const void *items, size_t count, size_t item_size,
			size_t limit, struct diag *diag)
{
	if (count > limit)
		return diag_fail(diag, "%zu %s names are more than the limit of %zu", count, what,
				 limit);
	char **names = xcalloc(count, sizeof(char *));
	bool ok = true;

	for (size_t i = 0; i < count; i++)
		names[i] = *(char *const *)((const char *)items + i * item_size);
	qsort(names, count, sizeof(char *), compare_names);
	for (size_t i = 0; i < count && ok; i++)
		ok = name_check(what, names[i], diag) &&
		     (!i || strcmp(names[i - 1], names[i]) != 0 ||
		      diag_fail(diag, "the %s name '%s' is used twice; rename one", what,
				names[i]));
	free(names);
	return ok;
}

static bool check_vector(const struct recording *recording, const struct vector *vector,
			 struct diag *diag)
{
	ARRAY_FOR_EACH(value, vector->values)
		if (value->port >= recording->ports.count ||
		    value->size != port_size(&recording->ports.items[value->port]) ||
		    (value->is_rounded &&
		     (!value->expected ||
		      recording->ports.items[value->port].type != GR_TYPE_FLOAT32)))
			return diag_fail(diag, "a value does not fit its port") ||
			       diag_at(diag, "test vector %td", vector - recording->vectors.items);
	return true;
}

static bool check_lists(const struct recording *recording, const struct entry *entry,
			struct diag *diag)
{
	uint64_t first = recording_has_init(recording),
		 own = (uint64_t)(entry - recording->entries.items);

	if (entry->needs.count > GR_MAX_ENTRIES || entry->spoils.count > GR_MAX_ENTRIES)
		return diag_fail(diag, "it names more than the limit of %d entries",
				 GR_MAX_ENTRIES);
	ARRAY_FOR_EACH(needed, entry->needs)
		if (*needed < first || *needed >= own)
			return diag_fail(diag, "it can need only entries between '" INIT_ENTRY
					       "' and itself");
	ARRAY_FOR_EACH(spoiled, entry->spoils)
		if (*spoiled < first || *spoiled >= recording->entries.count || *spoiled == own)
			return diag_fail(
				diag, "it can spoil only other entries, and not '" INIT_ENTRY "'");
	return true;
}

static bool check_parts(const struct recording *recording, struct diag *diag)
{
	if (!check_names("port", recording->ports.items, recording->ports.count,
			 sizeof(struct port), GR_MAX_PORTS, diag) ||
	    !check_names("entry", recording->entries.items, recording->entries.count,
			 sizeof(struct entry), GR_MAX_ENTRIES, diag))
		return false;
	if (recording->source && !text_is_printable(recording->source))
		return diag_fail(diag, "the name of its source is not printable text");
	ARRAY_FOR_EACH(port, recording->ports)
		if (!port_check(port, diag))
			return false;
	if (recording->most_cores > GR_MAX_CORES)
		return diag_fail(diag, "a GPU has at most %d cores", GR_MAX_CORES);
	if (recording->per_core.count && !recording->most_cores)
		return diag_fail(diag, "it has memory for each core, but no limit on the cores");
	ARRAY_FOR_EACH(vector, recording->vectors)
		if (!check_vector(recording, vector, diag))
			return false;
	ARRAY_FOR_EACH(buffer, recording->buffers)
		if (!range_within(buffer->address, buffer->size,
				  UINT64_C(1) << recording->sku->interface->address_bits))
			return diag_fail(diag,
					 "the buffer at 0x%" PRIx64
					 " lies outside the GPU's addresses",
					 buffer->address);
	ARRAY_FOR_EACH(entry, recording->entries)
		if (entry_is_init(entry) && entry != recording->entries.items)
			return diag_fail(diag, "the entry '" INIT_ENTRY "' must be the first");
	ARRAY_FOR_EACH(entry, recording->entries)
		if (!check_lists(recording, entry, diag))
			return diag_at(diag, "entry '%s'", entry->name);
	return true;
}

bool recording_check(const struct recording *recording, struct diag *diag)
{
	size_t index = 0;

	if (!check_parts(recording, diag))
		return diag_under_rule(diag, status_rule(GR_E_MALFORMED));
	ARRAY_FOR_EACH(entry, recording->entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			if (!action_check(recording, action, diag))
				return diag_at(diag, "action %zu", index);
			index++;
		}
	}
	return true;
}
