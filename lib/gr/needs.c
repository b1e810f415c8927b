/* Whose results are in GPU memory, so that no entry runs without those that it reads. */
#include "reader.h"

/* Returns how many entries a list in an entry's record names. */
static uint64_t begin_list(const struct gr *gr, struct gr_reader *lists)
{
	return gr_has_conditions(gr) ? gr_min(gr_read_number(lists), GR_MAX_ENTRIES) : 0;
}

/* Reads the next of a list. One that is not from `init`'s successor to `end` spoils the reader. */
static uint32_t read_listed(const struct gr *gr, struct gr_reader *lists, uint32_t end)
{
	uint64_t entry = gr_read_number(lists);

	lists->overrun |= entry >= end || entry < gr_has_init(gr);
	return lists->overrun ? 0 : (uint32_t)entry;
}

enum gr_status gr_check_lists(struct gr *gr, uint32_t index, struct gr_entry *entry,
			      uint64_t *listed)
{
	struct gr_reader *lists = &entry->lists;

	for (uint64_t left = begin_list(gr, lists); left; left--, ++*listed)
		read_listed(gr, lists, index);
	for (uint64_t left = begin_list(gr, lists); left; left--, ++*listed)
		read_listed(gr, lists, gr->summary.entries);
	/* Records may not share their lists, so the work keeps step with the file's size. */
	return lists->overrun || *listed > gr->sections[GR_SECTION_ENTRIES].size ? GR_E_MALFORMED
										 : GR_OK;
}

/* Fails if an entry that it needs has less than `least`. Else its next list is what it spoils. */
static enum gr_status check_needs(struct gr *gr, uint32_t index, enum gr_results least,
				  struct gr_entry *entry)
{
	GR_TRY(gr_read_entry(gr, index, entry));
	for (uint64_t left = begin_list(gr, &entry->lists); left; left--) {
		uint32_t needed = read_listed(gr, &entry->lists, index);

		if (gr->results[needed] < least)
			return gr_fail_value(gr, GR_E_NEEDS_ENTRY, needed, gr->results[needed]);
	}
	return GR_OK;
}

enum gr_status gr_admit(struct gr *gr, uint32_t index)
{
	struct gr_entry entry;

	if (!gr_has_conditions(gr))
		return GR_OK;
	gr->fault.entry = index;
	GR_TRY(check_needs(gr, index, GR_RESULTS_READY, &entry));
	GR_TRY(gr_check_inputs(gr, index));
	for (uint64_t left = begin_list(gr, &entry.lists); left; left--) {
		uint8_t *results = &gr->results[read_listed(gr, &entry.lists, gr->summary.entries)];

		*results = (uint8_t)gr_min(*results, GR_RESULTS_OVERWRITTEN);
	}
	/* What was computed from this entry's last results is now out of date. */
	gr->results[index] = GR_RESULTS_NONE;
	for (uint32_t i = index + 1; i < gr->summary.entries; i++)
		if ((gr_has_init(gr) && !index) ||
		    check_needs(gr, i, GR_RESULTS_OVERWRITTEN, &entry))
			gr->results[i] = GR_RESULTS_NONE;
	gr_clear_fault(gr);
	return GR_OK;
}

void gr_finish(struct gr *gr, uint32_t index)
{
	gr->initialised = gr->set_up = true;
	if (gr_has_conditions(gr))
		gr->results[index] = GR_RESULTS_READY;
}
