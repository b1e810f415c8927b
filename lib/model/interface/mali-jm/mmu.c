/* The MMU's registers and commands. */
#include <string.h>

#include "model/interface/mali-jm/gpu.h"

/* In the traces a flush takes 6 to 16 polls, and a lock is over by the next access. */
enum {
	FASTEST_FLUSH_NS = 1500,
	SLOWEST_FLUSH_NS = 12000,
	SLOWEST_OTHER_NS = 1000
};

void mali_mmu_reset(struct mali_gpu *gpu)
{
	for (unsigned i = 0; i < MALI_AS_COUNT; i++)
		gpu->spaces[i] = (struct mali_address_space){ .command_at = MODEL_NEVER };
	memset(gpu->tlb, 0, sizeof(gpu->tlb));
}

/* Turns `offset` into that of the same register of the first address space. */
static struct mali_address_space *space_at(struct mali_gpu *gpu, uint32_t *offset)
{
	uint32_t index = (*offset - MALI_AS_BASE) / MALI_AS_STRIDE;

	if (index >= MALI_AS_COUNT)
		return NULL;
	*offset -= index * MALI_AS_STRIDE;
	return &gpu->spaces[index];
}

static uint64_t *wide_register(struct mali_address_space *space, uint32_t offset)
{
	switch (offset - offset % sizeof(uint64_t)) {
	case MALI_AS_TRANSTAB_LO(0):
		return &space->written.table;
	case MALI_AS_MEMATTR_LO(0):
		return &space->written.attributes;
	case MALI_AS_TRANSCFG_LO(0):
		return &space->written.config;
	case MALI_AS_LOCKADDR_LO(0):
		return &space->lock_address;
	case MALI_AS_FAULTADDRESS_LO(0):
		return &space->fault_address;
	default:
		return NULL;
	}
}

bool mali_mmu_read(struct mali_gpu *gpu, uint32_t offset, uint32_t *value)
{
	struct mali_address_space *space = space_at(gpu, &offset);

	if (!space)
		return false;
	const uint64_t *wide = wide_register(space, offset);

	if (wide)
		*value = (uint32_t)(offset % sizeof(uint64_t) ? *wide >> 32 : *wide);
	else if (offset == MALI_AS_STATUS(0))
		*value = space->command_at == MODEL_NEVER ? 0 : MALI_AS_STATUS_ACTIVE;
	else
		*value = offset == MALI_AS_FAULTSTATUS(0) ? space->fault_status : 0;
	return true;
}

static bool is_flush(uint32_t command)
{
	return command == MALI_AS_COMMAND_FLUSH_PT || command == MALI_AS_COMMAND_FLUSH_MEM;
}

static void start_command(struct mali_gpu *gpu, struct mali_address_space *space, uint32_t command)
{
	if (space->command_at != MODEL_NEVER) {
		mali_misuse(gpu, "an MMU command was given before the last one had finished");
	} else if (command > MALI_AS_COMMAND_FLUSH_MEM) {
		mali_misuse(gpu,
			    "AS_COMMAND was given a command that the software GPU does not have");
	} else if (command != MALI_AS_COMMAND_NOP) {
		space->command = command;
		space->command_at =
			is_flush(command)
				? model_later(gpu->model, FASTEST_FLUSH_NS, SLOWEST_FLUSH_NS)
				: model_later(gpu->model, 1, SLOWEST_OTHER_NS);
	}
}

bool mali_mmu_write(struct mali_gpu *gpu, uint32_t offset, uint32_t value)
{
	struct mali_address_space *space = space_at(gpu, &offset);

	if (!space)
		return false;
	uint64_t *wide = wide_register(space, offset);

	if (wide && wide != &space->fault_address)
		mali_set_half(wide, offset % sizeof(uint64_t), value);
	else if (offset == MALI_AS_COMMAND(0))
		start_command(gpu, space, value);
	return true;
}

uint64_t mali_mmu_next_event(const struct mali_gpu *gpu)
{
	uint64_t next = MODEL_NEVER;

	for (unsigned i = 0; i < MALI_AS_COUNT; i++)
		next = MIN(next, gpu->spaces[i].command_at);
	return next;
}

static void finish_command(struct mali_gpu *gpu, unsigned index)
{
	struct mali_address_space *space = &gpu->spaces[index];

	space->command_at = MODEL_NEVER;
	if (space->command == MALI_AS_COMMAND_LOCK) {
		space->locked = true;
		return;
	}
	if (space->command == MALI_AS_COMMAND_UPDATE) {
		/* Both kbase and panfrost flush before they change tables, so this does not. */
		space->active = space->written;
	} else {
		if (space->locked)
			mali_tlb_invalidate(gpu, index, space->lock_address);
		space->locked = false;
	}
	mali_flush_for_mmu(gpu, space->command);
	if (is_flush(space->command))
		mali_count_flush(gpu);
	if (gpu->scheduler->release_stall)
		gpu->scheduler->release_stall(gpu, index);
}

void mali_mmu_handle_events(struct mali_gpu *gpu)
{
	for (unsigned i = 0; i < MALI_AS_COUNT; i++)
		if (gpu->spaces[i].command_at <= gpu->model->now_ns)
			finish_command(gpu, i);
}

void mali_mmu_raise_fault(struct mali_gpu *gpu, unsigned space, uint64_t address,
			  enum guest_access access)
{
	static const uint32_t codes[] = { [GUEST_READ] = MALI_FAULT_ACCESS_READ,
					  [GUEST_WRITE] = MALI_FAULT_ACCESS_WRITE,
					  [GUEST_EXECUTE] = MALI_FAULT_ACCESS_EXECUTE };
	uint32_t exception = MALI_EXCEPTION_UNKNOWN;

	mali_translate(gpu, space, address, access, &exception);
	bool on_bus = exception == MALI_EXCEPTION_JOB_BUS_FAULT ||
		      exception - MALI_EXCEPTION_TABLE_BUS_FAULT_0 < MALI_TABLE_LEVELS;

	gpu->spaces[space].fault_address = address;
	gpu->spaces[space].fault_status =
		exception | (codes[access] << MALI_AS_FAULTSTATUS_ACCESS_SHIFT);
	gpu->interrupts[MALI_LINE_MMU].raw |=
		1U << (space +
		       (on_bus ? MALI_MMU_IRQ_BUS_FAULT_SHIFT : MALI_MMU_IRQ_PAGE_FAULT_SHIFT));
}
