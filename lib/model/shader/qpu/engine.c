/*
 * Supergroups run one after another, because Mesa gives them all the same shared memory. Within
 * one, the batches that the QPUs can hold take turns. Work may get ahead of the clock, but a
 * dispatch is seen to end only at its own time.
 */
#include "model/shader/qpu/executor.h"

#include <inttypes.h>

#include "model/engine/fp.h"
#include "model/shader/qpu/blocks.h"
#include "model/shader/qpu/grid.h"

enum {
	START_NS = 4000,
	BATCH_NS = 512,
	TURN_NS = 1 << 22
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
	uint64_t ns, turn_end_ns;
};

struct v3d_executor {
	struct qpu_memory memory;
	struct qpu_blocks blocks;
	struct model_counters *counters;
	struct qpu_grid grid;
	enum v3d_dispatch_state state;

	/* The wave: the batches that are on the QPUs. */
	struct batch wave[GRID_MOST_THREADS];
	uint64_t wave_start;
	unsigned wave_size, turn, waiting, done;

	/* Since the dispatch began: the clock, all batches' time, and the longest one's. */
	uint64_t now_ns, total_ns, longest_ns;
};

struct v3d_executor *v3d_executor_new(const struct model_options *options,
				      struct model_counters *counters)
{
	struct v3d_executor *executor = xcalloc(1, sizeof(*executor));

	executor->counters = executor->blocks.counters = counters;
	executor->blocks.lowering.kernels =
		options->portable_vectors ? &qpu_portable_kernels : qpu_kernels_for_host();
	executor->blocks.lowering.literal = options->reference_engine;
	executor->state = V3D_DISPATCH_DONE;
	return executor;
}

void v3d_executor_free(struct v3d_executor *executor)
{
	if (!executor)
		return;
	for (size_t i = 0; i < COUNT_OF(executor->wave); i++)
		free(executor->wave[i].thread);
	qpu_blocks_free(&executor->blocks);
	free(executor);
}

static unsigned thread_count(const struct qpu_grid *grid)
{
	return GRID_QPUS * grid->threads_per_qpu;
}

static void start_wave(struct v3d_executor *executor, uint64_t first)
{
	const struct qpu_grid *grid = &executor->grid;
	uint64_t left = MIN(grid->supergroup_batches - first % grid->supergroup_batches,
			    grid->batches - first);

	executor->wave_start = first;
	executor->wave_size = (unsigned)MIN(left, thread_count(grid));
	executor->turn = executor->waiting = executor->done = 0;
	for (unsigned i = 0; i < executor->wave_size; i++)
		executor->wave[i].state = BATCH_NEW;
}

void v3d_executor_start(struct v3d_executor *executor, const uint32_t config[V3D_DISPATCH_WORDS])
{
	executor->grid = qpu_grid_of(config);
	executor->state = V3D_DISPATCH_RUNNING;
	executor->now_ns = executor->total_ns = executor->longest_ns = 0;
	qpu_forget_uniforms(&executor->memory);
	qpu_blocks_start(&executor->blocks, executor->grid.entry,
			 2 * QPU_REGISTERS / executor->grid.threads_per_qpu);
	start_wave(executor, 0);
}

static uint64_t worked_ns(const struct v3d_executor *executor)
{
	return START_NS + MAX(executor->longest_ns, executor->total_ns / GRID_QPUS);
}

static void start_batch(struct v3d_executor *executor, struct batch *batch)
{
	if (!batch->thread) {
		batch->thread =
			xcalloc_aligned(_Alignof(struct qpu_thread), sizeof(*batch->thread));
		qpu_thread_init(batch->thread, &executor->memory);
	}
	executor->counters->core_workgroups[0] += qpu_thread_start(
		batch->thread, &executor->grid, executor->wave_start + executor->turn);
	batch->state = BATCH_READY;
	batch->ns = BATCH_NS;
	batch->turn_end_ns = TURN_NS;
	executor->total_ns += BATCH_NS;
}

/* It waits for every batch of the supergroup. They leave together, which programs can rely on. */
static bool pass_barrier(struct v3d_executor *executor)
{
	const struct qpu_grid *grid = &executor->grid;
	uint64_t first = executor->wave_start - executor->wave_start % grid->supergroup_batches;
	uint64_t members = MIN(grid->supergroup_batches, grid->batches - first);

	if (members > thread_count(grid))
		return qpu_fault(&executor->memory,
				 "a barrier waits for %" PRIu64
				 " batches, but the QPUs hold only %u",
				 members, thread_count(grid));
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

static bool next_turn(struct v3d_executor *executor)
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
static bool take_turn(struct v3d_executor *executor, uint64_t budget_ns)
{
	struct batch *batch = &executor->wave[executor->turn];
	uint64_t before_ns;
	enum qpu_stop stop;

	if (batch->state == BATCH_NEW)
		start_batch(executor, batch);
	before_ns = batch->ns;
	stop = qpu_run(&executor->blocks, batch->thread, &batch->ns,
		       MIN(batch->turn_end_ns, batch->ns + budget_ns));
	executor->total_ns += batch->ns - before_ns;
	executor->longest_ns = MAX(executor->longest_ns, batch->ns);
	if (stop == QPU_STOP_FAULT)
		return false;
	if (stop == QPU_STOP_TIME && batch->ns < batch->turn_end_ns)
		return true;
	batch->turn_end_ns = batch->ns + TURN_NS;
	if (stop == QPU_STOP_BARRIER) {
		batch->state = BATCH_WAITING;
		executor->waiting++;
	} else if (stop == QPU_STOP_END) {
		batch->state = BATCH_DONE;
		executor->done++;
	}
	return next_turn(executor);
}

void v3d_executor_advance(struct v3d_executor *executor, const struct v3d_translator *translator,
			  uint64_t slice_ns, struct v3d_dispatch_progress *progress)
{
	uint64_t start_ns = executor->now_ns, until_ns = start_ns + MIN(slice_ns, UINT64_MAX / 4);
	fenv_t callers;

	fp_use_defaults(&callers);
	qpu_memory_attach(&executor->memory, translator);
	while (executor->state == V3D_DISPATCH_RUNNING && worked_ns(executor) <= until_ns) {
		if (!executor->wave_size) {
			executor->state = V3D_DISPATCH_DONE;
		} else if (!take_turn(executor, until_ns - worked_ns(executor) + 1)) {
			*progress = executor->memory.fault;
			executor->state = progress->state;
		}
	}
	fesetenv(&callers);
	executor->now_ns = MAX(start_ns, MIN(worked_ns(executor), until_ns));
	progress->state = executor->state;
	progress->elapsed_ns = executor->now_ns - start_ns;
	progress->batches_left = executor->grid.batches - executor->wave_start - executor->done;
	if (executor->state != V3D_DISPATCH_RUNNING)
		executor->state = V3D_DISPATCH_DONE;
}
