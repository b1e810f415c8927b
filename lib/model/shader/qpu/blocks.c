#include "model/shader/qpu/blocks.h"

#include <inttypes.h>

enum {
	LONGEST_STRETCH = 128, /* between switches */
	LONGEST_BLOCK = 512,
	MOST_STEPS = 1 << 20
};

const struct qpu_step *qpu_end_of_block(struct qpu_thread *thread, const struct qpu_step *step)
{
	(void)thread;
	return step->value ? step : NULL;
}

static uint32_t address_in(const struct qpu_block *block, size_t index)
{
	return qpu_place_address(block->place) + (uint32_t)index * QPU_ALU_SIZE;
}

static bool fetch(struct qpu_memory *memory, uint32_t address, uint64_t *word)
{
	const uint8_t *bytes = guest_translate_uncached(&memory->guest, address, GUEST_EXECUTE);

	if (bytes)
		*word = load_le(bytes, QPU_ALU_SIZE);
	return bytes;
}

/* False if the block ends before the instruction. */
static bool add_instruction(struct qpu_compiler *compiler, struct qpu_memory *memory,
			    struct qpu_block *block, const struct qpu_branch *pending,
			    struct qpu_instruction *instruction)
{
	uint32_t address = address_in(block, block->words.count);
	size_t step_count = compiler->steps.count;
	uint64_t word;

	compiler->index = (uint32_t)block->words.count;
	compiler->reads_uniform = pending && pending->moves_uniforms;
	block->obstacle = OBSTACLE_UNMAPPED;
	if (!fetch(memory, address, &word))
		return false;
	ARRAY_PUSH(block->words, word);
	block->obstacle = OBSTACLE_ILLEGAL;
	block->problem = qpu_decode(compiler->version, word, instruction);
	if (!block->problem && instruction->is_branch && pending)
		block->problem = "a branch in another's delay slot";
	if (block->problem)
		return false;
	if (instruction->is_branch)
		qpu_compile_branch(compiler, &instruction->branch, address);
	else
		qpu_compile_alu(compiler, instruction);
	block->problem = compiler->problem;
	block->obstacle = block->problem ? OBSTACLE_NOT_MODELLED : OBSTACLE_NONE;
	if (block->problem)
		compiler->steps.count = step_count;
	return !block->problem;
}

/* The part of a block since its start, or since the last switch that it passed. */
struct stretch {
	size_t length;
	bool waits;
};

/* Results that are taken in one stretch cost one wait. Mesa reads a thread's index only to spill.
 */
static void count_instruction(struct job_work *work, struct stretch *stretch,
			      const struct qpu_instruction *instruction)
{
	stretch->length++;
	work->issues++;
	work->instructions += instruction->is_branch;
	if (instruction->is_branch)
		return;
	if (instruction->signals & QPU_SIGNAL_LDTMU && !stretch->waits) {
		stretch->waits = true;
		work->waits++;
	}
	for (unsigned unit = 0; unit < QPU_UNITS; unit++) {
		work->instructions += instruction->units[unit].form->op != QPU_OP_NOP;
		work->unmeasured_spills |= instruction->units[unit].form->op == QPU_OP_TIDX;
	}
}

static bool is_long_enough(const struct qpu_blocks *blocks, const struct qpu_block *block,
			   struct stretch stretch)
{
	return stretch.length >= LONGEST_STRETCH ||
	       keymap_find(&blocks->cuts, address_in(block, block->words.count));
}

static bool passes_switch(const struct qpu_blocks *blocks, const struct qpu_block *block)
{
	return block->passes_switches && !blocks->compiler.has_barrier &&
	       block->words.count < LONGEST_BLOCK;
}

/* A switch that falls among a branch's delay slots is made after them. */
static void add_instructions(struct qpu_blocks *blocks, struct qpu_memory *memory,
			     struct qpu_block *block)
{
	struct qpu_compiler *compiler = &blocks->compiler;
	unsigned flow = qpu_place_flow(block->place), slots_left = 0;
	struct qpu_instruction instruction;
	struct qpu_branch branch = { 0 };
	struct stretch stretch = { 0 };
	uint32_t target = 0;

	while (add_instruction(compiler, memory, block, slots_left ? &branch : NULL,
			       &instruction)) {
		enum qpu_flow_event event = qpu_flow_step(&flow, instruction.signals);

		count_instruction(&compiler->cost.work, &stretch, &instruction);
		block->event = MAX(block->event, event);
		if (instruction.is_branch) {
			branch = instruction.branch;
			target = qpu_branch_target(&branch, address_in(block, compiler->index));
			slots_left = QPU_BRANCH_DELAY;
		} else if (!slots_left && event == QPU_FLOW_SWITCHES &&
			   passes_switch(blocks, block)) {
			block->event = QPU_FLOW_GOES_ON;
			stretch = (struct stretch){ 0 };
		} else if (slots_left ? !--slots_left
				      : event != QPU_FLOW_GOES_ON ||
						is_long_enough(blocks, block, stretch)) {
			break;
		}
		if (event == QPU_FLOW_ENDS)
			break;
	}
	block->computes_target = branch.code_from > QPU_FROM_RELATIVE;
	block->next_places[false] = qpu_place(address_in(block, block->words.count), flow);
	block->next_places[true] = qpu_place(target, flow);
}

static void free_block(struct qpu_block *block)
{
	free(block->steps);
	free(block->watched);
	ARRAY_FREE(block->words);
}

static void compile_block(struct qpu_blocks *blocks, struct qpu_memory *memory,
			  struct qpu_block *block)
{
	struct qpu_compiler *compiler = &blocks->compiler;
	struct qpu_block old = *block;

	*block = (struct qpu_block){ .place = block->place,
				     .passes_switches = block->passes_switches,
				     .register_count = compiler->register_count };
	compiler->steps.count = 0;
	compiler->cost = (struct block_cost){ 0 };
	compiler->problem = NULL;
	compiler->has_barrier = false;
	add_instructions(blocks, memory, block);
	EMIT(compiler, qpu_end_of_block, .value = block->obstacle);
	block->steps =
		xmemdup(compiler->steps.items, compiler->steps.count * sizeof(*block->steps));
	block->run = block->steps->run;
	block->cost = compiler->cost;
	blocks->step_count += compiler->steps.count + block->words.count;
	blocks->counters->shaders_decoded += block->place == blocks->entry;
	free_block(&old);
}

static bool is_current(const struct qpu_blocks *blocks, struct qpu_memory *memory,
		       const struct qpu_block *block)
{
	const uint8_t *bytes = NULL;

	if (block->register_count != blocks->compiler.register_count || block->obstacle)
		return false;
	for (size_t i = 0; i < block->words.count; i++, bytes += QPU_ALU_SIZE) {
		if (!i || address_in(block, i) % GPU_PAGE_SIZE == 0)
			bytes = guest_translate_uncached(&memory->guest, address_in(block, i),
							 GUEST_EXECUTE);
		if (!bytes || load_le(bytes, QPU_ALU_SIZE) != block->words.items[i])
			return false;
	}
	return true;
}

static void forget_blocks(struct qpu_blocks *blocks)
{
	ARRAY_FOR_EACH(place, blocks->by_place.keys)
		free_block(keymap_find(&blocks->by_place, *place));
	keymap_free(&blocks->by_place);
	blocks->by_place = (struct keymap){ 0 };
	qpu_native_free(&blocks->native);
	blocks->step_count = 0;
}

static bool gives_way(const struct qpu_thread *thread)
{
	return thread->at_barrier | thread->in_step;
}

static bool suits(const struct qpu_block *block, const struct qpu_thread *thread, bool passes)
{
	return block && block->place == thread->place && block->passes_switches == passes;
}

struct qpu_block *qpu_find_block(struct qpu_blocks *blocks, struct qpu_thread *thread,
				 struct qpu_block **link)
{
	struct qpu_block *block = link ? *link : NULL;
	bool passes = blocks->may_pass_switches && !gives_way(thread);

	if (blocks->step_count > MOST_STEPS) {
		forget_blocks(blocks);
		link = NULL;
	}
	if (!link || !suits(block, thread, passes))
		block = keymap_get(&blocks->by_place, thread->place << 1 | passes, sizeof(*block));
	if (link)
		*link = block;
	block->place = thread->place;
	block->passes_switches = passes;
	if (block->epoch != blocks->epoch && !is_current(blocks, thread->memory, block))
		compile_block(blocks, thread->memory, block);
	block->epoch = blocks->epoch;
	return block;
}

void qpu_blocks_cut(struct qpu_blocks *blocks, uint32_t address)
{
	if (keymap_find(&blocks->cuts, address))
		return;
	keymap_get(&blocks->cuts, address, 1);
	forget_blocks(blocks);
}

void qpu_blocks_start(struct qpu_blocks *blocks, const struct qpu_grid *grid)
{
	blocks->epoch++;
	blocks->entry = grid->entry;
	blocks->compiler.version = grid->version;
	blocks->compiler.register_count = 2 * QPU_REGISTERS / grid->threads_per_qpu;
}

void qpu_blocks_free(struct qpu_blocks *blocks)
{
	forget_blocks(blocks);
	keymap_free(&blocks->cuts);
	ARRAY_FREE(blocks->compiler.steps);
}

static void explain(const struct qpu_block *block, const struct qpu_step *step,
		    const struct qpu_thread *thread)
{
	struct qpu_memory *memory = thread->memory;
	enum qpu_obstacle obstacle =
		step->run == qpu_end_of_block ? block->obstacle : OBSTACLE_NONE;
	uint32_t address = address_in(block, step->instruction);
	struct qpu_instruction instruction;
	uint64_t word;
	char *text, *end;

	if (step->instruction >= block->words.count) {
		guest_refused(&memory->guest, address, GUEST_EXECUTE);
		return;
	}
	if (obstacle)
		qpu_fault(memory, "%s%s", block->problem,
			  obstacle == OBSTACLE_NOT_MODELLED ? " is not modelled" : "");
	word = block->words.items[step->instruction];
	text = end = qpu_decode(thread->version, word, &instruction)
			     ? xasprintf("0x%016" PRIx64, word)
			     : qpu_text(&instruction);
	for (const char *letter = text; *letter; letter++)
		if (*letter != ' ' || (letter[1] != ' ' && letter[1] != ';'))
			*end++ = *letter;
	*end = '\0';
	diag_prepend(&memory->guest.fault.cause, "instruction at 0x%" PRIx32 " (%s): ", address,
		     text);
	free(text);
}

/* After a refusal, earlier code in the same page may not be executable either. */
static __attribute__((noinline)) void make_native(struct qpu_blocks *blocks,
						  struct qpu_block *block)
{
	qpu_kernel *code =
		qpu_native_compile(&blocks->native, blocks->compiler.kernels, block->steps);

	block->run = code ? code : block->run;
	if (!blocks->native.is_refused)
		return;
	blocks->hot_runs = 0;
	ARRAY_FOR_EACH(place, blocks->by_place.keys) {
		struct qpu_block *other = keymap_find(&blocks->by_place, *place);

		other->run = other->steps->run;
	}
}

/* `work` is for one lane of one thread. */
static enum qpu_stop run_blocks(struct qpu_blocks *blocks, struct qpu_thread *thread,
				struct lone_clock *clock, uint64_t until_cycles,
				struct job_work *work)
{
	struct qpu_block *block = qpu_find_block(blocks, thread, NULL);

	for (;;) {
		const struct qpu_step *failed;
		struct qpu_block **link;

		if (++block->runs == blocks->hot_runs)
			make_native(blocks, block);
		thread->branch_taken = false;
		failed = block->run(thread, block->steps);
		estimate_advance(clock, blocks->timing, &block->cost);
		work_add(work, &block->cost.work, 1, 1);
		if (failed) {
			explain(block, failed, thread);
			return QPU_STOP_FAULT;
		}
		link = qpu_leave_block(block, thread);
		if (block->event == QPU_FLOW_ENDS)
			return QPU_STOP_END;
		if (gives_way(thread) && block->event == QPU_FLOW_SWITCHES)
			return thread->at_barrier ? QPU_STOP_BARRIER : QPU_STOP_SWITCH;
		if (clock->cycles >= until_cycles)
			return QPU_STOP_TIME;
		block = *link;
		if (!suits(block, thread, !gives_way(thread)) || block->epoch != blocks->epoch)
			block = qpu_find_block(blocks, thread, link);
	}
}

enum qpu_stop qpu_run(struct qpu_blocks *blocks, struct qpu_thread *thread,
		      struct lone_clock *clock, uint64_t until_cycles)
{
	struct job_work work = { 0 };
	enum qpu_stop stop = run_blocks(blocks, thread, clock, until_cycles, &work);

	work_add(&thread->memory->work, &work, thread->lane_count, 1);
	return stop;
}
