/* GPU memory as the QPUs see it, and a dispatch's first fault. */
#ifndef MODEL_SHADER_QPU_MEMORY_H
#define MODEL_SHADER_QPU_MEMORY_H

#include "gpu/memory.h"
#include "gpu/shader/qpu/qpu.h"
#include "model/shader/qpu/executor.h"

enum {
	QPU_CACHED_PAGES = 2048,
	QPU_UNIFORM_LINES = 64,
	QPU_WORD = sizeof(uint32_t)
};

/* A tag is the number of a page or line, plus the epoch in which it was cached. */
struct qpu_page {
	uint64_t tag;
	uint8_t *bytes;
};

struct qpu_uniform_line {
	uint64_t tag;
	uint32_t words[QPU_CACHE_LINE / QPU_WORD];
};

struct qpu_memory {
	const struct v3d_translator *translator;
	struct observer *observer; /* or NULL */
	uint64_t page_epoch, uniform_epoch;
	/* The TMU's, for reading and for writing. */
	struct qpu_page pages[V3D_ACCESS_WRITE + 1][QPU_CACHED_PAGES];
	/* As on the chip, it does not see what the TMU writes. */
	struct qpu_uniform_line uniforms[QPU_UNIFORM_LINES];
	struct v3d_dispatch_progress fault;
};

/* Forgets every translation. */
void qpu_memory_attach(struct qpu_memory *memory, const struct v3d_translator *translator);
void qpu_forget_uniforms(struct qpu_memory *memory);

/* The bytes from an address to the end of its page, if the TMU has used that page; else NULL. */
static inline uint8_t *qpu_cached(const struct qpu_memory *memory, uint32_t address,
				  enum v3d_access access)
{
	uint32_t number = address / GPU_PAGE_SIZE;
	const struct qpu_page *page = &memory->pages[access][number % QPU_CACHED_PAGES];

	return page->tag == number + memory->page_epoch ? page->bytes + address % GPU_PAGE_SIZE
							: NULL;
}

/* The same for any access, or NULL if it is not allowed. That is not recorded as a fault. */
uint8_t *qpu_translate(struct qpu_memory *memory, uint32_t address, enum v3d_access access);

/* Each of these is false or NULL once it has recorded a fault. */
uint8_t *qpu_bytes(struct qpu_memory *memory, uint32_t address, enum v3d_access access);
/* For descriptors. Under an observer, it fails if they are dependent. */
bool qpu_read(struct qpu_memory *memory, uint32_t address, uint8_t *bytes, size_t size);
bool qpu_fill_uniform_line(struct qpu_memory *memory, uint32_t address);
bool qpu_refused(struct qpu_memory *memory, uint32_t address, enum v3d_access access);
#define qpu_fault(memory, ...)                                                                     \
	((memory)->fault.state = V3D_DISPATCH_SHADER_FAULT,                                        \
	 diag_fail(&(memory)->fault.cause, __VA_ARGS__))

/* Takes the next word of a stream. */
static inline bool qpu_next_uniform(struct qpu_memory *memory, uint32_t *address, uint32_t *word)
{
	uint32_t number = *address / QPU_CACHE_LINE;
	const struct qpu_uniform_line *line = &memory->uniforms[number % QPU_UNIFORM_LINES];

	if (__builtin_expect(line->tag != number + memory->uniform_epoch, 0) &&
	    !qpu_fill_uniform_line(memory, *address))
		return false;
	*word = line->words[*address % QPU_CACHE_LINE / QPU_WORD];
	*address += QPU_WORD;
	return true;
}

#endif
