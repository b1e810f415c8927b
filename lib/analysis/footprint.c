#include "analysis/footprint.h"

#include "analysis/byteset.h"

bool footprints_find(const struct recording *recording, const struct footprint_options *options,
		     footprint_array *footprints, struct diag *diag)
{
	if (!footprints_bound(recording, footprints, diag))
		return false;
	footprints_observe(recording, options, footprints);
	return true;
}

struct ranges footprints_written_data(footprint_array *footprints)
{
	struct byteset written = { 0 };
	struct ranges data = { 0 };

	ARRAY_FOR_EACH(footprint, *footprints)
		byteset_add_all(&written, touched_at_most(&footprint->writes));
	ARRAY_FOR_EACH(footprint, *footprints)
		byteset_remove_all(&written, &footprint->control);
	RANGES_FOR_EACH(part, byteset_first_inside, &written, 0, UINT64_MAX)
		ranges_add_range(&data, part);
	byteset_free(&written);
	return data;
}

static void move_part(struct ranges *ranges, struct range from, uint64_t distance)
{
	struct ranges moved = { 0 };

	if (!ranges_touch(ranges, from.start, from.end - from.start))
		return;
	RANGES_FOR_EACH(part, ranges_first_inside, ranges, 0, from.start)
		ranges_add_range(&moved, part);
	RANGES_FOR_EACH(part, ranges_first_inside, ranges, from.end, UINT64_MAX)
		ranges_add_range(&moved, part);
	RANGES_FOR_EACH(part, ranges_first_inside, ranges, from.start, from.end)
		ranges_add(&moved, part.start + distance, part.end - part.start);
	ranges_merge(&moved);
	ranges_free(ranges);
	*ranges = moved;
}

void footprint_move(struct footprint *footprint, struct range from, uint64_t distance)
{
	move_part(touched_at_most(&footprint->reads), from, distance);
	move_part(touched_at_most(&footprint->writes), from, distance);
	move_part(&footprint->control, from, distance);
	move_part(&footprint->status, from, distance);
	move_part(&footprint->dependent, from, distance);
}

void footprints_free(footprint_array *footprints)
{
	ARRAY_FOR_EACH(footprint, *footprints) {
		ranges_free(touched_at_most(&footprint->reads));
		ranges_free(touched_at_most(&footprint->writes));
		ranges_free(&footprint->control);
		ranges_free(&footprint->status);
		ranges_free(&footprint->dependent);
	}
	ARRAY_FREE(*footprints);
}
