#include "model/engine/memory.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "gpu/interface/mali-jm/mali.h"
#include "model/engine/observer.h"

void pages_begin(struct pages *pages, const struct mali_translator *translator,
		 pthread_mutex_t *lock)
{
	pages->translator = translator;
	pages->observer = translator->observer;
	pages->lock = lock;
	if (++pages->epoch == GPU_PAGE_SIZE) {
		memset(pages->entries, 0, sizeof(pages->entries));
		pages->epoch = 1;
	}
}

uint8_t *pages_translate(struct pages *pages, uint64_t address, enum mali_access access)
{
	uint64_t page = address & ~(uint64_t)PAGE_OFFSET_MASK;
	uint8_t *bytes = pages_cached(pages, address, 1, access);

	if (bytes)
		return bytes;
	pthread_mutex_lock(pages->lock);
	bytes = pages->translator->page(pages->translator->context, page, access);
	pthread_mutex_unlock(pages->lock);
	if (!bytes)
		return NULL;
	*pages_entry(pages, address, access) = (struct pages_entry){ page + pages->epoch, bytes };
	return bytes + (address - page);
}

/* Copies into `to` or out of `from`, and returns how many bytes were allowed. */
static size_t transfer(struct pages *pages, uint64_t address, uint8_t *to, const uint8_t *from,
		       size_t size, enum mali_access access)
{
	size_t done = 0;

	while (done < size) {
		uint8_t *bytes = pages_translate(pages, address + done, access);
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

static bool is_dependent(struct pages *pages, uint64_t address, size_t size)
{
	return pages->observer && observer_read(pages->observer, SHADOW_FETCHED, address, size);
}

static bool fetch(void *pages, uint64_t address, void *bytes, size_t size)
{
	return transfer(pages, address, bytes, NULL, size, MALI_ACCESS_EXECUTE) == size &&
	       !is_dependent(pages, address, size);
}

struct gpu_memory pages_code(struct pages *pages)
{
	return (struct gpu_memory){ fetch, pages };
}

bool pages_read(struct pages *pages, uint64_t address, void *bytes, size_t size)
{
	size_t done = transfer(pages, address, bytes, NULL, size, MALI_ACCESS_READ);

	return done == size || pages_refused(pages, address + done, MALI_ACCESS_READ);
}

bool pages_write(struct pages *pages, uint64_t address, const void *bytes, size_t size)
{
	size_t done = transfer(pages, address, NULL, bytes, size, MALI_ACCESS_WRITE);

	return done == size || pages_refused(pages, address + done, MALI_ACCESS_WRITE);
}

bool pages_read_descriptor(struct pages *pages, uint64_t address, void *bytes, size_t size)
{
	return pages_read(pages, address, bytes, size) &&
	       (!is_dependent(pages, address, size) ||
		pages_job_fault(pages, MALI_EXCEPTION_JOB_CONFIG_FAULT,
				"the descriptor at 0x%" PRIx64 " depends on data", address));
}

bool pages_load(struct pages *pages, uint64_t address, void *bytes, size_t size)
{
	if (address & PAGES_NOWHERE) {
		memset(bytes, 0, size);
		return true;
	}
	if (pages->observer)
		observer_load(pages->observer, address, size);
	return pages_read(pages, address, bytes, size);
}

bool pages_store(struct pages *pages, uint64_t address, const void *bytes, size_t size)
{
	if (address & PAGES_NOWHERE)
		return true;
	if (pages->observer)
		observer_store(pages->observer, address, size);
	return pages_write(pages, address, bytes, size);
}

bool pages_refused(struct pages *pages, uint64_t address, enum mali_access access)
{
	static const char *const verbs[] = { [MALI_ACCESS_READ] = "read",
					     [MALI_ACCESS_WRITE] = "write",
					     [MALI_ACCESS_EXECUTE] = "execute" };

	pages->fault.state = MALI_CHAIN_MMU_FAULT;
	pages->fault.exception = 0;
	pages->fault.fault_address = address;
	pages->fault.fault_access = access;
	return diag_fail(&pages->fault.cause, "cannot %s 0x%" PRIx64, verbs[access], address);
}

bool pages_job_fault(struct pages *pages, uint32_t exception, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(pages->fault.cause.text, sizeof(pages->fault.cause.text), format, arguments);
	va_end(arguments);
	pages->fault.state = MALI_CHAIN_JOB_FAULT;
	pages->fault.exception = exception;
	pages->fault.fault_address = 0;
	return false;
}
