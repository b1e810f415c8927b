/* libgr's platform on the module's maps. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/round.h"
#include "base/routines.h"
#include "gr/format.h"
#include "ports/kernel/amlogic.h"
#include "ports/uio/cpu.h"
#include "ports/uio/uio.h"

static volatile uint32_t *register_at(const struct gr_uio *uio, unsigned group, uint32_t offset)
{
	if (group >= GR_UIO_GROUPS || offset >= uio->status->groups[group].size)
		return NULL;
	return (uint32_t *)(uio->maps[GR_UIO_MAP_FIRST_GROUP + group].start +
			    uio->status->groups[group].offset + offset);
}

static uint32_t read_register(void *context, unsigned group, uint32_t offset)
{
	volatile uint32_t *at = register_at(context, group, offset);
	uint32_t value = at ? *at : 0;

	cpu_order_loads();
	return value;
}

static void write_register(void *context, unsigned group, uint32_t offset, uint32_t value)
{
	const struct gr_uio *uio = context;
	volatile uint32_t *at = register_at(uio, group, offset);

	cpu_order_stores();
	if (at)
		*at = value;
}

static void after_reset(void *context)
{
	const struct gr_uio *uio = context;

	if (uio->status->amlogic)
		amlogic_override_power(&uio->platform);
}

static void mark(struct gr_uio *uio, size_t first, size_t count, bool taken)
{
	memset(uio->taken + first, taken, count);
	uio->taken_count += taken ? count : -count;
	uio->status->pool_in_use = uio->taken_count != 0;
}

/* First fit. libgr zeroes what it is given, so nothing of an earlier user is left. */
static int allocate(void *context, struct gr_allocation *allocation)
{
	struct gr_uio *uio = context;
	size_t count = divide_up(allocation->size, GR_PAGE_SIZE), end = 0, run = 0;

	if (allocation->flags & GR_ALLOCATE_CPU_ONLY) {
		allocation->cpu = malloc(allocation->size);
		return !allocation->cpu;
	}
	for (; run < count && end < uio->page_count; end++)
		run = uio->taken[end] ? 0 : run + 1;
	allocation->cpu = uio->maps[GR_UIO_MAP_POOL].start + (end - run) * GR_PAGE_SIZE;
	allocation->bus = uio->status->pool_bus_address + (end - run) * GR_PAGE_SIZE;
	if (run < count || allocation->bus + allocation->size - 1 > allocation->highest_bus_address)
		return -1;
	mark(uio, end - run, count, true);
	return 0;
}

static void release(void *context, void *cpu, size_t size)
{
	struct gr_uio *uio = context;
	uintptr_t offset = (uintptr_t)cpu - (uintptr_t)uio->maps[GR_UIO_MAP_POOL].start;

	if (offset < uio->maps[GR_UIO_MAP_POOL].size)
		mark(uio, offset / GR_PAGE_SIZE, divide_up(size, GR_PAGE_SIZE), false);
	else
		free(cpu);
}

static void sync_caches(void *context, void *cpu, size_t size, enum gr_sync direction)
{
	(void)context;
	cpu_clean(cpu, size, direction == GR_SYNC_FOR_CPU);
}

static bool command(const struct gr_uio *uio, uint32_t value)
{
	return write(uio->device, &value, sizeof(value)) == sizeof(value);
}

static int reset(void *context)
{
	return !command(context, GR_UIO_RESET);
}

static unsigned wait_interrupt(void *context, unsigned lines, uint64_t timeout_ns)
{
	const struct gr_uio *uio = context;
	const struct timespec timeout = clock_timespec(timeout_ns);
	uint32_t events;

	if (!command(uio, lines & GR_UIO_LISTEN))
		return 0;
	/* Reading the count of events makes poll wait for the next. */
	if (ppoll(&(struct pollfd){ .fd = uio->device, .events = POLLIN }, 1, &timeout, NULL) > 0 &&
	    read(uio->device, &events, sizeof(events)) < 0)
		return 0;
	return (unsigned)uio->status->raised & lines;
}

/* A program that was killed leaves the pool in use, and perhaps a job that is writing to it. */
bool gr_uio_fill_platform(struct gr_uio *uio)
{
	uio->platform = (struct gr_platform){ .struct_size = sizeof(uio->platform),
					      .context = uio,
					      .read = read_register,
					      .write = write_register,
					      .allocate = allocate,
					      .release = release,
					      .sync = sync_caches,
					      .wait_interrupt = wait_interrupt,
					      .now_ns = clock_now_ns,
					      .sleep_ns = clock_sleep_ns,
					      .reset = uio->status->reset_by_board ? reset : NULL,
					      .after_reset = after_reset,
					      .allocates_idle_memory = !uio->status->pool_in_use,
					      .is_coherent = uio->status->coherent != 0,
					      PLATFORM_ROUTINES };
	return CPU_IS_SUPPORTED;
}
