#include "runner/order.h"

#include "base/progress.h"

static void add(struct entry_order *order, const struct recording *recording,
		const struct entry *entry)
{
	uint32_t index = (uint32_t)(entry - recording->entries.items);

	ARRAY_PUSH(order->entries, index);
	order->chosen[index] = true;
}

bool entry_order_choose(struct entry_order *order, const char *file,
			const struct recording *recording, const char *const *names, size_t count,
			struct diag *diag)
{
	const struct entry *init = recording_find_entry(recording, INIT_ENTRY);

	*order = (struct entry_order){ .chosen = xcalloc(recording->entries.count, sizeof(bool)) };
	for (size_t i = 0; i < count; i++) {
		const struct entry *entry = recording_find_entry(recording, names[i]);

		if (!entry)
			return diag_fail_in(diag, file, 0,
					    "there is no entry '%s'; grdump lists them", names[i]);
		/* Nothing can run before it. */
		if (init && entry != init && !i)
			add(order, recording, init);
		add(order, recording, entry);
	}
	if (!count)
		ARRAY_FOR_EACH(entry, recording->entries)
			add(order, recording, entry);
	return true;
}

bool entries_are_only_init(const struct recording *recording, const bool *chosen)
{
	for (size_t i = recording_has_init(recording); i < recording->entries.count; i++)
		if (chosen[i])
			return false;
	return true;
}

bool entry_order_run_from(const struct entry_order *order, const struct recording *recording,
			  uint64_t rounds, struct order_place *place,
			  bool (*run)(void *context, uint32_t entry), void *context)
{
	for (; place->round < rounds; place->round++, place->next = 0) {
		for (; place->next < order->entries.count; place->next++) {
			uint32_t entry = order->entries.items[place->next];

			if ((!place->round || !entry_is_init(&recording->entries.items[entry])) &&
			    !run(context, entry))
				return false;
		}
	}
	return true;
}

bool entry_order_run(const struct entry_order *order, const struct recording *recording,
		     uint64_t rounds, bool (*run)(void *context, uint32_t entry), void *context)
{
	struct order_place place = { 0 };

	while (place.round < rounds) {
		progress_show("replaying round", place.round + 1, rounds);
		if (!entry_order_run_from(order, recording, place.round + 1, &place, run, context))
			return false;
	}
	progress_clear();
	return true;
}

void entry_order_free(struct entry_order *order)
{
	ARRAY_FREE(order->entries);
	free(order->chosen);
}
