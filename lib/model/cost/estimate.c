#include "model/cost/estimate.h"

#include <math.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/round.h"
#include "model/engine/fp.h"

/* A job's counts, with the rates of its sample multiplied out. */
struct job {
	const struct gpu_sku *sku;
	const struct job_work *work;
	const struct job_spread *spread;
	double lines, misses[ACCESS_KINDS], memory_bytes[ACCESS_KINDS];
	double issues;
	double cores; /* This is less than all, if the shares don't go round evenly. */
};

uint64_t estimate_cycles(const struct gpu_sku *sku, uint64_t ns)
{
	return divide_up(MIN(ns, UINT64_MAX >> 16) * sku->timing.clock_mhz, NS_PER_US);
}

uint64_t estimate_ns(const struct gpu_sku *sku, uint64_t cycles)
{
	return cycles * NS_PER_US / sku->timing.clock_mhz;
}

/* A wave finds the lines of the one before it, as far as the shared cache has room for them. */
static void count_traffic(struct job *job, const struct access_rates *rates)
{
	const double counts[ACCESS_KINDS] = { (double)job->work->loads, (double)job->work->stores };
	const struct job_spread *spread = job->spread;
	double waves =
		fmax((double)spread->warps / (double)(spread->cores * spread->core_warps), 1);
	double wave_bytes = 0;

	for (unsigned kind = 0; kind < ACCESS_KINDS; kind++)
		wave_bytes += counts[kind] * rates->wave_lines[kind] * SAMPLE_LINE_SIZE / waves;
	double kept = fmin(job->sku->timing.l2_size / fmax(wave_bytes, 1), 1) * (1 - 1 / waves);

	job->lines = (double)job->work->lookups;
	for (unsigned kind = 0; kind < ACCESS_KINDS; kind++) {
		job->lines += counts[kind] * rates->lines[kind];
		job->misses[kind] = counts[kind] * rates->misses[kind];
		job->memory_bytes[kind] =
			counts[kind] * SAMPLE_LINE_SIZE *
			(kept * rates->new_lines[kind] + (1 - kept) * rates->wave_lines[kind]);
	}
}

/* A warp that finds the shared unit busy stalls, so the slower of the two sets the pace. */
static double arithmetic_cycles(const struct job *job)
{
	double issuing = job->issues * job->sku->warp_width / job->sku->timing.lanes;
	double special = (double)job->work->special_issues * job->sku->warp_width /
			 (double)MAX(job->spread->special_lanes, 1);

	return fmax(issuing, special) / job->cores;
}

static double sustained(const struct job *job, double cycles_at_peak)
{
	return cycles_at_peak * 100 / job->sku->timing.sustained_percent;
}

static double access_cycles(const struct job *job)
{
	double bytes = (double)(job->work->loaded_bytes + job->work->stored_bytes);

	return sustained(job, (job->lines + bytes / job->sku->timing.access_bytes) / job->cores);
}

/* A line that leaves the cache before stores have filled it must be merged with the old one. */
static double cache_cycles(const struct job *job)
{
	const struct gpu_timing *timing = &job->sku->timing;
	double filled = (double)job->work->stored_bytes / SAMPLE_LINE_SIZE;

	return ((job->misses[ACCESS_LOAD] + job->misses[ACCESS_STORE]) * timing->miss_cycles +
		fmax(job->misses[ACCESS_STORE] - filled, 0) * timing->merge_cycles) /
	       job->cores;
}

static double memory_cycles(const struct job *job)
{
	const struct gpu_timing *timing = &job->sku->timing;
	double us = job->memory_bytes[ACCESS_LOAD] / timing->read_mb_per_s +
		    job->memory_bytes[ACCESS_STORE] / timing->write_mb_per_s;

	return sustained(job, us * timing->clock_mhz);
}

/* The warps that the cores hold wait at the same time. Misses in flight together cost one wait. */
static double latency_cycles(const struct job *job)
{
	const struct gpu_timing *timing = &job->sku->timing;
	double waits = (double)job->work->waits;
	double fetched = job->memory_bytes[ACCESS_LOAD] / SAMPLE_LINE_SIZE;
	double total = job->issues * timing->issue_latency + waits * timing->l1_latency +
		       fmin(job->misses[ACCESS_LOAD], waits) * timing->l2_latency +
		       fmin(fetched, waits) * timing->memory_latency;

	return total /
	       fmin((double)job->spread->warps, job->cores * (double)job->spread->core_warps);
}

/* The units overlap, but not perfectly, which the root of a sum of squares stands for. */
static double combine(const double *cycles)
{
	double stalls = fmax(cycles[BOUND_LATENCY] - cycles[BOUND_ARITHMETIC], 0);
	double squares = stalls * stalls;

	for (unsigned bound = BOUND_ARITHMETIC; bound < BOUND_LATENCY; bound++)
		squares += cycles[bound] * cycles[bound];
	return fmax(sqrt(squares), cycles[BOUND_LATENCY]);
}

uint64_t estimate_job(const struct gpu_sku *sku, const struct job_work *work,
		      const struct job_spread *spread, const struct access_sample *sample,
		      uint64_t longest_cycles, struct job_cost *sum)
{
	fenv_t callers;

	fp_use_defaults(&callers);
	struct access_rates rates = sample_rates(sample, sku->timing.l1_size);
	struct job job = {
		.sku = sku,
		.work = work,
		.spread = spread,
		.issues = (double)work->issues *
			  fmax((double)spread->warps / (double)spread->counted_warps, 1),
		.cores = (double)spread->shares / (double)divide_up(spread->shares, spread->cores),
	};

	count_traffic(&job, &rates);
	const double cycles[BOUND_COUNT] = {
		[BOUND_ARITHMETIC] = arithmetic_cycles(&job),
		[BOUND_ACCESSES] = access_cycles(&job),
		[BOUND_CACHE] = cache_cycles(&job),
		[BOUND_MEMORY] = memory_cycles(&job),
		[BOUND_LATENCY] = fmax(latency_cycles(&job), (double)longest_cycles),
	};
	struct job_cost cost = {
		.work = *work,
		.memory_bytes =
			(uint64_t)(job.memory_bytes[ACCESS_LOAD] + job.memory_bytes[ACCESS_STORE]),
		.ns = estimate_ns(sku, (uint64_t)ceil(combine(cycles))),
		.bound_ns[BOUND_START] = sku->timing.start_ns,
	};

	for (unsigned bound = BOUND_ARITHMETIC; bound < BOUND_COUNT; bound++)
		cost.bound_ns[bound] = estimate_ns(sku, (uint64_t)cycles[bound]);
	cost_add(sum, &cost);
	fesetenv(&callers);
	return cost.ns;
}
