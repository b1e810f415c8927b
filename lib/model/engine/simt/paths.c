#include "model/engine/simt/paths.h"

#include <string.h>

#include "model/engine/simt/watch.h"

enum {
	MOST_PATHS = 1024,
	JOIN_WORK = 64
};

struct path {
	uint32_t block;
	lane_mask lanes;
	bool came_back; /* It has come from a higher address. */
	struct row *rows;
	lane_mask *dependent;
	/* A loop's head has the counts from when it was last reached. */
	uint64_t forks, doubts;
};

typedef ARRAY(struct path) path_array;

struct explorer {
	const struct grid *grid;
	struct watch watch;
	struct path running; /* This path uses the batch's own rows. */
	path_array waiting;
	path_array *at_barrier;
	path_array heads; /* Each has all that uncertain threads brought to a loop's head. */
	path_array spare;
	lane_mask ended;
	uint64_t forks;
};

static const struct block *block_at(const struct explorer *it, uint32_t index)
{
	return &it->grid->program->blocks.items[index];
}

static lane_mask lanes_of(const path_array *paths)
{
	lane_mask lanes = 0;

	ARRAY_FOR_EACH(path, *paths)
		lanes |= path->lanes;
	return lanes;
}

static struct path *lowest(const path_array *paths)
{
	struct path *found = paths->items;

	ARRAY_FOR_EACH(path, *paths)
		if (path->block < found->block)
			found = path;
	return paths->count ? found : NULL;
}

static struct path *path_at(struct explorer *it, path_array *paths, uint32_t block)
{
	struct path path = { .block = block };

	ARRAY_FOR_EACH(known, *paths)
		if (known->block == block)
			return known;
	if (it->spare.count) {
		path.rows = it->spare.items[--it->spare.count].rows;
		path.dependent = it->spare.items[it->spare.count].dependent;
	} else {
		path.rows =
			xcalloc_aligned(_Alignof(struct row), BATCH_REGISTERS * sizeof(struct row));
		path.dependent = xcalloc(BATCH_REGISTERS, sizeof(lane_mask));
	}
	ARRAY_PUSH(*paths, path);
	return &paths->items[paths->count - 1];
}

static void discard(struct explorer *it, path_array *paths, struct path *path)
{
	ARRAY_PUSH(it->spare, *path);
	*path = paths->items[--paths->count];
}

static lane_mask differing(const struct row *a, const struct row *b, lane_mask lanes)
{
	lane_mask found = 0;

	if (lanes && memcmp(a, b, sizeof(*a)) != 0)
		FOR_EACH_BIT(lane, lanes)
			found |= (lane_mask)(a->lanes[lane] != b->lanes[lane]) << lane;
	return found;
}

static void blend(struct row *restrict to, const struct row *from, const struct row *chosen)
{
	for (unsigned lane = 0; lane < BATCH_LANES; lane++)
		to->lanes[lane] ^= (to->lanes[lane] ^ from->lanes[lane]) & chosen->lanes[lane];
}

/* Brings some threads of one path to another. Returns whether that one now allows more. */
static bool join(struct explorer *it, struct path *to, const struct path *from, lane_mask lanes)
{
	lane_mask fresh = lanes & ~to->lanes, grown = fresh;
	struct row chosen;

	for (unsigned lane = 0; lane < BATCH_LANES; lane++)
		chosen.lanes[lane] = -(uint32_t)(fresh >> lane & 1);
	FOR_EACH_BIT(number, block_at(it, to->block)->live_in) {
		lane_mask before = to->dependent[number] & to->lanes;
		lane_mask after = before | (from->dependent[number] & lanes);

		after |= differing(&to->rows[number], &from->rows[number],
				   lanes & to->lanes & ~after);
		blend(&to->rows[number], &from->rows[number], &chosen);
		to->dependent[number] = after;
		grown |= after & ~before;
	}
	to->lanes |= lanes;
	it->watch.observer->work += JOIN_WORK;
	return grown;
}

/* Sends on some threads of the running path, which has run its block. */
static void send(struct explorer *it, uint32_t to, lane_mask lanes)
{
	uint32_t from = it->running.block;

	if (to == BLOCK_END) {
		it->ended |= lanes;
	} else if (lanes) {
		struct path *path = path_at(
			it, block_at(it, from)->barrier ? it->at_barrier : &it->waiting, to);

		path->came_back |= to <= from;
		join(it, path, &it->running, lanes);
	}
}

static bool send_computed(struct explorer *it, const struct block *block, lane_mask lanes)
{
	const struct row *targets = &it->running.rows[ROW_TARGET];

	if (lanes & it->running.dependent[ROW_TARGET])
		return false;
	while (lanes) {
		uint32_t target = targets->lanes[__builtin_ctzll(lanes)], to;
		struct row same;

		row_fill(&same, target);
		lane_mask others = differing(targets, &same, lanes);

		if (!program_find_target(it->grid->program, block, target, &to))
			return false;
		send(it, to, lanes & ~others);
		lanes = others;
	}
	return true;
}

/* The threads with the lower address stay in the batch's rows, unless another path is lower. */
static bool leave_block(struct explorer *it, const struct block *block)
{
	struct path *running = &it->running;
	lane_mask both = it->watch.both_ways;
	lane_mask taken = block->branches ? (it->watch.batch->taken & running->lanes) | both : 0;
	struct path stays = { .block = block->next, .lanes = (running->lanes & ~taken) | both };

	it->forks += both != 0;
	it->watch.has_forked |= both != 0;
	if (block->target == BLOCK_COMPUTED) {
		if (!send_computed(it, block, taken))
			return false;
	} else if (taken && (!stays.lanes || block->target < block->next)) {
		send(it, stays.block, stays.lanes);
		stays = (struct path){ .block = block->target, .lanes = taken };
	} else {
		send(it, block->target, taken);
	}
	const struct path *other = lowest(&it->waiting);

	if (block->barrier || stays.block == BLOCK_END || (other && other->block < stays.block)) {
		send(it, stays.block, stays.lanes);
		stays.lanes = 0;
	}
	running->came_back = stays.block <= running->block;
	running->block = stays.block;
	running->lanes = stays.lanes;
	return it->waiting.count + it->heads.count < MOST_PATHS;
}

/* A loop that dependent branches may end is followed until a turn brings nothing new. */
static void close_loop(struct explorer *it, lane_mask lanes)
{
	struct path *head = path_at(it, &it->heads, it->running.block);
	uint64_t doubts = it->watch.observer->doubts;

	if (head->forks == it->forks)
		return;
	if (join(it, head, &it->running, lanes) || head->doubts != doubts) {
		join(it, &it->running, head, lanes);
		head->doubts = doubts;
	} else {
		it->running.lanes &= ~lanes;
	}
	head->forks = it->forks;
}

static void enter_block(struct explorer *it)
{
	struct path *running = &it->running, *other = lowest(&it->waiting);

	if (other && (!running->lanes || other->block == running->block)) {
		running->came_back = other->came_back || (running->lanes && running->came_back);
		running->block = other->block;
		join(it, running, other, other->lanes);
		discard(it, &it->waiting, other);
	}
	lane_mask elsewhere = lanes_of(&it->waiting) | lanes_of(it->at_barrier);

	it->watch.uncertain = running->lanes & (elsewhere | it->ended);
	ARRAY_FOR_EACH(head, it->heads)
		head->lanes &= ~running->lanes | it->watch.uncertain;
	if (running->came_back && it->watch.uncertain)
		close_loop(it, it->watch.uncertain);
	it->watch.batch->active = running->lanes;
	it->watch.batch->live = running->lanes | elsewhere;
}

/* Runs a batch until all its threads have ended or reached a barrier. */
static bool run_batch(struct explorer *it)
{
	while (it->running.lanes || it->waiting.count) {
		enter_block(it);
		const struct block *block = block_at(it, it->running.block);

		if (!it->running.lanes)
			continue;
		/* Past an uncertain barrier, the other batches' stores would be uncertain too. */
		if (block->problem || (block->barrier && it->watch.uncertain) ||
		    !watch_block(&it->watch, block) || !leave_block(it, block))
			return false;
	}
	while (it->heads.count)
		discard(it, &it->heads, it->heads.items);
	return true;
}

static bool run_task(struct explorer *it, struct task_place place, path_array *at_barrier)
{
	const struct grid *grid = it->grid;
	bool is_waiting = true;

	it->watch.has_forked = false;
	for (bool first = true; is_waiting; first = false) {
		is_waiting = false;
		for (unsigned i = 0; i < grid->task_batches; i++) {
			path_array released = at_barrier[i];

			at_barrier[i] = it->waiting;
			it->waiting = released;
			it->at_barrier = &at_barrier[i];
			it->ended = 0;
			grid_locate_batch(grid, &place, i, it->running.rows);
			if (first) {
				memset(it->running.dependent, 0,
				       BATCH_REGISTERS * sizeof(lane_mask));
				it->running.block = grid->program->entry;
				it->running.lanes =
					grid_start_batch(grid, &place, i, it->running.rows);
			}
			if (!run_batch(it))
				return false;
			is_waiting |= at_barrier[i].count;
		}
	}
	return true;
}

static void read_uniforms(struct explorer *it)
{
	const struct bindings *bindings = &it->grid->bindings;

	ARRAY_FOR_EACH(fixed, it->grid->program->fixed_rows)
		if (fixed->is_uniform && fixed->value < bindings->uniform_count &&
		    observer_read(it->watch.observer, SHADOW_FETCHED,
				  bindings->uniforms_address + fixed->value * sizeof(uint32_t),
				  sizeof(uint32_t)))
			it->watch.dependent[fixed->row] = UINT64_MAX;
}

static void free_paths(path_array *paths)
{
	ARRAY_FOR_EACH(path, *paths) {
		free(path->rows);
		free(path->dependent);
	}
	ARRAY_FREE(*paths);
}

bool paths_run_grid(const struct grid *grid, struct batch *batch)
{
	struct observer *observer = batch->memory.observer;
	lane_mask *dependent = xcalloc(grid->program->row_count, sizeof(*dependent));
	struct explorer it = { .grid = grid,
			       .watch = { observer, batch, simt_choose_kernels(false), dependent },
			       .running = { .rows = batch->rows, .dependent = dependent } };
	path_array at_barrier[MAX_TASK_BATCHES] = { 0 };
	uint64_t stream = 0;
	bool ok = true;

	observer_begin_grid(observer, grid->task_count);
	read_uniforms(&it);
	for (uint64_t task = 0; ok && task < grid->task_count; task++) {
		while (task >= grid_stream_start(grid, stream + 1))
			stream++;
		ok = observer_begin_group(observer) &&
		     run_task(&it, grid_place(grid, stream, task), at_barrier);
	}
	for (unsigned i = 0; i < MAX_TASK_BATCHES; i++)
		free_paths(&at_barrier[i]);
	free_paths(&it.waiting);
	free_paths(&it.heads);
	free_paths(&it.spare);
	free(dependent);
	return ok;
}
