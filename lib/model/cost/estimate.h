/* Estimates a job's time on the chip. docs/internals/estimate.md has the method and its errors. */
#ifndef MODEL_COST_ESTIMATE_H
#define MODEL_COST_ESTIMATE_H

#include "gpu/gpu.h"
#include "model/cost/sample.h"
#include "model/cost/work.h"

/*
 * A thread that has issued this much is probably in an endless loop. Its clock then runs faster
 * through what is slow on the host, so that a timeout comes in reasonable time.
 */
enum {
	RUNAWAY_ISSUES = 1 << 20
};

/* One run of a block of instructions. */
struct block_cost {
	struct job_work work; /* This is for one thread, and one warp. */
	uint64_t runaway_cycles;
};

/* The time that a warp would have taken with a core to itself, and no miss in any cache. */
struct lone_clock {
	uint64_t cycles, issues;
};

/* How a job's warps fill the GPU. */
struct job_spread {
	uint64_t cores;
	uint64_t shares; /* The job is cut into so many parts, each for one core. */
	uint64_t warps;
	uint64_t counted_warps; /* An engine may pack small workgroups more tightly than a chip. */
	uint64_t core_warps;    /* A core holds so many at a time. */
	uint64_t special_lanes; /* Its shared unit takes so many in a cycle. It may have none. */
};

/* These two give lower bounds, by which a job's clock runs until the job ends. */
static inline uint64_t estimate_issue_cycles(const struct gpu_sku *sku, uint64_t issues,
					     uint64_t cores)
{
	return issues * sku->warp_width / (cores * sku->timing.lanes);
}

static inline void estimate_advance(struct lone_clock *clock, const struct gpu_timing *timing,
				    const struct block_cost *block)
{
	clock->issues += block->work.issues;
	clock->cycles += block->work.issues * timing->issue_latency +
			 block->work.waits * timing->l1_latency +
			 (clock->issues > RUNAWAY_ISSUES ? block->runaway_cycles : 0);
}

/* The first rounds up, so that the second gives at least the same time back. */
uint64_t estimate_cycles(const struct gpu_sku *sku, uint64_t ns);
uint64_t estimate_ns(const struct gpu_sku *sku, uint64_t cycles);

/* Returns the job's time after its start, and adds its cost to `sum`. */
uint64_t estimate_job(const struct gpu_sku *sku, const struct job_work *work,
		      const struct job_spread *spread, const struct access_sample *sample,
		      uint64_t longest_cycles, struct job_cost *sum);

#endif
