/*
 * GPU memory as one host thread of a shader engine sees it. It has a cache of translations, and it
 * keeps the fault that ends a job.
 */
#ifndef MODEL_ENGINE_MEMORY_H
#define MODEL_ENGINE_MEMORY_H

#include <pthread.h>

#include "base/diag.h"
#include "gpu/memory.h"

struct access_trace;
struct observer;

enum {
	GUEST_CACHED_PAGES = 2048,
	PAGE_OFFSET_MASK = GPU_PAGE_SIZE - 1
};

enum guest_access {
	GUEST_READ,
	GUEST_WRITE,
	GUEST_EXECUTE,
	GUEST_UNIFORM /* This reads through a cache for uniforms. Its translations are not kept. */
};

/* An interface model gives a shader engine its MMU in this form. */
struct guest_translator {
	/*
	 * Returns the host page behind an aligned GPU address, or NULL if the access is not
	 * allowed. It has no effect on registers. Calls do not overlap, and an engine drops the
	 * results when it is next attached.
	 */
	uint8_t *(*page)(void *context, uint64_t address, enum guest_access access);
	void *context;
	/* If this is set, jobs run for it, and take no time. */
	struct observer *observer;
};

enum job_state {
	JOB_RUNNING,
	JOB_DONE,
	JOB_MMU_FAULT, /* The translator refused an access. */
	JOB_FAULT      /* The job did something that is illegal, or is not modelled. */
};

/* An interface model turns these causes of a JOB_FAULT into its own codes, if it has any. */
enum job_fault_kind {
	FAULT_BAD_JOB,
	FAULT_NO_CORES,
	FAULT_BAD_INSTRUCTION,
	FAULT_BAD_JUMP,
	FAULT_BAD_REGISTER,
	FAULT_BAD_DATA,
	FAULT_KINDS
};

struct job_fault {
	enum job_state state;
	enum job_fault_kind kind; /* Only a JOB_FAULT sets this. */
	enum guest_access access; /* Only a JOB_MMU_FAULT sets this. */
	uint64_t address;         /* This was refused, or has a bad instruction. It may be 0. */
	struct diag cause;
};

struct guest_entry {
	uint64_t tag; /* This is the page's address, plus the epoch in which it was translated. */
	uint8_t *bytes;
};

/* A zeroed one is ready to be attached. */
struct guest_memory {
	const struct guest_translator *translator;
	pthread_mutex_t *lock;
	struct observer *observer;  /* It hears of each access, unless it is NULL. */
	struct access_trace *trace; /* This is NULL unless the running threads are sampled. */
	uint64_t epoch;
	struct guest_entry entries[GUEST_EXECUTE + 1][GUEST_CACHED_PAGES];
	struct job_fault fault;
};

/* Forgets every translation. Threads that share a translator share a lock; one needs none. */
void guest_attach(struct guest_memory *memory, const struct guest_translator *translator,
		  pthread_mutex_t *lock);

/* Neighbouring pages never share an entry, which guest_cached() relies on. */
static inline struct guest_entry *guest_entry(struct guest_memory *memory, uint64_t address,
					      enum guest_access access)
{
	uint64_t page = address / GPU_PAGE_SIZE;

	return &memory->entries[access][(page + page / GUEST_CACHED_PAGES) % GUEST_CACHED_PAGES];
}

/* Returns the bytes if they lie in one page that was translated before, or else NULL. */
static inline uint8_t *guest_cached(struct guest_memory *memory, uint64_t address, size_t size,
				    enum guest_access access)
{
	const struct guest_entry *entry = guest_entry(memory, address, access);
	uint64_t last_page = (address + size - 1) & ~(uint64_t)PAGE_OFFSET_MASK;

	if (entry->tag != last_page + memory->epoch)
		return NULL;
	return entry->bytes + (address & PAGE_OFFSET_MASK);
}

/* These two return the byte at an address, or NULL if it is not allowed. They record no fault. */
uint8_t *guest_translate(struct guest_memory *memory, uint64_t address, enum guest_access access);
uint8_t *guest_translate_uncached(struct guest_memory *memory, uint64_t address,
				  enum guest_access access);
/* Gives a decoder a way to fetch instructions. It records no fault either. */
struct gpu_memory guest_code(struct guest_memory *memory);

/* These return false once they have recorded a fault. An observer does not hear of the first two.
 */
bool guest_read(struct guest_memory *memory, uint64_t address, void *bytes, size_t size);
bool guest_write(struct guest_memory *memory, uint64_t address, const void *bytes, size_t size);
/* Under an observer, this also fails if the bytes are dependent. */
bool guest_read_descriptor(struct guest_memory *memory, uint64_t address, void *bytes, size_t size);

/* These two record a JOB_MMU_FAULT and a JOB_FAULT, and are always false. */
bool guest_refused(struct guest_memory *memory, uint64_t address, enum guest_access access);
#define guest_fault(memory, kind, ...) diag_fail(guest_begin_fault(memory, kind), __VA_ARGS__)

struct diag *guest_begin_fault(struct guest_memory *memory, enum job_fault_kind kind);

#endif
