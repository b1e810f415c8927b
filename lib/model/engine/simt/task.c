#include "model/engine/simt/task.h"

#include <inttypes.h>

#include "model/engine/simt/spread.h"
#include "model/engine/simt/steps.h"

enum {
	NO_BATCH = MAX_TASK_BATCHES
};

static struct row *new_rows(size_t count)
{
	return xcalloc_aligned(_Alignof(struct row), count * sizeof(struct row));
}

void task_join(struct task *task, const struct grid *grid)
{
	task->grid = grid;
	task->running.bindings = &grid->bindings;
	task->running.memory.trace = NULL;
	if (task->row_capacity < grid->program->row_count) {
		task->row_capacity = grid->program->row_count;
		free(task->running.rows);
		task->running.rows = new_rows(task->row_capacity);
	}
	steps_begin_job(&task->running, grid->program);
}

void task_release(struct task *task)
{
	for (unsigned i = 0; i < MAX_TASK_BATCHES; i++)
		free(task->batches[i].parked);
	free(task->running.rows);
}

void task_start(struct task *task, struct task_place place)
{
	task->place = place;
	task->current = 0;
	task->loaded = NO_BATCH;
	for (unsigned i = 0; i < task->grid->task_batches; i++)
		task->batches[i].started = false;
}

static inline void add_strand(struct strands *strands, uint32_t block, lane_mask lanes)
{
	unsigned place = strands->count;

	while (place && strands->items[place - 1].block < block)
		place--;
	if (place && strands->items[place - 1].block == block) {
		strands->items[place - 1].lanes |= lanes;
		return;
	}
	for (unsigned i = strands->count++; i > place; i--)
		strands->items[i] = strands->items[i - 1];
	strands->items[place] = (struct strand){ block, lanes };
}

static inline void send(struct task_batch *batch, const struct block *from, uint32_t to,
			lane_mask lanes)
{
	if (to == BLOCK_END)
		batch->live &= ~lanes;
	else if (lanes)
		add_strand(from->barrier ? &batch->at_barrier : &batch->ready, to, lanes);
}

static bool send_computed(struct task *task, struct task_batch *batch, const struct block *from,
			  lane_mask lanes)
{
	FOR_EACH_BIT(lane, lanes) {
		uint32_t target = task->running.rows[ROW_TARGET].lanes[lane], to;

		if (!program_find_target(task->grid->program, from, target, &to))
			return guest_fault(&task->running.memory, FAULT_BAD_JUMP,
					   "a computed jump goes to 0x%" PRIx64
					   ", which the shader never names",
					   task->grid->program->isa->jump_address(from, target));
		send(batch, from, to, UINT64_C(1) << lane);
	}
	return true;
}

static inline unsigned count_warps(lane_mask lanes, unsigned width)
{
	for (unsigned shift = 1; shift < width; shift *= 2)
		lanes |= lanes >> shift;
	return (unsigned)__builtin_popcountll(lanes & UINT64_MAX / ((UINT64_C(1) << width) - 1));
}

static inline void count_work(struct task *task, struct task_batch *batch,
			      const struct block *block, lane_mask lanes)
{
	unsigned width = task->grid->bindings.warp_width;

	if (lanes == UINT64_MAX)
		work_add(&task->work, &block->cost.work, BATCH_LANES,
			 BATCH_LANES >> __builtin_ctz(width));
	else
		work_add(&task->work, &block->cost.work, (unsigned)__builtin_popcountll(lanes),
			 count_warps(lanes, width));
	estimate_advance(&batch->clock, &task->grid->bindings.sku->timing, &block->cost);
}

static inline bool run_strand(struct task *task, struct task_batch *batch)
{
	struct strand strand = batch->ready.items[--batch->ready.count];
	const struct block *block = &task->grid->program->blocks.items[strand.block];
	struct batch *running = &task->running;
	lane_mask taken;

	if (block->problem)
		return task->grid->program->isa->refuse_block(&running->memory, block);
	running->live = batch->live;
	running->active = strand.lanes;
	running->cycles = batch->clock.cycles;
	if (!task->grid->run_block(running, block))
		return false;
	count_work(task, batch, block, strand.lanes);
	taken = block->branches ? running->taken & strand.lanes : 0;
	send(batch, block, block->next, strand.lanes & ~taken);
	if (block->target == BLOCK_COMPUTED)
		return send_computed(task, batch, block, taken);
	send(batch, block, block->target, taken);
	return true;
}

static uint64_t needed_registers(const struct task *task, const struct strands *strands)
{
	uint64_t needed = 0;

	for (unsigned i = 0; i < strands->count; i++)
		needed |= task->grid->program->blocks.items[strands->items[i].block].live_in;
	return needed & task->grid->program->registers;
}

static void park(struct task *task, struct task_batch *batch)
{
	if (!batch->parked)
		batch->parked = new_rows(BATCH_REGISTERS);
	steps_settle(&task->running);
	FOR_EACH_BIT(number, needed_registers(task, &batch->at_barrier))
		batch->parked[number] = task->running.rows[number];
}

static void load(struct task *task, struct task_batch *batch)
{
	struct row *rows = task->running.rows;

	task->loaded = task->current;
	task->running.saved_registers = 0;
	task->running.memory.trace = spread_trace(task->grid, &task->place, task->current);
	grid_locate_batch(task->grid, &task->place, task->current, rows);
	if (batch->started) {
		FOR_EACH_BIT(number, needed_registers(task, &batch->ready))
			rows[number] = batch->parked[number];
		return;
	}
	batch->started = true;
	batch->live = grid_start_batch(task->grid, &task->place, task->current, rows);
	batch->clock = (struct lone_clock){ 0 };
	batch->ready.count = batch->at_barrier.count = 0;
	add_strand(&batch->ready, task->grid->program->entry, batch->live);
}

/* Runs a batch until all its threads have ended or reached a barrier. */
static enum task_state run_batch(struct task *task, struct task_batch *batch, uint64_t until_cycles)
{
	if (batch->started && !batch->ready.count && task->loaded != task->current)
		return TASK_DONE;
	if (task->loaded != task->current)
		load(task, batch);
	while (batch->ready.count && batch->clock.cycles < until_cycles)
		if (!run_strand(task, batch))
			return TASK_FAULTED;
	task->longest_cycles = MAX(task->longest_cycles, batch->clock.cycles);
	if (batch->ready.count)
		return TASK_PAUSED;
	if (batch->at_barrier.count && task->grid->task_batches > 1)
		park(task, batch);
	return TASK_DONE;
}

static bool open_barrier(struct task *task)
{
	bool waiting = false;

	for (unsigned i = 0; i < task->grid->task_batches; i++) {
		struct strands *held = &task->batches[i].at_barrier;

		waiting |= held->count;
		for (unsigned j = 0; j < held->count; j++)
			add_strand(&task->batches[i].ready, held->items[j].block,
				   held->items[j].lanes);
		held->count = 0;
	}
	task->current = 0;
	return waiting;
}

enum task_state task_run(struct task *task, uint64_t until_cycles)
{
	do {
		for (; task->current < task->grid->task_batches; task->current++) {
			enum task_state state =
				run_batch(task, &task->batches[task->current], until_cycles);

			if (state != TASK_DONE)
				return state;
		}
	} while (open_barrier(task));
	return TASK_DONE;
}
