#include "model/engine/simt/dispatch.h"

#include <stdatomic.h>
#include <string.h>

#include "model/engine/fp.h"
#include "model/engine/simt/paths.h"
#include "model/engine/pool.h"
#include "model/engine/simt/task.h"

enum {
	MAX_WORKERS = 64,
	MAX_PROGRAMS = 512,
	/* Workers add up their time this often. It is some tens of microseconds of the host's. */
	REPORT_THREAD_NS = 1 << 21
};

#define NO_STREAM UINT64_MAX

struct worker {
	struct task task;
	uint64_t job; /* which of the dispatch's jobs it has joined */
	uint64_t attachment;
	uint64_t stream, next_task, end_task;
	bool in_task;
	uint64_t core_workgroups[MODEL_MAX_CORES];
};

struct dispatch {
	struct grid grid;
	const struct gpu_sku *sku;
	struct model_counters *counters;
	ARRAY(struct program *) programs;

	const struct mali_translator *translator;
	pthread_mutex_t translator_lock;
	uint64_t attachment, job; /* counts */

	struct pool *pool;
	unsigned worker_count;
	struct worker *workers[MAX_WORKERS];
	bool helped; /* in this run */
	bool helpers_paused;

	uint64_t until_ns, longest_ns;
	_Atomic uint64_t next_stream, thread_ns;
	_Atomic uint64_t faulted_stream; /* the lowest; the ones above it need not run */
};

static struct worker *ready_worker(struct dispatch *dispatch, unsigned index)
{
	struct worker *worker = dispatch->workers[index];

	if (!worker)
		worker = dispatch->workers[index] =
			xcalloc_aligned(_Alignof(struct worker), sizeof(*worker));
	if (worker->attachment != dispatch->attachment)
		pages_begin(&worker->task.running.pages, dispatch->translator,
			    &dispatch->translator_lock);
	worker->attachment = dispatch->attachment;
	return worker;
}

static void join_job(struct dispatch *dispatch, struct worker *worker)
{
	worker->job = dispatch->job;
	worker->stream = NO_STREAM;
	worker->in_task = false;
	worker->task.thread_ns = worker->task.longest_ns = 0;
	worker->task.running.pages.fault.state = MALI_CHAIN_RUNNING;
	task_join(&worker->task, &dispatch->grid);
}

/* A full GPU overlaps this many threads. */
static uint64_t busy_ns(const struct dispatch *dispatch)
{
	return dispatch->thread_ns /
	       ((uint64_t)dispatch->grid.core_count * dispatch->sku->threads_per_core);
}

/* Atomics must happen in one order, whatever the host. */
static void call_helpers(struct dispatch *dispatch)
{
	uint64_t taken = dispatch->next_stream, streams = dispatch->grid.stream_count;
	uint64_t wanted = dispatch->helpers_paused ? MAX_WORKERS : streams - MIN(taken, streams);

	dispatch->helped = true;
	if (!dispatch->grid.program->has_global_atomics && wanted && dispatch->worker_count > 1)
		pool_start(dispatch->pool, (unsigned)MIN(wanted, dispatch->worker_count - 1));
}

static void report_time(struct dispatch *dispatch, struct worker *worker)
{
	dispatch->thread_ns += worker->task.thread_ns;
	worker->task.thread_ns = 0;
}

static bool start_task(struct dispatch *dispatch, struct worker *worker)
{
	if (worker->stream == NO_STREAM) {
		uint64_t stream = dispatch->next_stream++;

		if (stream >= dispatch->grid.stream_count)
			return false;
		worker->stream = stream;
		worker->next_task = grid_stream_start(&dispatch->grid, stream);
		worker->end_task = grid_stream_start(&dispatch->grid, stream + 1);
	}
	task_start(&worker->task, grid_place(&dispatch->grid, worker->stream, worker->next_task++));
	worker->in_task = true;
	return true;
}

static void finish_task(struct worker *worker)
{
	worker->core_workgroups[worker->task.place.core] += worker->task.place.group_count;
	worker->in_task = false;
	if (worker->next_task == worker->end_task)
		worker->stream = NO_STREAM;
}

static void note_fault(struct dispatch *dispatch, uint64_t stream)
{
	uint64_t lowest = dispatch->faulted_stream;

	while (stream < lowest &&
	       !atomic_compare_exchange_weak(&dispatch->faulted_stream, &lowest, stream))
		continue;
}

/* False when it should stop. A small job is over before it is worth waking a helper. */
static bool run_one_task(struct dispatch *dispatch, struct worker *worker)
{
	enum task_state state;

	if ((!worker->in_task && !start_task(dispatch, worker)) ||
	    worker->stream >= dispatch->faulted_stream)
		return false;
	state = task_run(&worker->task, dispatch->until_ns);
	if (state == TASK_FAULTED)
		note_fault(dispatch, worker->stream);
	if (state != TASK_DONE)
		return false;
	finish_task(worker);
	if (worker->task.thread_ns < REPORT_THREAD_NS)
		return true;
	report_time(dispatch, worker);
	if (busy_ns(dispatch) >= dispatch->until_ns)
		return false;
	if (!dispatch->helped)
		call_helpers(dispatch);
	return true;
}

static void work(void *context, unsigned index)
{
	struct dispatch *dispatch = context;
	struct worker *worker = ready_worker(dispatch, index);
	fenv_t callers;

	if (worker->job != dispatch->job)
		join_job(dispatch, worker);
	fp_use_defaults(&callers);
	while (run_one_task(dispatch, worker))
		continue;
	fesetenv(&callers);
	report_time(dispatch, worker);
}

struct dispatch *dispatch_new(const struct gpu_sku *sku, const struct model_options *options,
			      struct model_counters *counters)
{
	struct dispatch *dispatch = xcalloc_aligned(_Alignof(struct dispatch), sizeof(*dispatch));
	unsigned threads = options->host_threads ? options->host_threads : pool_processors();

	dispatch->sku = sku;
	dispatch->counters = counters;
	dispatch->grid.engine = options->portable_vectors ? &portable_engine : &fast_engine;
	if (options->reference_engine)
		dispatch->grid.engine = &reference_engine;
	dispatch->worker_count = MIN(threads, MAX_WORKERS);
	dispatch->pool = pool_new(work, dispatch);
	pthread_mutex_init(&dispatch->translator_lock, NULL);
	return dispatch;
}

static void forget_programs(struct dispatch *dispatch)
{
	ARRAY_FOR_EACH(program, dispatch->programs)
		program_free(*program);
	ARRAY_FREE(dispatch->programs);
}

void dispatch_free(struct dispatch *dispatch)
{
	pool_free(dispatch->pool);
	for (unsigned i = 0; i < MAX_WORKERS; i++) {
		if (dispatch->workers[i])
			task_release(&dispatch->workers[i]->task);
		free(dispatch->workers[i]);
	}
	forget_programs(dispatch);
	pthread_mutex_destroy(&dispatch->translator_lock);
	free(dispatch);
}

static struct pages *caller_pages(struct dispatch *dispatch)
{
	return &ready_worker(dispatch, 0)->task.running.pages;
}

struct pages *dispatch_attach(struct dispatch *dispatch, const struct mali_translator *translator)
{
	dispatch->translator = translator;
	dispatch->attachment++;
	return caller_pages(dispatch);
}

static const struct program *find_program(struct dispatch *dispatch, uint64_t entry)
{
	struct gpu_memory code = pages_code(caller_pages(dispatch));
	struct program *made;

	ARRAY_FOR_EACH(program, dispatch->programs)
		if ((*program)->shader.entry == entry && program_is_current(*program, &code))
			return *program;
	if (dispatch->programs.count == MAX_PROGRAMS)
		forget_programs(dispatch);
	made = program_new(dispatch->sku, &code, entry);
	dispatch->grid.engine->prepare(made);
	dispatch->counters->shaders_decoded++;
	ARRAY_PUSH(dispatch->programs, made);
	return made;
}

bool dispatch_start(struct dispatch *dispatch, const uint8_t *job, uint32_t cores, uint64_t now_ns)
{
	struct grid *grid = &dispatch->grid;

	dispatch->job++;
	dispatch->helpers_paused = false;
	dispatch->next_stream = dispatch->thread_ns = dispatch->longest_ns = 0;
	dispatch->faulted_stream = NO_STREAM;
	if (!grid_read(grid, dispatch->sku, job, caller_pages(dispatch)))
		return false;
	if (!grid->shader)
		return true;
	grid->bindings.start_ns = now_ns;
	grid->program = find_program(dispatch, grid->shader);
	return grid_plan(grid, cores & dispatch->sku->cores, caller_pages(dispatch));
}

static void collect(struct dispatch *dispatch, struct worker *worker)
{
	dispatch->longest_ns = MAX(dispatch->longest_ns, worker->task.longest_ns);
	for (unsigned i = 0; i < MODEL_MAX_CORES; i++)
		dispatch->counters->core_workgroups[i] += worker->core_workgroups[i];
	memset(worker->core_workgroups, 0, sizeof(worker->core_workgroups));
}

static enum mali_chain_state observe(struct dispatch *dispatch)
{
	struct worker *worker = ready_worker(dispatch, 0);
	struct batch *batch = &worker->task.running;
	fenv_t callers;

	join_job(dispatch, worker);
	fp_use_defaults(&callers);
	bool ok = paths_run_grid(&dispatch->grid, batch) ||
		  pages_job_fault(&batch->pages, MALI_EXCEPTION_JOB_CONFIG_FAULT,
				  "it cannot be observed");

	fesetenv(&callers);
	return ok ? MALI_CHAIN_DONE : MALI_CHAIN_JOB_FAULT;
}

/* A fault counts only once every stream before it has ended, as it would on one host thread. */
enum mali_chain_state dispatch_run(struct dispatch *dispatch, uint64_t until_ns, uint64_t *taken_ns)
{
	*taken_ns = 0;
	/* Mesa gives an empty shader the address 0, where Bifrost ends a thread successfully. */
	if (!dispatch->grid.shader)
		return MALI_CHAIN_DONE;
	const struct worker *first = NULL;
	struct pages *pages = caller_pages(dispatch);

	if (pages->observer)
		return observe(dispatch);
	dispatch->until_ns = until_ns;
	dispatch->helped = false;
	if (dispatch->helpers_paused)
		call_helpers(dispatch);
	pool_run(dispatch->pool);
	dispatch->helpers_paused = false;
	for (unsigned i = 0; i < dispatch->worker_count; i++) {
		struct worker *worker = dispatch->workers[i];

		if (!worker || worker->job != dispatch->job)
			continue;
		collect(dispatch, worker);
		dispatch->helpers_paused |= i && worker->stream != NO_STREAM;
		if (worker->stream < (first ? first->stream : NO_STREAM))
			first = worker;
	}
	*taken_ns = MAX(busy_ns(dispatch), dispatch->longest_ns);
	if (first && first->stream == dispatch->faulted_stream) {
		pages->fault = first->task.running.pages.fault;
		return pages->fault.state;
	}
	return first || dispatch->next_stream < dispatch->grid.stream_count ? MALI_CHAIN_RUNNING
									    : MALI_CHAIN_DONE;
}
