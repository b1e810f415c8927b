#include "model/observer.h"

enum {
	/* Groups differ, so a grid is given up early only if its first ones promise far too much.
	 */
	FORECAST_MARGIN = 8,
	GROUP_WORK = 64
};

void observer_begin_job(struct observer *observer, const gpu_spans *write_bound)
{
	for (enum shadow_set set = SHADOW_READ; set < SHADOW_SETS; set++)
		shadow_clear(&observer->shadow, set);
	observer->write_bound = write_bound;
	observer->reads_anywhere = observer->writes_anywhere = false;
}

void observer_give_up(struct observer *observer)
{
	observer->reads_anywhere = true;
	observer_write_anywhere(observer);
}

void observer_begin_grid(struct observer *observer, uint64_t group_count)
{
	shadow_unite(&observer->shadow, SHADOW_BY_EARLIER_GRID, SHADOW_WRITTEN, SHADOW_NOTHING);
	observer->work_before_grid = observer->work;
	observer->groups_begun = 0;
	observer->group_count = group_count;
}

bool observer_begin_group(struct observer *observer)
{
	uint64_t each = (observer->work - observer->work_before_grid) / ++observer->groups_begun;

	shadow_clear(&observer->shadow, SHADOW_BY_THIS_GROUP);
	observer->is_exhausted |=
		observer->work > OBSERVER_MOST_WORK ||
		each / FORECAST_MARGIN > OBSERVER_MOST_WORK / observer->group_count;
	observer->work_before_group = observer->work;
	return observer_add_work(observer, GROUP_WORK);
}

void observer_write(struct observer *observer, uint64_t address, uint64_t size, bool is_certain,
		    bool is_dependent)
{
	struct shadow *shadow = &observer->shadow;

	/* A store that may go anywhere may come after this one. */
	is_dependent |= !is_certain || observer->writes_anywhere;
	SHADOW_FOR_EACH_PIECE(piece, done, shadow, address, size) {
		if (is_certain) {
			shadow_add_bits(shadow, piece, SHADOW_WRITTEN, piece.mask);
			shadow_add_bits(shadow, piece, SHADOW_BY_THIS_GROUP, piece.mask);
		} else {
			shadow_add_bits(shadow, piece, SHADOW_MAYBE_WRITTEN, piece.mask);
			observer->doubts += shadow_bits(piece, SHADOW_DEPENDENT) != piece.mask;
		}
		if (is_dependent)
			shadow_add_bits(shadow, piece, SHADOW_DEPENDENT, piece.mask);
		else
			shadow_remove_piece(piece, SHADOW_DEPENDENT);
	}
}

void observer_write_anywhere(struct observer *observer)
{
	if (observer->writes_anywhere)
		return;
	observer->writes_anywhere = true;
	observer->doubts++;
	ARRAY_FOR_EACH(span, *observer->write_bound) {
		shadow_add(&observer->shadow, SHADOW_DEPENDENT, span->address, span->size);
		observer->work += span->size / SHADOW_WORD_BYTES;
	}
}

void observer_load(struct observer *observer, uint64_t address, uint64_t size)
{
	struct observed_access *access = &observer->access;

	if (observer_read(observer, access->is_certain ? SHADOW_READ : SHADOW_MAYBE_READ, address,
			  size))
		access->loaded_dependent = true;
	/* What an atomic operation finds depends on the order in which a chip runs the threads. */
	if (access->is_atomic) {
		access->loaded_dependent = access->stores_dependent = true;
		observer_store(observer, address, size);
	}
}

void observer_store(struct observer *observer, uint64_t address, uint64_t size)
{
	observer_write(observer, address, size, observer->access.is_certain,
		       observer->access.stores_dependent);
}
