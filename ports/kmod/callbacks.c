/* libgr's platform in the kernel. */
#include <linux/crc32.h>
#include <linux/delay.h>
#include <linux/dma-mapping.h>
#include <linux/io.h>
#include <linux/reset.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "ports/kernel/amlogic.h"
#include "ports/kmod/kmod.h"

#define GPU_GFP (GFP_KERNEL_ACCOUNT | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)

/* Each of the GPU's pages keeps its bus address in its private word, with this bit. */
#define MAPPED 1UL

static uint32_t read_register(void *context, unsigned int group, uint32_t offset)
{
	return group < kmod_gpu.hardware.group_count ? readl(kmod_gpu.registers[group] + offset)
						     : 0;
}

static void write_register(void *context, unsigned int group, uint32_t offset, uint32_t value)
{
	if (group < kmod_gpu.hardware.group_count)
		writel(value, kmod_gpu.registers[group] + offset);
}

static struct page *page_at(void *cpu)
{
	return is_vmalloc_addr(cpu) ? vmalloc_to_page(cpu) : virt_to_page(cpu);
}

static uint64_t bus_address(void *context, void *cpu)
{
	return (page_private(page_at(cpu)) & ~MAPPED) + offset_in_page(cpu);
}

static void release(void *context, void *cpu, size_t size)
{
	struct device *device = kmod_gpu.hardware.device;
	bool contiguous = !is_vmalloc_addr(cpu);
	dma_addr_t first = bus_address(context, cpu);

	for (size_t offset = 0; offset < size; offset += PAGE_SIZE) {
		struct page *page = page_at(cpu + offset);

		if (!contiguous && page_private(page))
			dma_unmap_page(device, bus_address(context, cpu + offset), PAGE_SIZE,
				       DMA_BIDIRECTIONAL);
		set_page_private(page, 0);
	}
	if (contiguous)
		dma_free_pages(device, PAGE_ALIGN(size), page_at(cpu), first, DMA_BIDIRECTIONAL);
	else
		vfree(cpu);
}

static void *allocate_contiguous(size_t size)
{
	dma_addr_t bus;
	struct page *first = dma_alloc_pages(kmod_gpu.hardware.device, PAGE_ALIGN(size), &bus,
					     DMA_BIDIRECTIONAL, GPU_GFP);

	if (!first)
		return NULL;
	for (size_t offset = 0; offset < size; offset += PAGE_SIZE)
		set_page_private(page_at(page_address(first) + offset), (bus + offset) | MAPPED);
	return page_address(first);
}

/* __vmalloc() cannot be asked for low memory. vfree() frees these pages, and their list. */
static void *allocate_low(size_t size)
{
	unsigned int count = PFN_UP(size), done = 0;
	struct page **pages = kvcalloc(count, sizeof(struct page *), GPU_GFP);
	void *cpu = NULL;

	while (pages && done < count && (pages[done] = alloc_page(GPU_GFP | GFP_DMA32)))
		done++;
	if (pages && done == count)
		cpu = vmap(pages, count, VM_MAP | VM_MAP_PUT_PAGES, PAGE_KERNEL);
	if (cpu)
		return cpu;
	while (done)
		__free_page(pages[--done]);
	kvfree(pages);
	return NULL;
}

static void *allocate_scattered(size_t size, u64 highest)
{
	struct device *device = kmod_gpu.hardware.device;
	void *cpu = dma_get_mask(device) > U32_MAX ? __vmalloc(size, GPU_GFP) : allocate_low(size);

	for (size_t offset = 0; cpu && offset < size; offset += PAGE_SIZE) {
		struct page *page = page_at(cpu + offset);
		dma_addr_t bus = dma_map_page(device, page, 0, PAGE_SIZE, DMA_BIDIRECTIONAL);

		if (!dma_mapping_error(device, bus))
			set_page_private(page, bus | MAPPED);
		if (!page_private(page) || bus > highest) {
			release(NULL, cpu, size);
			return NULL;
		}
	}
	return cpu;
}

static int allocate(void *context, struct gr_allocation *allocation)
{
	if (allocation->flags & GR_ALLOCATE_CPU_ONLY) {
		allocation->cpu = __vmalloc(allocation->size, GPU_GFP);
		return !allocation->cpu;
	}
	allocation->cpu =
		allocation->flags & GR_ALLOCATE_CONTIGUOUS
			? allocate_contiguous(allocation->size)
			: allocate_scattered(allocation->size, allocation->highest_bus_address);
	if (allocation->cpu)
		allocation->bus = bus_address(context, allocation->cpu);
	return !allocation->cpu;
}

static void sync(void *context, void *cpu, size_t size, enum gr_sync direction)
{
	struct device *device = kmod_gpu.hardware.device;

	for (size_t part; size; cpu += part, size -= part) {
		dma_addr_t page = bus_address(context, PTR_ALIGN_DOWN(cpu, PAGE_SIZE));

		part = min_t(size_t, size, PAGE_SIZE - offset_in_page(cpu));
		if (direction == GR_SYNC_FOR_GPU)
			dma_sync_single_range_for_device(device, page, offset_in_page(cpu), part,
							 DMA_BIDIRECTIONAL);
		else
			dma_sync_single_range_for_cpu(device, page, offset_in_page(cpu), part,
						      DMA_BIDIRECTIONAL);
		cond_resched();
	}
}

static int preempt_requested(void *context)
{
	cond_resched();
	return READ_ONCE(kmod_gpu.wanted) || READ_ONCE(kmod_gpu.gone) ||
	       fatal_signal_pending(current);
}

static unsigned int wait_interrupt(void *context, unsigned int lines, uint64_t timeout_ns)
{
	hardware_listen(&kmod_gpu.hardware, lines);
	wait_event_hrtimeout(kmod_gpu.events, READ_ONCE(kmod_gpu.raised) & lines,
			     ns_to_ktime(timeout_ns));
	return READ_ONCE(kmod_gpu.raised) & lines;
}

static uint64_t now_ns(void *context)
{
	return ktime_get_ns();
}

static void sleep_ns(void *context, uint64_t duration)
{
	fsleep(DIV_ROUND_UP(min_t(u64, duration, NSEC_PER_MSEC), NSEC_PER_USEC));
}

static int reset(void *context)
{
	return reset_control_reset(kmod_gpu.hardware.reset);
}

static void after_reset(void *context)
{
	if (kmod_gpu.hardware.amlogic)
		amlogic_override_power(context);
}

static uint32_t checksum(void *context, uint32_t crc, const void *bytes, size_t size)
{
	return ~crc32_le(~crc, bytes, size);
}

static void copy(void *context, void *target, const void *source, size_t size)
{
	memcpy(target, source, size);
}

void kmod_fill_platform(struct gr_platform *platform)
{
	/* A stock driver keeps its interrupt handlers, so a borrowed GPU is polled. */
	*platform =
		(struct gr_platform){ .struct_size = sizeof(*platform),
				      .context = platform,
				      .read = read_register,
				      .write = write_register,
				      .allocate = allocate,
				      .release = release,
				      .bus_address = bus_address,
				      .sync = sync,
				      .wait_interrupt = kmod_gpu.borrowed ? NULL : wait_interrupt,
				      .now_ns = now_ns,
				      .sleep_ns = sleep_ns,
				      .preempt_requested = preempt_requested,
				      .reset = kmod_gpu.hardware.reset_by_board ? reset : NULL,
				      .after_reset = after_reset,
				      .checksum = checksum,
				      .copy = copy,
				      .allocates_idle_memory = true,
				      .is_coherent = kmod_gpu.hardware.coherent };
}
