#include "model/engine/memory.h"

#include <inttypes.h>
#include <string.h>

#include "model/engine/observer.h"

void guest_attach(struct guest_memory *memory, const struct guest_translator *translator,
		  pthread_mutex_t *lock)
{
	memory->translator = translator;
	memory->observer = translator->observer;
	memory->lock = lock;
	if (++memory->epoch == GPU_PAGE_SIZE) {
		memset(memory->entries, 0, sizeof(memory->entries));
		memory->epoch = 1;
	}
}

uint8_t *guest_translate_uncached(struct guest_memory *memory, uint64_t address,
				  enum guest_access access)
{
	uint64_t offset = address & PAGE_OFFSET_MASK;

	if (memory->lock)
		pthread_mutex_lock(memory->lock);
	uint8_t *page =
		memory->translator->page(memory->translator->context, address - offset, access);

	if (memory->lock)
		pthread_mutex_unlock(memory->lock);
	return page ? page + offset : NULL;
}

uint8_t *guest_translate(struct guest_memory *memory, uint64_t address, enum guest_access access)
{
	uint64_t offset = address & PAGE_OFFSET_MASK;
	uint8_t *bytes = guest_cached(memory, address, 1, access);

	if (bytes)
		return bytes;
	bytes = guest_translate_uncached(memory, address, access);
	if (bytes)
		*guest_entry(memory, address, access) =
			(struct guest_entry){ address - offset + memory->epoch, bytes - offset };
	return bytes;
}

/* Copies into `to` or out of `from`, and returns how many bytes were allowed. */
static size_t transfer(struct guest_memory *memory, uint64_t address, uint8_t *to,
		       const uint8_t *from, size_t size, enum guest_access access)
{
	size_t done = 0;

	while (done < size) {
		uint8_t *bytes = guest_translate(memory, address + done, access);
		size_t part = MIN(size - done, GPU_PAGE_SIZE - (address + done) % GPU_PAGE_SIZE);

		if (!bytes)
			break;
		if (to)
			memcpy(to + done, bytes, part);
		else if (from)
			memcpy(bytes, from + done, part);
		done += part;
	}
	return done;
}

static bool is_dependent(struct guest_memory *memory, uint64_t address, size_t size)
{
	return memory->observer && observer_read(memory->observer, SHADOW_FETCHED, address, size);
}

static bool fetch(void *memory, uint64_t address, void *bytes, size_t size)
{
	return transfer(memory, address, bytes, NULL, size, GUEST_EXECUTE) == size &&
	       !is_dependent(memory, address, size);
}

struct gpu_memory guest_code(struct guest_memory *memory)
{
	return (struct gpu_memory){ fetch, memory };
}

bool guest_read(struct guest_memory *memory, uint64_t address, void *bytes, size_t size)
{
	size_t done = transfer(memory, address, bytes, NULL, size, GUEST_READ);

	return done == size || guest_refused(memory, address + done, GUEST_READ);
}

bool guest_write(struct guest_memory *memory, uint64_t address, const void *bytes, size_t size)
{
	size_t done = transfer(memory, address, NULL, bytes, size, GUEST_WRITE);

	return done == size || guest_refused(memory, address + done, GUEST_WRITE);
}

bool guest_read_descriptor(struct guest_memory *memory, uint64_t address, void *bytes, size_t size)
{
	return guest_read(memory, address, bytes, size) &&
	       (!is_dependent(memory, address, size) ||
		guest_fault(memory, FAULT_BAD_JOB,
			    "the descriptor at 0x%" PRIx64 " depends on data", address));
}

bool guest_refused(struct guest_memory *memory, uint64_t address, enum guest_access access)
{
	static const char *const verbs[] = { [GUEST_READ] = "read",
					     [GUEST_WRITE] = "write",
					     [GUEST_EXECUTE] = "execute",
					     [GUEST_UNIFORM] = "read a uniform at" };

	memory->fault.state = JOB_MMU_FAULT;
	memory->fault.address = address;
	memory->fault.access = access;
	return diag_fail(&memory->fault.cause, "cannot %s 0x%" PRIx64, verbs[access], address);
}

struct diag *guest_begin_fault(struct guest_memory *memory, enum job_fault_kind kind)
{
	memory->fault.state = JOB_FAULT;
	memory->fault.kind = kind;
	memory->fault.address = 0;
	return &memory->fault.cause;
}
