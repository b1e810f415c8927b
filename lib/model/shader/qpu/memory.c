#include "model/shader/qpu/memory.h"

#include <inttypes.h>
#include <string.h>

#include "model/engine/observer.h"

void qpu_memory_attach(struct qpu_memory *memory, const struct v3d_translator *translator)
{
	memory->translator = translator;
	memory->page_epoch += (UINT64_C(1) << 32) / GPU_PAGE_SIZE;
}

void qpu_forget_uniforms(struct qpu_memory *memory)
{
	memory->uniform_epoch += (UINT64_C(1) << 32) / QPU_CACHE_LINE;
}

uint8_t *qpu_translate(struct qpu_memory *memory, uint32_t address, enum v3d_access access)
{
	bool by_tmu = access <= V3D_ACCESS_WRITE;
	uint32_t number = address / GPU_PAGE_SIZE;
	uint8_t *bytes = by_tmu ? qpu_cached(memory, address, access) : NULL;

	if (bytes)
		return bytes;
	bytes = memory->translator->page(memory->translator->context, number * GPU_PAGE_SIZE,
					 access);
	if (bytes && by_tmu)
		memory->pages[access][number % QPU_CACHED_PAGES] =
			(struct qpu_page){ number + memory->page_epoch, bytes };
	return bytes ? bytes + address % GPU_PAGE_SIZE : NULL;
}

uint8_t *qpu_bytes(struct qpu_memory *memory, uint32_t address, enum v3d_access access)
{
	uint8_t *bytes = qpu_translate(memory, address, access);

	if (!bytes)
		qpu_refused(memory, address, access);
	return bytes;
}

bool qpu_read(struct qpu_memory *memory, uint32_t address, uint8_t *bytes, size_t size)
{
	if (memory->observer && observer_read(memory->observer, SHADOW_FETCHED, address, size))
		return qpu_fault(memory, "the state at 0x%" PRIx32 " depends on data", address);
	while (size) {
		const uint8_t *from = qpu_bytes(memory, address, V3D_ACCESS_READ);
		size_t part = MIN(size, GPU_PAGE_SIZE - address % GPU_PAGE_SIZE);

		if (!from)
			return false;
		bytes = mempcpy(bytes, from, part);
		address += (uint32_t)part;
		size -= part;
	}
	return true;
}

bool qpu_fill_uniform_line(struct qpu_memory *memory, uint32_t address)
{
	uint32_t number = address / QPU_CACHE_LINE;
	struct qpu_uniform_line *line = &memory->uniforms[number % QPU_UNIFORM_LINES];
	const uint8_t *bytes = qpu_bytes(memory, address, V3D_ACCESS_UNIFORM);

	if (!bytes)
		return false;
	memcpy(line->words, bytes - address % QPU_CACHE_LINE, sizeof(line->words));
	line->tag = number + memory->uniform_epoch;
	return true;
}

bool qpu_refused(struct qpu_memory *memory, uint32_t address, enum v3d_access access)
{
	static const char *const verbs[] = { [V3D_ACCESS_READ] = "read",
					     [V3D_ACCESS_WRITE] = "write",
					     [V3D_ACCESS_UNIFORM] = "read a uniform at",
					     [V3D_ACCESS_INSTRUCTION] = "fetch an instruction at" };

	memory->fault.state = V3D_DISPATCH_MMU_FAULT;
	memory->fault.fault_address = address;
	memory->fault.fault_access = access;
	return diag_fail(&memory->fault.cause, "cannot %s 0x%" PRIx32, verbs[access], address);
}
