#include "model/shader/qpu/paths.h"

#include <string.h>

#include "base/round.h"
#include "gpu/shader/qpu/qpu_flow.h"
#include "model/shader/qpu/watch.h"

enum {
	MOST_PATHS = 1024,
	JOIN_WORK = 512,
	COMPILE_WORK = 64 /* for each instruction */
};

typedef ARRAY(struct qpu_path *) path_array;

/* All that the thread has brought to the head of a loop while it was uncertain. */
struct loop_head {
	struct qpu_path *path;
	uint64_t forks, doubts; /* the counts when it was last reached */
};

struct explorer {
	const struct qpu_grid *grid;
	struct qpu_memory *memory;
	struct qpu_blocks blocks;
	struct qpu_watch watch;
	struct qpu_block **link; /* from the block that ran last, or NULL */
	path_array waiting, at_barrier, spare, all;
	ARRAY(struct loop_head) heads;
	bool has_ended; /* on some path */
	uint64_t forks;
};

static struct qpu_path *new_path(struct explorer *it)
{
	if (it->spare.count)
		return it->spare.items[--it->spare.count];
	struct qpu_path *path = xcalloc_aligned(_Alignof(struct qpu_path), sizeof(*path));

	qpu_thread_init(&path->thread, it->memory);
	ARRAY_PUSH(it->all, path);
	return path;
}

static void drop_running(struct explorer *it)
{
	ARRAY_PUSH(it->spare, it->watch.path);
	it->watch.path = NULL;
}

static bool is_idle(const struct qpu_thread *thread)
{
	const struct qpu_tmu *tmu = &thread->tmu;

	return !tmu->data_count && !tmu->config_count && !tmu->parameters_given &&
	       tmu->results_put == tmu->results_taken && !thread->at_barrier;
}

/* False if the paths differ in more than their rows. `*grew` tells if `to` now allows more. */
static bool join(struct explorer *it, struct qpu_path *to, const struct qpu_path *from, bool *grew)
{
	bool moves_stream = from->second_stream_is_dependent ||
			    to->thread.second_uniforms != from->thread.second_uniforms;

	*grew = qpu_join_rows(to, from) || (moves_stream && !to->second_stream_is_dependent);
	to->second_stream_is_dependent |= moves_stream;
	to->came_back |= from->came_back;
	it->watch.observer->work += JOIN_WORK;
	return is_idle(&to->thread) && is_idle(&from->thread) &&
	       to->thread.uniforms == from->thread.uniforms &&
	       to->thread.tmu.general == from->thread.tmu.general;
}

/* A loop that dependent branches may end is followed until a turn brings nothing new. */
static bool close_loop(struct explorer *it)
{
	struct qpu_path *path = it->watch.path;
	uint64_t doubts = it->watch.observer->doubts;
	struct loop_head *head = NULL;
	bool grew, is_new;

	ARRAY_FOR_EACH(known, it->heads)
		if (known->path->thread.place == path->thread.place)
			head = known;
	is_new = !head;
	if (is_new) {
		ARRAY_PUSH(it->heads, (struct loop_head){ .path = new_path(it) });
		head = &it->heads.items[it->heads.count - 1];
		*head->path = *path;
	} else if (head->forks == it->forks) {
		return true;
	}
	if (!join(it, head->path, path, &grew))
		return false;
	if (is_new || grew || head->doubts != doubts)
		*path = *head->path;
	else
		drop_running(it);
	head->forks = it->forks;
	head->doubts = doubts;
	return true;
}

static void forget_heads(struct explorer *it)
{
	ARRAY_FOR_EACH(head, it->heads)
		ARRAY_PUSH(it->spare, head->path);
	it->heads.count = 0;
}

/* Blocks must end where a path waits, or another would run past it. */
static bool set_aside(struct explorer *it, struct qpu_path *path)
{
	bool grew;

	it->link = NULL;
	qpu_blocks_cut(&it->blocks, qpu_place_address(path->thread.place));
	ARRAY_FOR_EACH(other, it->waiting) {
		if ((*other)->thread.place == path->thread.place) {
			ARRAY_PUSH(it->spare, path);
			return join(it, *other, path, &grew);
		}
	}
	ARRAY_PUSH(it->waiting, path);
	return it->waiting.count + it->heads.count < MOST_PATHS;
}

static bool choose_path(struct explorer *it)
{
	struct qpu_watch *watch = &it->watch;

	if (it->waiting.count) {
		if (watch->path && !set_aside(it, watch->path))
			return false;
		struct qpu_path **lowest = it->waiting.items;

		ARRAY_FOR_EACH(path, it->waiting)
			if ((*path)->thread.place < (*lowest)->thread.place)
				lowest = path;
		watch->path = *lowest;
		*lowest = it->waiting.items[--it->waiting.count];
		it->link = NULL;
	}
	watch->is_certain = !it->waiting.count && !it->has_ended;
	if (watch->is_certain)
		forget_heads(it);
	return watch->is_certain || !watch->path->came_back || close_loop(it);
}

/* Runs the rest of a block. The running path is NULL afterwards if it has ended. */
static bool finish_block(struct explorer *it, struct qpu_block *block,
			 const struct qpu_watched_step *first)
{
	const struct qpu_watched_step *step = first;
	struct qpu_path *path = it->watch.path;

	for (; step->watch; step++)
		if (!step->watch(&it->watch, step))
			return false;
	it->link = qpu_leave_block(block, &path->thread);
	path->came_back = qpu_place_address(path->thread.place) <
			  qpu_place_address(block->place) + block->words.count * QPU_ALU_SIZE;
	if (block->event == QPU_FLOW_ENDS) {
		it->has_ended = true;
		drop_running(it);
	}
	return observer_add_work(it->watch.observer, (uint64_t)(step - first) + 1) &&
	       !block->obstacle;
}

static bool prepare_block(struct explorer *it, struct qpu_block *block)
{
	block->watched = qpu_watch_steps(block, it->blocks.compiler.kernels);
	it->watch.observer->work += block->words.count * COMPILE_WORK;
	return !observer_read(it->watch.observer, SHADOW_FETCHED, qpu_place_address(block->place),
			      block->words.count * QPU_ALU_SIZE);
}

static bool run_block(struct explorer *it)
{
	struct qpu_watch *watch = &it->watch;
	struct qpu_block *block = qpu_find_block(&it->blocks, &watch->path->thread, it->link);

	watch->path->thread.branch_taken = false;
	watch->fork_step = NULL;
	if ((!block->watched && !prepare_block(it, block)) ||
	    !finish_block(it, block, block->watched))
		return false;
	/* Past an uncertain barrier, the other batches' stores would be uncertain too. */
	if (watch->path && watch->path->thread.at_barrier && !watch->is_certain)
		return false;
	if (watch->path && watch->path->thread.at_barrier && block->event == QPU_FLOW_SWITCHES) {
		watch->path->thread.at_barrier = false;
		ARRAY_PUSH(it->at_barrier, watch->path);
		watch->path = NULL;
	}
	if (!watch->fork_step)
		return true;
	struct qpu_path *first = watch->path;

	it->forks++;
	watch->path = watch->fork;
	watch->fork = new_path(it);
	return finish_block(it, block, watch->fork_step) && (!first || set_aside(it, first));
}

/* Until it has ended on every path, or reached a barrier. */
static bool run_batch(struct explorer *it, struct qpu_path *path)
{
	it->watch.path = path;
	it->has_ended = false;
	it->link = NULL;
	while (it->watch.path || it->waiting.count)
		if (!choose_path(it) || (it->watch.path && !run_block(it)))
			return false;
	return true;
}

static bool run_supergroup(struct explorer *it, uint64_t first, uint64_t count)
{
	it->at_barrier.count = 0;
	for (uint64_t batch = first; batch < first + count; batch++) {
		struct qpu_path *path = new_path(it);

		qpu_thread_start(&path->thread, it->grid, batch);
		memset(path->marks, 0, sizeof(path->marks));
		path->dispatched = qpu_may_hold(path, ROW_DISPATCHED, 0);
		path->parameters = 0;
		path->second_stream_is_dependent = false;
		if (!run_batch(it, path))
			return false;
	}
	while (it->at_barrier.count) {
		if (it->at_barrier.count != count || count > qpu_grid_threads(it->grid))
			return false;
		it->at_barrier.count = 0;
		for (size_t i = 0; i < count; i++)
			if (!run_batch(it, it->at_barrier.items[i]))
				return false;
	}
	return true;
}

bool qpu_paths_run_grid(const struct qpu_grid *grid, struct qpu_memory *memory)
{
	struct model_counters counters = { 0 };
	struct explorer it = { .grid = grid,
			       .memory = memory,
			       .blocks = { .compiler.kernels =
						   qpu_choose_kernels(&(struct model_options){ 0 }),
					   .counters = &counters },
			       .watch.observer = memory->guest.observer };
	bool ok = true;

	it.watch.fork = new_path(&it);
	qpu_blocks_start(&it.blocks, grid);
	observer_begin_grid(memory->guest.observer,
			    divide_up(grid->batches, grid->supergroup_batches));
	for (uint64_t first = 0; ok && first < grid->batches; first += grid->supergroup_batches)
		ok = observer_begin_group(memory->guest.observer) &&
		     run_supergroup(&it, first,
				    MIN(grid->supergroup_batches, grid->batches - first));
	ARRAY_FOR_EACH(path, it.all)
		free(*path);
	ARRAY_FREE(it.all);
	ARRAY_FREE(it.spare);
	ARRAY_FREE(it.at_barrier);
	ARRAY_FREE(it.waiting);
	ARRAY_FREE(it.heads);
	qpu_blocks_free(&it.blocks);
	return ok;
}
