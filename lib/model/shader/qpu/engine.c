/*
 * Supergroups run one after another, because Mesa gives them all the same shared memory. Within
 * one, the batches that the QPUs can hold take turns.
 */
#include <inttypes.h>

#include "gpu/interface/v3d/v3d.h"
#include "model/engine/fp.h"
#include "model/engine/shader_engine.h"
#include "model/shader/qpu/blocks.h"
#include "model/shader/qpu/paths.h"

enum {
	TURN_CYCLES = 1 << 21,
	/* Making machine code takes about as long as so many runs of a block's kernels. */
	HOT_RUNS = 256
};

enum batch_state {
	BATCH_NEW,
	BATCH_READY,
	BATCH_WAITING,
	BATCH_DONE
};

struct batch {
	struct qpu_thread *thread;
	enum batch_state state;
	struct lone_clock clock;
	uint64_t turn_end;
};

struct executor {
	struct qpu_memory memory;
	struct qpu_blocks blocks;
	const struct gpu_sku *sku;
	struct model_counters *counters;
	struct qpu_grid grid;

	/* The wave is the batches that are on the QPUs. */
	struct batch wave[GRID_MOST_THREADS];
	uint64_t wave_start;
	unsigned wave_size, turn, waiting, done;

	struct access_sample sample;
	uint64_t first_sampled, longest_cycles;
	uint64_t
		whole_ns; /* This is the job's estimate once every batch has ended, and 0 before. */
};

static void *create(const struct gpu_sku *sku, const struct model_options *options,
		    struct model_counters *counters)
{
	struct executor *executor = xcalloc(1, sizeof(*executor));

	executor->sku = sku;
	executor->blocks.timing = &sku->timing;
	executor->blocks.may_pass_switches = true;
	executor->counters = executor->blocks.counters = counters;
	executor->blocks.compiler.kernels = qpu_choose_kernels(options);
	executor->blocks.hot_runs = options->reference_engine ? 0
				    : options->eager_native   ? 1
							      : HOT_RUNS;
	executor->blocks.compiler.literal = options->reference_engine;
	return executor;
}

static void destroy(void *cores)
{
	struct executor *executor = cores;

	for (size_t i = 0; i < COUNT_OF(executor->wave); i++)
		free(executor->wave[i].thread);
	qpu_blocks_free(&executor->blocks);
	sample_free(&executor->sample);
	free(executor);
}

static unsigned slice_count(const struct gpu_sku *sku)
{
	return (unsigned)__builtin_popcount(sku->cores) * sku->timing.slices;
}

static void start_wave(struct executor *executor, uint64_t first)
{
	const struct qpu_grid *grid = &executor->grid;
	uint64_t left = MIN(grid->supergroup_batches - first % grid->supergroup_batches,
			    grid->batches - first);

	executor->wave_start = first;
	executor->wave_size = (unsigned)MIN(left, qpu_grid_threads(grid));
	executor->turn = executor->waiting = executor->done = 0;
	for (unsigned i = 0; i < executor->wave_size; i++)
		executor->wave[i].state = BATCH_NEW;
}

static void plan_sample(struct executor *executor)
{
	uint64_t wave = qpu_grid_threads(&executor->grid), batches = executor->grid.batches;
	uint64_t count = MIN(batches, SAMPLE_WAVES * wave);

	executor->first_sampled = (batches - count) / 2 / wave * wave;
	executor->sample.wave_batches = wave;
	executor->sample.core_batches = wave / slice_count(executor->sku);
	sample_begin(&executor->sample, count, QPU_LANES, executor->sku->timing.merged_lanes);
}

static bool start(void *cores, const struct shader_job *job)
{
	struct executor *executor = cores;

	executor->grid = qpu_grid_of(executor->sku, job->descriptor);
	executor->memory.work = (struct job_work){ 0 };
	executor->longest_cycles = executor->whole_ns = 0;
	plan_sample(executor);
	qpu_forget_uniforms(&executor->memory);
	qpu_blocks_start(&executor->blocks, &executor->grid);
	start_wave(executor, 0);
	return true;
}

static uint64_t worked_ns(const struct executor *executor)
{
	uint64_t busy = estimate_issue_cycles(executor->sku, executor->memory.work.issues,
					      slice_count(executor->sku));

	return executor->sku->timing.start_ns +
	       MAX(executor->whole_ns,
		   estimate_ns(executor->sku, MAX(executor->longest_cycles, busy)));
}

static void estimate_whole(struct executor *executor)
{
	uint64_t batches = executor->grid.batches;
	unsigned slices = slice_count(executor->sku);
	/* A slice has one special function unit, which is taken to be as wide as one QPU. */
	const struct job_spread spread = { .cores = slices,
					   .special_lanes = executor->sku->timing.lanes * slices /
							    executor->grid.qpus,
					   .shares = batches,
					   .warps = batches,
					   .counted_warps = batches,
					   .core_warps = executor->sample.core_batches };

	executor->whole_ns =
		1 + estimate_job(executor->sku, &executor->memory.work, &spread, &executor->sample,
				 executor->longest_cycles, &executor->counters->cost);
}

static void start_batch(struct executor *executor, struct batch *batch)
{
	if (!batch->thread) {
		batch->thread =
			xcalloc_aligned(_Alignof(struct qpu_thread), sizeof(*batch->thread));
		qpu_thread_init(batch->thread, &executor->memory);
	}
	executor->counters->core_workgroups[0] += qpu_thread_start(
		batch->thread, &executor->grid, executor->wave_start + executor->turn);
	batch->state = BATCH_READY;
	batch->clock = (struct lone_clock){ 0 };
	batch->turn_end = TURN_CYCLES;
	batch->thread->lane_count = 0;
	for (unsigned lane = 0; lane < QPU_LANES; lane++)
		batch->thread->lane_count += batch->thread->rows[ROW_DISPATCHED].lanes[lane] != 0;
}

/* A barrier waits for every batch of the supergroup. Programs rely on them leaving together. */
static bool pass_barrier(struct executor *executor)
{
	const struct qpu_grid *grid = &executor->grid;
	uint64_t first = executor->wave_start - executor->wave_start % grid->supergroup_batches;
	uint64_t members = MIN(grid->supergroup_batches, grid->batches - first);

	if (members > qpu_grid_threads(grid))
		return qpu_fault(&executor->memory,
				 "a barrier waits for %" PRIu64
				 " batches, but the QPUs hold only %u",
				 members, qpu_grid_threads(grid));
	if (executor->done)
		return qpu_fault(&executor->memory,
				 "a barrier waits for ever, since %u of its %u batches have ended",
				 executor->done, executor->wave_size);
	for (unsigned i = 0; i < executor->wave_size; i++) {
		executor->wave[i].state = BATCH_READY;
		executor->wave[i].thread->at_barrier = false;
		executor->wave[i].thread->in_step = true;
	}
	executor->waiting = 0;
	return true;
}

static bool next_turn(struct executor *executor)
{
	if (executor->done == executor->wave_size) {
		start_wave(executor, executor->wave_start + executor->wave_size);
		return true;
	}
	if (executor->done + executor->waiting == executor->wave_size && !pass_barrier(executor))
		return false;
	do
		executor->turn = (executor->turn + 1) % executor->wave_size;
	while (executor->wave[executor->turn].state > BATCH_READY);
	return true;
}

/* Turns end at times of the batch's own, so that results do not depend on the slices. */
static bool take_turn(struct executor *executor, uint64_t budget_ns)
{
	struct batch *batch = &executor->wave[executor->turn];
	uint64_t sampled = executor->wave_start + executor->turn - executor->first_sampled;
	enum qpu_stop stop;

	if (batch->state == BATCH_NEW)
		start_batch(executor, batch);
	executor->memory.guest.trace =
		sampled < executor->sample.count ? &executor->sample.traces.items[sampled] : NULL;
	stop = qpu_run(&executor->blocks, batch->thread, &batch->clock,
		       MIN(batch->turn_end,
			   batch->clock.cycles + estimate_cycles(executor->sku, budget_ns)));
	executor->longest_cycles = MAX(executor->longest_cycles, batch->clock.cycles);
	if (stop == QPU_STOP_FAULT)
		return false;
	if (stop == QPU_STOP_TIME && batch->clock.cycles < batch->turn_end)
		return true;
	batch->turn_end = batch->clock.cycles + TURN_CYCLES;
	if (stop == QPU_STOP_BARRIER) {
		batch->state = BATCH_WAITING;
		executor->waiting++;
	} else if (stop == QPU_STOP_END) {
		batch->state = BATCH_DONE;
		executor->done++;
	}
	return next_turn(executor);
}

static struct guest_memory *attach(void *cores, const struct guest_translator *translator)
{
	struct executor *executor = cores;

	guest_attach(&executor->memory.guest, translator, NULL);
	return &executor->memory.guest;
}

static enum job_state take_turns(struct executor *executor, uint64_t until_ns)
{
	while (worked_ns(executor) < until_ns) {
		if (executor->whole_ns)
			return JOB_DONE;
		if (!executor->wave_size)
			estimate_whole(executor);
		else if (!take_turn(executor, until_ns - worked_ns(executor)))
			return executor->memory.guest.fault.state;
	}
	return JOB_RUNNING;
}

static enum job_state observe(struct executor *executor)
{
	bool ok = qpu_paths_run_grid(&executor->grid, &executor->memory) ||
		  guest_fault(&executor->memory.guest, FAULT_BAD_JOB, "it cannot be observed");

	return ok ? JOB_DONE : JOB_FAULT;
}

static struct shader_progress run(void *cores, uint64_t until_ns)
{
	struct executor *executor = cores;
	fenv_t callers;

	/* No source says what V3D 7.1 does then. */
	if (!executor->grid.batches) {
		guest_fault(&executor->memory.guest, FAULT_BAD_JOB,
			    "a job of no batches is not modelled");
		return (struct shader_progress){ JOB_FAULT, 0, 0 };
	}
	fp_use_defaults(&callers);
	enum job_state state = executor->memory.guest.observer ? observe(executor)
							       : take_turns(executor, until_ns);

	fesetenv(&callers);
	return (struct shader_progress){ state, worked_ns(executor),
					 executor->grid.batches - executor->wave_start -
						 executor->done };
}

#define QPU_ENGINE                                                                                 \
	{                                                                                          \
		.descriptor_size = V3D_WORD_COUNT * sizeof(uint32_t), .create = create,            \
		.destroy = destroy, .attach = attach, .start = start, .run = run                   \
	}

const struct shader_engine qpu_engine = QPU_ENGINE, qpu7_engine = QPU_ENGINE;
