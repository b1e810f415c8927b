#include "model/engine/observer.h"

enum {
	/* Groups differ, so a grid is given up early only if its first ones promise far too much.
	 */
	FORECAST_MARGIN = 8,
	GROUP_WORK = 64,
	INSTRUCTION_BITS = 48,
	WORD = sizeof(uint32_t)
};

void observer_begin_job(struct observer *observer, const gpu_spans *write_bound)
{
	for (enum shadow_set set = SHADOW_READ; set < SHADOW_SETS; set++)
		shadow_clear(&observer->shadow, set);
	observer->write_bound = write_bound;
	observer->grids_begun = 0;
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
	observer->work += observer->shadow.holders[SHADOW_WRITTEN].count * SHADOW_PAGE_WORDS;
	observer->work_before_grid = observer->work;
	observer->grids_begun++;
	observer->groups_begun = 0;
	observer->group_count = group_count;
}

bool observer_begin_group(struct observer *observer)
{
	uint64_t each = (observer->work - observer->work_before_grid) / ++observer->groups_begun;

	shadow_clear(&observer->shadow, SHADOW_BY_THIS_GROUP);
	observer->is_exhausted |=

		each / FORECAST_MARGIN > observer->most_work / observer->group_count;
	observer->work_before_group = observer->work;
	return observer_add_work(observer, GROUP_WORK);
}

static void tell_listener(const struct observer *observer, uint64_t address, uint64_t size)
{
	if (observer->listen)
		observer->listen(observer->listener,
				 observer->grids_begun << INSTRUCTION_BITS | observer->instruction,
				 address, size);
}

uint64_t observer_read(struct observer *observer, enum shadow_set set, uint64_t address,
		       uint64_t size)
{
	uint64_t dependent = 0;

	observer->work += size / sizeof(uint64_t);
	if (set != SHADOW_FETCHED)
		tell_listener(observer, address, size);
	SHADOW_FOR_EACH_PIECE(piece, done, &observer->shadow, address, size) {
		uint64_t bits = shadow_bits(piece, SHADOW_DEPENDENT) >>
				(address + done) % SHADOW_WORD_BYTES;

		shadow_add_bits(&observer->shadow, piece, set,
				piece.mask & ~shadow_bits(piece, SHADOW_BY_THIS_GROUP) &
					~shadow_bits(piece, SHADOW_BY_EARLIER_GRID));
		dependent |= bits << done % 64 | bits >> -done % 64;
	}
	return dependent;
}

/* This is where most of the time goes. Most loads read bytes that the job has met before. */
static void read_lanes(struct observer *observer, enum shadow_set set, const uint64_t *addresses,
		       uint64_t lanes, unsigned size, uint64_t *words)
{
	const uint64_t all = (UINT64_C(1) << size) - 1;
	const bool is_heard = observer->listen;
	uint64_t whole = 0;

	for (; lanes; lanes &= lanes - 1) {
		uint64_t address = addresses[__builtin_ctzll(lanes)], lane = lanes & -lanes;
		const struct shadow_page *page =
			shadow_page(&observer->shadow, address / GPU_PAGE_SIZE);
		uint64_t word = address % GPU_PAGE_SIZE / SHADOW_WORD_BYTES;
		uint64_t first = address % SHADOW_WORD_BYTES;
		uint64_t met = page->sets[set][word] | page->sets[SHADOW_BY_THIS_GROUP][word];
		uint64_t bytes = page->sets[SHADOW_DEPENDENT][word] >> first & all;

		if ((met >> first & all) != all || is_heard)
			bytes = observer_read(observer, set, address, size);
		if (bytes == all)
			whole |= lane;
		else
			for (unsigned i = 0; bytes; i++, bytes >>= WORD)
				words[i] |= bytes % (1 << WORD) ? lane : 0;
	}
	for (unsigned i = 0; i * WORD < size; i++)
		words[i] |= whole;
}

void observer_read_lanes(struct observer *observer, const uint64_t *addresses, uint64_t lanes,
			 uint64_t uncertain, unsigned size, uint64_t *words)
{
	read_lanes(observer, SHADOW_READ, addresses, lanes & ~uncertain, size, words);
	if (lanes & uncertain)
		read_lanes(observer, SHADOW_MAYBE_READ, addresses, lanes & uncertain, size, words);
}

void observer_write(struct observer *observer, uint64_t address, uint64_t size, bool is_certain,
		    bool is_dependent)
{
	struct shadow *shadow = &observer->shadow;

	tell_listener(observer, address, size);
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

void observer_write_lanes(struct observer *observer, const uint64_t *addresses, uint64_t lanes,
			  uint64_t uncertain, unsigned size, const uint64_t *words)
{
	for (unsigned first = 0, end; first * WORD < size; first = end) {
		for (end = first + 1; end * WORD < size && words[end] == words[first];)
			end++;
		for (uint64_t rest = lanes; rest; rest &= rest - 1) {
			int lane = __builtin_ctzll(rest);

			observer_write(observer, addresses[lane] + first * WORD,
				       MIN(size, end * WORD) - first * WORD,
				       !(uncertain >> lane & 1), words[first] >> lane & 1);
		}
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
		access->loaded_dependent = access->stores_dependent = !observer->is_concrete;
		observer_store(observer, address, size);
	}
}

void observer_store(struct observer *observer, uint64_t address, uint64_t size)
{
	observer_write(observer, address, size, observer->access.is_certain,
		       observer->access.stores_dependent);
}
