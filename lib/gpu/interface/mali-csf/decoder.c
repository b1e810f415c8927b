/*
 * The tools look inside a stream by following it, on memory as it stands and with the stream's own
 * stores. Each call, access and dispatch that it makes is a job of the chain.
 */
#include <inttypes.h>

#include "gpu/interface/mali-csf/dispatch.h"
#include "gpu/interface/mali-csf/overlay.h"
#include "gpu/interface/mali-csf/writer.h"
#include "gpu/registry.h"
#include "gpu/shader/valhall/decoder.h"

enum {
	MOST_JOBS = 1 << 16
};

struct follower {
	struct mali_walk walk;
	struct gpu_memory memory;
	struct csf_overlay overlay;
	struct csf_queue queue;
	/* Each register was set from this instruction or word. It is 0 if the stream has not. */
	uint64_t places[CSF_REGISTERS];
	bool is_loaded[CSF_REGISTERS]; /* It was loaded, or computed from one that was. */
	uint64_t address;              /* The present instruction is here. */
	struct keymap *visited; /* Unless it is NULL, this gets each instruction by its address. */
	/* A queue that comes back to this state, having stored nothing, will do so for ever. */
	struct csf_queue landmark;
	uint64_t count, next_landmark;
};

static void add_job(struct follower *follower, const char *type)
{
	ARRAY_PUSH(follower->walk.chain->jobs, (struct gpu_job){ .address = follower->address,
								 .type = type,
								 .waits_for_earlier = true });
}

static void add_pointer(struct follower *follower, const char *name, enum gpu_target kind,
			uint64_t place, uint64_t target, uint64_t size)
{
	mali_list_pointer(&follower->walk, (struct gpu_pointer){ .name = name,
								 .kind = kind,
								 .place = place,
								 .target = target,
								 .size = size });
}

static uint64_t place_of_address(const struct follower *follower, const struct csf_effect *effect)
{
	return follower->places[CSF_GET(effect->instruction, SOURCE)];
}

static bool missing(struct follower *follower, const char *name, uint64_t address)
{
	return diag_fail(follower->walk.diag, "its %s at 0x%" PRIx64 " is not in GPU memory", name,
			 address);
}

static bool load(struct follower *follower, const struct csf_effect *effect, uint64_t address,
		 uint64_t *value)
{
	add_pointer(follower, "loaded value", GPU_TARGET_UNIFORMS,
		    place_of_address(follower, effect), address, effect->size);
	return csf_overlay_load(&follower->overlay, address, effect->size, value) ||
	       missing(follower, "loaded value", address);
}

static bool store(struct follower *follower, const struct csf_effect *effect, uint64_t address,
		  uint64_t value)
{
	add_pointer(follower, "stored value", GPU_TARGET_DATA, place_of_address(follower, effect),
		    address, effect->size);
	if (address)
		mali_last_pointer(&follower->walk)->is_stored_to = true;
	follower->landmark.depth = 0;
	return csf_overlay_store(&follower->overlay, address, effect->size, value) ||
	       missing(follower, "stored value", address);
}

static bool load_registers(struct follower *follower, const struct csf_effect *effect)
{
	uint64_t value;

	add_job(follower, "load");
	ARRAY_FOR_EACH(number, effect->set) {
		if (!load(follower, effect, csf_place_of(effect, *number), &value))
			return false;
		follower->queue.registers[*number] = (uint32_t)value;
	}
	ARRAY_FOR_EACH(number, effect->set)
		follower->places[*number] = csf_place_of(effect, *number);
	return true;
}

static bool store_registers(struct follower *follower, const struct csf_effect *effect)
{
	add_job(follower, "store");
	ARRAY_FOR_EACH(number, effect->passed)
		if (!store(follower, effect, csf_place_of(effect, *number),
			   follower->queue.registers[*number]))
			return false;
	return true;
}

static bool never_ends(struct follower *follower, const char *why)
{
	follower->walk.chain->endless = true;
	return diag_fail(follower->walk.diag, "the stream never ends: %s", why);
}

static bool use_sync(struct follower *follower, const struct csf_effect *effect)
{
	uint64_t count = 0;

	add_job(follower, effect->kind == CSF_EFFECT_SYNC_WAIT ? "wait" : "signal");
	if (effect->kind != CSF_EFFECT_SYNC_SET && !load(follower, effect, effect->address, &count))
		return false;
	if (effect->kind != CSF_EFFECT_SYNC_WAIT)
		return store(follower, effect, effect->address, csf_new_count(effect, count));
	if (csf_wait_is_over(effect, count))
		return true;
	follower->walk.chain->is_steered = true;
	return never_ends(follower, "it waits for a count, and no other queue runs");
}

/* An indirect dispatch has no sizes until it runs, since an earlier job may write them. */
static bool read_dispatch(struct follower *follower, const struct csf_effect *effect)
{
	struct valhall_dispatch dispatch = csf_dispatch(&follower->queue, effect, follower->places);

	for (unsigned i = 0; i < CSF_PASSED_ATTRIBUTE_OFFSET; i++)
		follower->walk.chain->is_steered |= follower->is_loaded[effect->passed.items[i]];
	for (unsigned axis = 0; axis < 3; axis++)
		if (follower->is_loaded[effect->passed.items[CSF_PASSED_GROUPS + axis]])
			dispatch.groups[axis] = 0;
	add_job(follower, "compute");
	return valhall_read_dispatch(&follower->walk, &dispatch);
}

static bool follow_effect(struct follower *follower, const struct csf_effect *effect)
{
	switch (effect->kind) {
	case CSF_EFFECT_CALL:
		add_job(follower, "call");
		add_pointer(follower, "stream", GPU_TARGET_JOB, place_of_address(follower, effect),
			    effect->size ? effect->address : 0, effect->size);
		return true;
	case CSF_EFFECT_TILER_SETUP:
		return diag_fail(follower->walk.diag,
				 "it sets up the tiler, which would outlast the job");
	case CSF_EFFECT_LOAD:
		return load_registers(follower, effect);
	case CSF_EFFECT_STORE:
		return store_registers(follower, effect);
	case CSF_EFFECT_STORE_STATE:
		add_job(follower, "store");
		return store(follower, effect, effect->address, 0);
	case CSF_EFFECT_SYNC_ADD:
	case CSF_EFFECT_SYNC_SET:
	case CSF_EFFECT_SYNC_WAIT:
		return use_sync(follower, effect);
	case CSF_EFFECT_DISPATCH:
		return read_dispatch(follower, effect);
	default:
		return true;
	}
}

/* After a reset, or in another program's turn, a register would not hold what it did. */
static bool are_set(struct follower *follower, const struct csf_operands *operands)
{
	ARRAY_FOR_EACH(number, *operands)
		if (!follower->places[*number])
			return diag_fail(follower->walk.diag,
					 "it reads r%u, which the stream has not set", *number);
	return true;
}

static bool check_progress(struct follower *follower)
{
	const struct csf_queue *queue = &follower->queue;

	if (queue->depth == follower->landmark.depth &&
	    queue->calls[queue->depth - 1].next ==
		    follower->landmark.calls[queue->depth - 1].next &&
	    !memcmp(queue->calls, follower->landmark.calls, sizeof(queue->calls)) &&
	    !memcmp(queue->registers, follower->landmark.registers, sizeof(queue->registers)))
		return never_ends(follower, "it loops, and changes nothing");
	if (++follower->count > CSF_LONGEST_RUN || follower->walk.chain->jobs.count >= MOST_JOBS)
		return never_ends(follower, "it is past the limit on its length");
	if (follower->count > follower->next_landmark) {
		follower->landmark = *queue;
		follower->next_landmark = 2 * follower->count;
	}
	return true;
}

/* Arithmetic passes a loaded value on. Any other use of one decides what the stream does. */
static void note_origins(struct follower *follower, const struct csf_effect *effect)
{
	bool uses_loaded = false;

	ARRAY_FOR_EACH(number, effect->used)
		uses_loaded |= follower->is_loaded[*number];
	if (uses_loaded && (effect->kind != CSF_EFFECT_NONE || !effect->set.count))
		follower->walk.chain->is_steered = true;
	ARRAY_FOR_EACH(number, effect->set) {
		follower->is_loaded[*number] = uses_loaded || effect->kind == CSF_EFFECT_LOAD;
		if (effect->kind != CSF_EFFECT_LOAD)
			follower->places[*number] = follower->address;
	}
}

static bool was_stored(const struct follower *follower, uint64_t instruction)
{
	return keymap_find(&follower->overlay.words, instruction) ||
	       keymap_find(&follower->overlay.words, instruction + CSF_REGISTER_SIZE);
}

static bool step(struct follower *follower)
{
	struct csf_effect effect;
	uint64_t instruction;

	if (!check_progress(follower))
		return false;
	follower->address = csf_advance(&follower->queue);
	if (!csf_overlay_load(&follower->overlay, follower->address, CSF_INSTRUCTION_SIZE,
			      &instruction))
		return missing(follower, "instruction", follower->address);
	follower->walk.chain->is_steered |= was_stored(follower, follower->address);
	if (follower->visited)
		*(uint64_t *)keymap_get(follower->visited, follower->address, sizeof(instruction)) =
			instruction;
	if (!csf_execute(&follower->queue, instruction, &effect, follower->walk.diag) ||
	    !are_set(follower, &effect.used) || !are_set(follower, &effect.passed))
		return false;
	note_origins(follower, &effect);
	return follow_effect(follower, &effect);
}

static bool follow(const struct gpu_memory *memory, const uint64_t *words, struct gpu_chain *chain,
		   struct keymap *visited, struct diag *diag)
{
	struct follower follower = { .walk = { &follower.memory, chain, diag },
				     .memory = { csf_overlay_read, &follower.overlay },
				     .overlay.below = memory,
				     .address = words[CSF_WORD_HEAD],
				     .visited = visited };
	bool ok = (words[CSF_WORD_HEAD] | words[CSF_WORD_SIZE]) % CSF_INSTRUCTION_SIZE == 0 ||
		  diag_fail(diag, "it is not whole instructions");

	*chain = (struct gpu_chain){ 0 };
	add_job(&follower, "stream");
	add_pointer(&follower, "stream", GPU_TARGET_JOB, 0, words[CSF_WORD_HEAD],
		    words[CSF_WORD_SIZE]);
	csf_begin(&follower.queue, words[CSF_WORD_HEAD], words[CSF_WORD_SIZE]);
	while (ok && csf_has_next(&follower.queue))
		ok = step(&follower);
	keymap_free(&follower.overlay.words);
	if (!ok && chain->jobs.items[chain->jobs.count - 1].address != follower.address)
		add_job(&follower, NULL);
	return ok || diag_wrap(diag, "stream at 0x%" PRIx64 ": ", follower.address);
}

static bool read_chain(const struct gpu_memory *memory, const uint64_t *words,
		       struct gpu_chain *chain, struct diag *diag)
{
	return follow(memory, words, chain, NULL, diag);
}

/* Each instruction that runs is listed once, in the order in which it is first reached. */
static void list_commands(const struct gpu_memory *memory, const uint64_t *words, FILE *stream)
{
	struct keymap visited = { 0 };
	struct gpu_chain chain;
	struct diag unused;

	follow(memory, words, &chain, &visited, &unused);
	ARRAY_FOR_EACH(address, visited.keys)
		csf_print_instruction(stream, *address,
				      *(const uint64_t *)keymap_find(&visited, *address));
	gpu_chain_free(&chain);
	keymap_free(&visited);
}

const struct gpu_decoder valhall_csf_decoder = {
	.read_chain = read_chain,
	.list_commands = list_commands,
	.adopt_chain = csf_adopt_chain,
	.measure_shader = valhall_measure_shader,
	.disassemble = valhall_disassemble,
	.list_unset_bytes = valhall_list_unread_system_values,
	.longest_chain = MOST_JOBS,
	.splits_pointers = true,
	.has_execute_bit = true,
	.exception_name = csf_exception_name,
};
