/* libgr's platform. The image loads one container in its life, so memory is never reused. */
#include "ports/baremetal/image.h"

void *heap_take(struct heap *heap, size_t size, size_t alignment)
{
	uintptr_t start = ((uintptr_t)heap->next + alignment - 1) & -alignment;

	if (start > (uintptr_t)heap_end || size > (uintptr_t)heap_end - start)
		return NULL;
	heap->next = (uint8_t *)(start + size);
	return (void *)start;
}

/* The GPU's allocations are whole pages, so none shares a cache line with another. */
static int allocate(void *context, struct gr_allocation *allocation)
{
	allocation->cpu = heap_take(context, allocation->size, allocation->alignment);
	allocation->bus = (uintptr_t)allocation->cpu;
	return !allocation->cpu ||
	       allocation->bus + allocation->size - 1 > allocation->highest_bus_address;
}

static void release(void *context, void *cpu, size_t size)
{
	(void)context, (void)cpu, (void)size;
}

static uint32_t read_register(void *context, unsigned group, uint32_t offset)
{
	(void)context;
	return device_read(board.gpu_registers[group] + offset);
}

static void write_register(void *context, unsigned group, uint32_t offset, uint32_t value)
{
	(void)context;
	device_write(board.gpu_registers[group] + offset, value);
}

__attribute__((target("+crc"))) static uint32_t checksum(void *context, uint32_t crc,
							 const void *bytes, size_t size)
{
	(void)context;
	crc = ~crc;
	for (const uint8_t *next = bytes, *end = next + size; next < end;) {
		if ((uintptr_t)next % sizeof(uint64_t) || (size_t)(end - next) < sizeof(uint64_t)) {
			__asm__("crc32b %w0, %w0, %w1" : "+r"(crc) : "r"(*next++));
		} else {
			__asm__("crc32x %w0, %w0, %x1" : "+r"(crc) : "r"(*(const uint64_t *)next));
			next += sizeof(uint64_t);
		}
	}
	return ~crc;
}

void platform_fill(struct gr_platform *platform, struct heap *heap)
{
	heap->next = heap_start;
	*platform = (struct gr_platform){ .struct_size = sizeof(*platform),
					  .context = heap,
					  .read = read_register,
					  .write = write_register,
					  .allocate = allocate,
					  .release = release,
					  .sync = cache_sync,
					  .wait_interrupt = wait_interrupt,
					  .now_ns = timer_now_ns,
					  .sleep_ns = timer_sleep_ns,
					  .reset = board.reset_gpu,
					  .checksum = READ_SYSTEM(id_aa64isar0_el1) & ISAR0_CRC32
							      ? checksum
							      : NULL,
					  .allocates_idle_memory = true };
}

/* The compiler may call these two to set a struct, even in a freestanding program. */
void *memset(void *target, int value, size_t size);
void *memcpy(void *target, const void *source, size_t size);

__attribute__((used)) void *memset(void *target, int value, size_t size)
{
	while (size--)
		((volatile uint8_t *)target)[size] = (uint8_t)value;
	return target;
}

__attribute__((used)) void *memcpy(void *target, const void *source, size_t size)
{
	while (size--)
		((volatile uint8_t *)target)[size] = ((const uint8_t *)source)[size];
	return target;
}
