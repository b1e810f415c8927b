#include "model/shader/qpu/native.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/round.h"
#include "model/shader/qpu/blocks.h"
#include "model/shader/qpu/native_steps.h"

enum {
	CODE_SPACE = 32 << 20,
	CODE_ALIGNMENT = 32
};

static void emit_jump_to_kernel(byte_array *code, const struct qpu_step *step)
{
	x86_set_pointer(code, (enum x86_register)QPU_STEP_REGISTER, step);
	x86_immediate(code, X86_JUMP, X86_AT(QPU_STEP_REGISTER, offsetof(struct qpu_step, run)), 0);
}

/* A kernel goes on to the next step, so it gets a copy of its own that ends there. */
static void emit_call(struct qpu_native *native, struct qpu_emitter *emitter,
		      const struct qpu_step *step)
{
	const struct qpu_step alone[] = { *step, { .run = qpu_end_of_block } };
	struct qpu_step *copy = xmemdup(alone, sizeof(alone));
	byte_array *code = &emitter->code;

	ARRAY_PUSH(native->calls, copy);
	/* This also aligns the stack. */
	x86_byte(code, X86_PUSH + QPU_THREAD_REGISTER);
	x86_set_pointer(code, (enum x86_register)QPU_STEP_REGISTER, copy);
	x86_immediate(code, X86_CALL, X86_AT(QPU_STEP_REGISTER, offsetof(struct qpu_step, run)), 0);
	x86_byte(code, X86_POP + QPU_THREAD_REGISTER);
	x86_scalar(code, X86_TEST | X86_WIDE, X86_AX, X86_REGISTER(X86_AX));
	qpu_emit_exit(emitter, X86_IF_NOT_EQUAL, NULL);
	emitter->vectors = (struct qpu_vectors){ 0 };
}

static void emit_block(struct qpu_native *native, struct qpu_emitter *emitter,
		       const struct qpu_step *step)
{
	byte_array *code = &emitter->code;

	x86_entry(code);
	for (; step->run != qpu_end_of_block; step++)
		if (!qpu_emit_step(emitter, step))
			emit_call(native, emitter, step);
	if (step->value)
		emit_jump_to_kernel(code, step);
	x86_immediate(code, X86_SET_NUMBER, X86_REGISTER(X86_AX), 0);
	x86_byte(code, X86_RETURN);
	ARRAY_FOR_EACH(leaving, emitter->exits) {
		x86_land(code, leaving->jump);
		if (leaving->step)
			emit_jump_to_kernel(code, leaving->step);
		else
			x86_byte(code, X86_RETURN);
	}
}

static bool reserve(struct qpu_native *native)
{
	void *pages = mmap(NULL, CODE_SPACE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	native->pages = pages == MAP_FAILED ? NULL : pages;
	return native->pages;
}

static uint8_t *install(struct qpu_native *native, const byte_array *code)
{
	size_t page_size = (size_t)sysconf(_SC_PAGESIZE), start = native->used;
	size_t first = start - start % page_size, size = start + code->count - first;

	if (start + code->count > CODE_SPACE ||
	    mprotect(native->pages + first, size, PROT_READ | PROT_WRITE))
		return NULL;
	memcpy(native->pages + start, code->items, code->count);
	native->is_refused = mprotect(native->pages + first, size, PROT_READ | PROT_EXEC);
	native->used = round_up(start + code->count, CODE_ALIGNMENT);
	return native->is_refused ? NULL : native->pages + start;
}

qpu_kernel *qpu_native_compile(struct qpu_native *native, const struct qpu_kernels *kernels,
			       const struct qpu_step *steps)
{
	struct qpu_emitter emitter = { .kernels = kernels };
	qpu_kernel *kernel;

	if (!kernels->has_whole_rows || native->is_refused || (!native->pages && !reserve(native)))
		return NULL;
	emit_block(native, &emitter, steps);
	const uint8_t *code = install(native, &emitter.code);

	/* ISO C has no cast for this. */
	memcpy((void *)&kernel, (const void *)&code, sizeof(kernel));
	ARRAY_FREE(emitter.code);
	ARRAY_FREE(emitter.exits);
	return kernel;
}

void qpu_native_free(struct qpu_native *native)
{
	if (native->pages)
		munmap(native->pages, CODE_SPACE);
	ARRAY_FOR_EACH(call, native->calls)
		free(*call);
	ARRAY_FREE(native->calls);
	*native = (struct qpu_native){ .is_refused = native->is_refused };
}
