/* GPU memory as the QPUs see it, which is through the TMU or through a cache of uniforms. */
#ifndef MODEL_SHADER_QPU_MEMORY_H
#define MODEL_SHADER_QPU_MEMORY_H

#include "gpu/shader/qpu/qpu.h"
#include "model/cost/estimate.h"
#include "model/engine/memory.h"

enum {
	QPU_UNIFORM_LINES = 64,
	QPU_STRIDES = 256,
	QPU_WORD = sizeof(uint32_t)
};

struct qpu_uniform_line {
	uint64_t tag; /* This is the line's number, plus the epoch in which it was cached. */
	uint32_t words[QPU_CACHE_LINE / QPU_WORD];
};

struct qpu_memory {
	struct guest_memory guest;
	struct job_work work; /* The current job has done so much. */
	uint64_t uniform_epoch;
	/* As on the chip, this cache does not see what the TMU writes. */
	struct qpu_uniform_line uniforms[QPU_UNIFORM_LINES];
	uint32_t last_loads[QPU_STRIDES]; /* by the instruction, to guess its next address */
};

void qpu_forget_uniforms(struct qpu_memory *memory);

/* Each of these returns false or NULL once it has recorded a fault. The first is for the TMU. */
uint8_t *qpu_bytes(struct qpu_memory *memory, uint32_t address, enum guest_access access);
#define qpu_fault(memory, ...) guest_fault(&(memory)->guest, FAULT_BAD_INSTRUCTION, __VA_ARGS__)

/* Takes the next word of a stream, unless its line is not in the cache. */
static inline bool qpu_cached_uniform(struct qpu_memory *memory, uint32_t *address, uint32_t *word)
{
	uint32_t number = *address / QPU_CACHE_LINE;
	const struct qpu_uniform_line *line = &memory->uniforms[number % QPU_UNIFORM_LINES];

	if (__builtin_expect(line->tag != number + memory->uniform_epoch, 0))
		return false;
	*word = line->words[*address % QPU_CACHE_LINE / QPU_WORD];
	*address += QPU_WORD;
	return true;
}

#endif
