#include "model/cost/sample.h"

#include <limits.h>
#include <string.h>

#include "base/bytes.h"

enum {
	ENTRY_IS_STORE = 1,
	ENTRY_STARTS_INSTRUCTION = 2,
	ENTRY_LINE_SHIFT = 2,
	CACHE_WAYS = 4,
	/* A batch makes this many accesses before the next has its turn. */
	TURN_INSTRUCTIONS = 4
};

void sample_begin(struct access_sample *sample, size_t count, unsigned warp_lanes,
		  unsigned merged_lanes)
{
	while (sample->traces.count < count)
		ARRAY_PUSH(sample->traces, (struct access_trace){ 0 });
	sample->count = count;
	for (size_t i = 0; i < count; i++) {
		struct access_trace *trace = &sample->traces.items[i];

		trace->entries.count = 0;
		*trace = (struct access_trace){ .entries = trace->entries,
						.merged_lanes = merged_lanes,
						.warp_lanes = warp_lanes,
						.last_lane = UINT_MAX };
	}
}

void sample_free(struct access_sample *sample)
{
	ARRAY_FOR_EACH(trace, sample->traces)
		ARRAY_FREE(trace->entries);
	ARRAY_FREE(sample->traces);
}

static void add_line(struct access_trace *trace, enum access_kind kind, uint64_t line,
		     uint32_t flags)
{
	for (size_t i = trace->entries.count; i > trace->first_to_merge; i--)
		if (!((trace->entries.items[i - 1] ^ (uint32_t)line << ENTRY_LINE_SHIFT) >>
		      ENTRY_LINE_SHIFT))
			return;
	trace->lines[kind]++;
	ARRAY_PUSH(trace->entries, (uint32_t)line << ENTRY_LINE_SHIFT | flags | kind);
}

void trace_access(struct access_trace *trace, enum access_kind kind, unsigned lane,
		  uint64_t address, uint64_t size)
{
	uint64_t first = address / SAMPLE_LINE_SIZE, last = (address + size - 1) / SAMPLE_LINE_SIZE;
	unsigned differing = lane ^ trace->last_lane;
	bool starts = lane <= trace->last_lane;

	if (!trace_wants(trace, kind))
		return;
	trace->instructions[kind] += starts;
	if (!trace_wants(trace, kind))
		return;
	trace->last_lane = lane;
	trace->warps[kind] += starts || differing >= trace->warp_lanes;
	if (starts || differing >= trace->merged_lanes)
		trace->first_to_merge = trace->entries.count;
	add_line(trace, kind, first, starts ? ENTRY_STARTS_INSTRUCTION : 0);
	if (last != first)
		add_line(trace, kind, last, 0);
}

/*
 * `highest` is the highest line that this one could merge with, or 0. Addresses mostly rise from
 * lane to lane, so a search is seldom needed.
 */
static inline void add_later_line(struct access_trace *trace, enum access_kind kind,
				  uint64_t address, uint32_t *highest)
{
	uint32_t line = (uint32_t)(address / SAMPLE_LINE_SIZE) << ENTRY_LINE_SHIFT;

	if (line > *highest) {
		*highest = line;
		trace->lines[kind]++;
		ARRAY_PUSH(trace->entries, line | kind);
	} else if (line < *highest || !line) {
		add_line(trace, kind, address / SAMPLE_LINE_SIZE, 0);
	}
}

void trace_batch(struct access_trace *trace, enum access_kind kind, const uint32_t *low_halves,
		 const uint32_t *high_halves, uint64_t lanes, uint64_t size)
{
	unsigned lane = (unsigned)__builtin_ctzll(lanes);
	uint32_t highest = 0;

	trace_access(trace, kind, lane, (uint64_t)high_halves[lane] << 32 | low_halves[lane], size);
	if (!trace_wants(trace, kind))
		return;
	for (size_t i = trace->first_to_merge; i < trace->entries.count; i++)
		highest = MAX(highest,
			      trace->entries.items[i] >> ENTRY_LINE_SHIFT << ENTRY_LINE_SHIFT);
	while (lanes &= lanes - 1) {
		unsigned differing = lane ^ (unsigned)__builtin_ctzll(lanes);

		lane ^= differing;
		if (differing >= trace->warp_lanes)
			trace->warps[kind]++;
		if (differing >= trace->merged_lanes) {
			trace->first_to_merge = trace->entries.count;
			highest = 0;
		}
		uint64_t address = (uint64_t)high_halves[lane] << 32 | low_halves[lane];

		add_later_line(trace, kind, address, &highest);
		if (address % SAMPLE_LINE_SIZE + size > SAMPLE_LINE_SIZE)
			add_later_line(trace, kind, address + size - 1, &highest);
	}
	trace->last_lane = lane;
}

/* A line that follows itself is sure to hit, so it is counted but gets no second entry. */
void trace_warp(struct access_trace *trace, enum access_kind kind, const uint32_t *addresses,
		uint32_t lanes)
{
	uint32_t last_line = UINT32_MAX, flags = ENTRY_STARTS_INSTRUCTION | kind;
	size_t count = trace->entries.count, lines = 0;

	trace->instructions[kind] += lanes != 0;
	if (!lanes || !trace_wants(trace, kind))
		return;
	if (count + trace->warp_lanes > trace->entries.capacity)
		trace->entries.items = array_reserve(trace->entries.items, &trace->entries.capacity,
						     count + trace->warp_lanes, sizeof(uint32_t));
	for (; lanes; lanes &= lanes - 1, lines++) {
		uint32_t line = addresses[__builtin_ctz(lanes)] / SAMPLE_LINE_SIZE;

		trace->entries.items[count] = line << ENTRY_LINE_SHIFT | flags;
		count += line != last_line;
		last_line = line;
		flags = kind;
	}
	trace->entries.count = count;
	trace->warps[kind]++;
	trace->lines[kind] += lines;
}

/* The most recent line of each set comes first. A tag is a line's number plus one. */
typedef uint32_t cache_set __attribute__((vector_size(CACHE_WAYS * sizeof(uint32_t)), aligned(4)));

struct cache {
	cache_set *sets;
	size_t set_count;
};

static inline bool cache_misses(struct cache *cache, uint32_t line)
{
	/* Hashing keeps the result from depending on where the driver put the buffers. */
	size_t number = (uint64_t)(line * UINT32_C(0x9e3779b1)) * cache->set_count >> 32;
	cache_set *set = &cache->sets[number], old = *set, none = { 0 };
	cache_set hits = (cache_set)(old == line + 1);
	/* The ways after a hit stay as they are. No branch could be predicted here. */
	cache_set stay = __builtin_shufflevector(none, hits, 0, 4, 5, 6);

	stay |= __builtin_shufflevector(none, stay, 0, 4, 5, 6);
	stay |= __builtin_shufflevector(none, stay, 0, 0, 4, 5);
	*set = (old & stay) | (__builtin_shufflevector(none, old, 0, 4, 5, 6) & ~stay) |
	       (cache_set){ line + 1 };
	return !(stay | hits)[CACHE_WAYS - 1];
}

/* Returns false once the trace has ended. */
static bool take_turn(struct cache *cache, const struct access_trace *trace, size_t *position,
		      uint64_t *misses)
{
	for (unsigned instructions = 0; *position < trace->entries.count; ++*position) {
		uint32_t entry = trace->entries.items[*position];

		if (entry & ENTRY_STARTS_INSTRUCTION && instructions++ == TURN_INSTRUCTIONS)
			return true;
		misses[entry & ENTRY_IS_STORE] += cache_misses(cache, entry >> ENTRY_LINE_SHIFT);
	}
	return false;
}

static void run_core(const struct access_trace *traces, size_t count, uint64_t cache_size,
		     uint64_t *misses)
{
	struct cache cache = { .set_count = cache_size / SAMPLE_LINE_SIZE / CACHE_WAYS };
	size_t *positions = xcalloc(count, sizeof(*positions));

	cache.sets = xcalloc(cache.set_count, sizeof(*cache.sets));
	for (bool goes_on = true; goes_on;) {
		goes_on = false;
		for (size_t i = 0; i < count; i++)
			goes_on |= take_turn(&cache, &traces[i], &positions[i], misses);
	}
	free(cache.sets);
	free(positions);
}

struct totals {
	uint64_t warps[ACCESS_KINDS], lines[ACCESS_KINDS];
};

static struct totals add_up(const struct access_trace *traces, size_t count)
{
	struct totals sum = { 0 };

	for (size_t i = 0; i < count; i++) {
		for (unsigned kind = 0; kind < ACCESS_KINDS; kind++) {
			sum.warps[kind] += traces[i].warps[kind];
			sum.lines[kind] += traces[i].lines[kind];
		}
	}
	return sum;
}

static double ratio(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

/* Counts the lines that `seen` does not yet have. */
static void count_first_uses(struct cache *seen, const struct access_trace *traces, size_t count,
			     double *rates)
{
	struct totals totals = add_up(traces, count);
	uint64_t misses[ACCESS_KINDS] = { 0 };

	for (size_t i = 0; i < count; i++)
		ARRAY_FOR_EACH(entry, traces[i].entries)
			misses[*entry & ENTRY_IS_STORE] +=
				cache_misses(seen, *entry >> ENTRY_LINE_SHIFT);
	for (unsigned kind = 0; kind < ACCESS_KINDS; kind++)
		rates[kind] = ratio(misses[kind], totals.warps[kind]);
}

struct access_rates sample_rates(const struct access_sample *sample, uint64_t cache_size)
{
	const struct access_trace *traces = sample->traces.items;
	size_t wave = MIN(sample->count, sample->wave_batches);
	struct totals all = add_up(traces, sample->count), first = add_up(traces, wave);
	/* This one has so much room that it hardly forgets. */
	struct cache seen = { .set_count =
				      (all.lines[ACCESS_LOAD] + all.lines[ACCESS_STORE]) / 2 + 1 };
	uint64_t misses[ACCESS_KINDS] = { 0 };
	struct access_rates rates;

	for (size_t i = 0; i < wave; i += sample->core_batches)
		run_core(traces + i, MIN(sample->core_batches, wave - i), cache_size, misses);
	for (unsigned kind = 0; kind < ACCESS_KINDS; kind++) {
		rates.lines[kind] = ratio(all.lines[kind], all.warps[kind]);
		rates.misses[kind] = ratio(misses[kind], first.warps[kind]);
	}
	seen.sets = xcalloc(seen.set_count, sizeof(*seen.sets));
	count_first_uses(&seen, traces, wave, rates.wave_lines);
	if (sample->count > wave)
		count_first_uses(&seen, traces + wave, sample->count - wave, rates.new_lines);
	else
		memcpy(rates.new_lines, rates.wave_lines, sizeof(rates.new_lines));
	free(seen.sets);
	return rates;
}
