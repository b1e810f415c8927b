/* Exact counts of what a job does, and the estimate that follows from them. */
#ifndef MODEL_COST_WORK_H
#define MODEL_COST_WORK_H

#include <stdint.h>

/* A warp is the threads that issue together: a quad or more on Mali, and a batch on V3D. */
struct job_work {
	/* These are summed over threads. Spills count as loads and stores too. */
	uint64_t instructions, loaded_bytes, stored_bytes, spilled_bytes;
	/* These are summed over warps. A lookup reads a uniform buffer, an image or a texture. */
	uint64_t issues, loads, stores, lookups, waits;
	uint64_t special_issues;    /* These go to a unit that a core's warps share. */
	uint64_t unmeasured_spills; /* These warps spill, but nothing tells which accesses do it. */
};

#define JOB_BOUNDS(X)                                                                              \
	X(START, "start")                                                                          \
	X(ARITHMETIC, "arithmetic")                                                                \
	X(ACCESSES, "load/store")                                                                  \
	X(CACHE, "cache")                                                                          \
	X(MEMORY, "memory")                                                                        \
	X(LATENCY, "latency")

#define JOB_BOUND_ITEM(name, text) BOUND_##name,
enum job_bound {
	JOB_BOUNDS(JOB_BOUND_ITEM) BOUND_COUNT
};

/* These can be added up over jobs. */
struct job_cost {
	struct job_work work;
	uint64_t memory_bytes; /* This estimates the traffic between the caches and DRAM. */
	uint64_t ns;           /* This leaves out the time to start the job. */
	uint64_t bound_ns[BOUND_COUNT]; /* Each is the time if nothing else held the job up. */
};

static inline void work_add(struct job_work *sum, const struct job_work *each, uint64_t threads,
			    uint64_t warps)
{
	sum->instructions += each->instructions * threads;
	sum->loaded_bytes += each->loaded_bytes * threads;
	sum->stored_bytes += each->stored_bytes * threads;
	sum->spilled_bytes += each->spilled_bytes * threads;
	sum->issues += each->issues * warps;
	sum->loads += each->loads * warps;
	sum->stores += each->stores * warps;
	sum->lookups += each->lookups * warps;
	sum->waits += each->waits * warps;
	sum->special_issues += each->special_issues * warps;
	sum->unmeasured_spills += each->unmeasured_spills * warps;
}

static inline void cost_add(struct job_cost *sum, const struct job_cost *part)
{
	work_add(&sum->work, &part->work, 1, 1);
	sum->ns += part->ns;
	sum->memory_bytes += part->memory_bytes;
	for (unsigned bound = 0; bound < BOUND_COUNT; bound++)
		sum->bound_ns[bound] += part->bound_ns[bound];
}

#endif
