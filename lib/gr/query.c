/* Questions about a struct gr. None changes it, so the last fault survives them. */
#include "gr/internal.h"

static bool same_name(const char *recorded, const char *wanted)
{
	for (unsigned i = 0; recorded && i <= GR_MAX_NAME && recorded[i] == wanted[i]; i++)
		if (!wanted[i])
			return true;
	return false;
}

static uint32_t find(const struct gr *gr, const char *name, enum gr_section section, uint32_t count)
{
	struct gr_reader reader;

	for (uint32_t i = 0; gr->loaded && i < count; i++)
		if (same_name(gr_open_record(gr, section, i, &reader), name))
			return i;
	return GR_NONE;
}

uint32_t gr_find_port(const struct gr *gr, const char *name)
{
	return find(gr, name, GR_SECTION_PORTS, gr->summary.ports);
}

uint32_t gr_find_entry(const struct gr *gr, const char *name)
{
	return find(gr, name, GR_SECTION_ENTRIES, gr->summary.entries);
}

const char *gr_entry_name(const struct gr *gr, uint32_t entry)
{
	struct gr_reader reader;

	return gr->loaded && entry < gr->summary.entries
		       ? gr_open_record(gr, GR_SECTION_ENTRIES, entry, &reader)
		       : NULL;
}

static enum gr_status answer(void *callers, const void *ours, size_t size)
{
	return gr_give_struct(callers, ours, size) ? GR_OK : GR_E_ARGUMENT;
}

enum gr_status gr_get_port(const struct gr *gr, uint32_t port, struct gr_port_info *info)
{
	struct gr_port found;

	if (!gr->loaded || gr_read_port(gr, port, &found))
		return GR_E_ARGUMENT;
	gr_widen(&found, found.low, &found.info.low);
	gr_widen(&found, found.high, &found.info.high);
	found.info.has_result = gr->bindings[port].has_result;
	return answer(info, &found.info, sizeof(*info));
}

enum gr_status gr_get_summary(const struct gr *gr, struct gr_summary *summary)
{
	return answer(summary, &gr->summary, sizeof(*summary));
}

enum gr_status gr_get_statistics(const struct gr *gr, struct gr_statistics *statistics)
{
	return answer(statistics, &gr->statistics, sizeof(*statistics));
}

enum gr_status gr_get_fault(const struct gr *gr, struct gr_fault *fault)
{
	enum gr_status status = answer(fault, &gr->fault, sizeof(*fault));

	/* Every version of the struct has this member. */
	if (status && fault)
		fault->status = status;
	return status;
}
