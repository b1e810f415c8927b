/*
 * The cache lines that some of a job's threads touch. The engines run threads one batch after
 * another, and a chip runs hundreds in turns, so the caches are simulated afterwards.
 */
#ifndef MODEL_COST_SAMPLE_H
#define MODEL_COST_SAMPLE_H

#include "base/alloc.h"

enum {
	SAMPLE_LINE_SIZE = 64,
	SAMPLE_WAVES = 2,
	/* Loops repeat their pattern, so a trace keeps only so many instructions. */
	SAMPLE_LOADS = 128,
	SAMPLE_STORES = 32
};

enum access_kind {
	ACCESS_LOAD,
	ACCESS_STORE,
	ACCESS_KINDS
};

/* The first accesses of one batch of threads. */
struct access_trace {
	ARRAY(uint32_t) entries; /* Each has a line's number above the ENTRY_ bits of sample.c. */
	unsigned merged_lanes;   /* So many neighbouring lanes share an access to a line. */
	unsigned warp_lanes;
	unsigned last_lane;
	size_t first_to_merge;
	uint64_t instructions[ACCESS_KINDS], warps[ACCESS_KINDS], lines[ACCESS_KINDS];
};

/* A wave is the batches that the GPU holds at one time. Each core has a run of them. */
struct access_sample {
	ARRAY(struct access_trace) traces;
	size_t count, core_batches, wave_batches;
};

/* Each is the mean for one warp's load, and for its store. */
struct access_rates {
	double lines[ACCESS_KINDS], misses[ACCESS_KINDS]; /* These are in a core's own cache. */
	double wave_lines[ACCESS_KINDS];                  /* The wave has not yet used these. */
	double new_lines[ACCESS_KINDS];                   /* Nor did the wave before. */
};

/* Empties the sample, and gives it `count` traces. */
void sample_begin(struct access_sample *sample, size_t count, unsigned warp_lanes,
		  unsigned merged_lanes);
void sample_free(struct access_sample *sample);
struct access_rates sample_rates(const struct access_sample *sample, uint64_t cache_size);

/* An instruction's lanes must come in rising order. */
void trace_access(struct access_trace *trace, enum access_kind kind, unsigned lane,
		  uint64_t address, uint64_t size);
/* Does as trace_access() does for each of `lanes`, which must not be empty. */
void trace_batch(struct access_trace *trace, enum access_kind kind, const uint32_t *low_halves,
		 const uint32_t *high_halves, uint64_t lanes, uint64_t size);
/* Takes an instruction of a batch that is one warp, whose caller has merged the lanes in `lanes`.
 */
void trace_warp(struct access_trace *trace, enum access_kind kind, const uint32_t *addresses,
		uint32_t lanes);

static inline bool trace_wants(const struct access_trace *trace, enum access_kind kind)
{
	return trace->instructions[kind] <= (kind == ACCESS_LOAD ? SAMPLE_LOADS : SAMPLE_STORES);
}

#endif
