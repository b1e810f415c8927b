#include "analysis/needs.h"

#include "analysis/flow.h"

static void add_once(entry_list *list, uint64_t index)
{
	if (!entry_list_has(list, index))
		ARRAY_PUSH(*list, index);
}

/* Adds to `passed`, for each earlier entry, the bytes that this one may take from it. */
static void find_sources(struct entry *entry, size_t index, size_t first, struct entry_flow *flows,
			 struct ranges *state, struct ranges *passed)
{
	struct ranges wanted = { 0 };

	ranges_add_difference(&wanted, &flows[index].inherited, state);
	for (size_t source = index; source-- > first && wanted.list.count;) {
		struct ranges rest = { 0 };

		if (!ranges_meet(&wanted, &flows[source].written))
			continue;
		add_once(&entry->needs, source);
		ranges_add_common(&passed[source], &wanted, &flows[source].written);
		ranges_add_difference(&rest, &wanted, &flows[source].replaced);
		ranges_free(&wanted);
		wanted = rest;
	}
	ranges_free(&wanted);
}

/* If an entry in between spoils part of what is needed, it takes the need over, and is needed. */
static void pass_needs_on(struct entry *entries, size_t index)
{
	entry_list direct = entries[index].needs;

	entries[index].needs = (entry_list){ 0 };
	ARRAY_FOR_EACH(needed, direct) {
		for (size_t between = *needed + 1; between < index; between++) {
			if (entry_list_has(&entries[between].spoils, *needed)) {
				add_once(&entries[between].needs, *needed);
				*needed = between;
			}
		}
		add_once(&entries[index].needs, *needed);
	}
	ARRAY_FREE(direct);
}

void recording_find_needs(struct recording *recording, footprint_array *footprints,
			  const struct ranges *more_state)
{
	size_t first = recording_has_init(recording), count = recording->entries.count;
	struct entry *entries = recording->entries.items;
	struct entry_flow *flows = flows_find(recording, footprints);
	struct ranges state = { 0 }, *passed = xcalloc(count, sizeof(*passed));

	ranges_add_all(&state, more_state);
	ARRAY_FOR_EACH(port, recording->ports)
		if (port->role == GR_ROLE_STATE)
			ranges_add(&state, port->address, port_span(port));
	for (size_t i = first; i < count; i++)
		find_sources(&entries[i], i, first, flows, &state, passed);
	for (size_t source = first; source < count; source++) {
		for (size_t i = first; i < count && passed[source].list.count; i++)
			if (i != source && ranges_meet(&passed[source], &flows[i].replaced))
				add_once(&entries[i].spoils, source);
		ranges_free(&passed[source]);
	}
	for (size_t i = first; i < count; i++)
		pass_needs_on(entries, i);
	free(passed);
	ranges_free(&state);
	flows_free(flows, count);
}
