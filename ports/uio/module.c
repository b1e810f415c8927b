/* Hands a GPU's registers and interrupts, and a pool of memory, to one privileged process. */
#include <linux/dma-mapping.h>
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/reset.h>
#include <linux/uio_driver.h>

#include "ports/kernel/hardware.h"
#include "ports/uio/interface.h"

static unsigned int pool_mb = 32;
module_param(pool_mb, uint, 0444);
MODULE_PARM_DESC(pool_mb, "the GPU's memory in MiB, which comes from CMA");

struct gpu {
	struct hardware hardware;
	struct uio_info info;
	struct gr_uio_status *status;
	struct page *pool;
	unsigned long in_use;
};

static void notify(struct hardware *hardware)
{
	uio_event_notify(&container_of(hardware, struct gpu, hardware)->info);
}

static int command(struct uio_info *info, s32 value)
{
	struct gpu *gpu = info->priv;

	hardware_listen(&gpu->hardware, value & GR_UIO_LISTEN);
	return value & GR_UIO_RESET ? reset_control_reset(gpu->hardware.reset) : 0;
}

/* Whoever writes the registers can make the GPU reach all memory. */
static int open(struct uio_info *info, struct inode *inode)
{
	struct gpu *gpu = info->priv;

	if (!capable(CAP_SYS_RAWIO))
		return -EPERM;
	return test_and_set_bit(0, &gpu->in_use) ? -EBUSY : 0;
}

static int release(struct uio_info *info, struct inode *inode)
{
	clear_bit(0, &((struct gpu *)info->priv)->in_use);
	return 0;
}

/* UIO has checked the index and the size. Its own code would map the pool as a device. */
static unsigned long choose_pages(struct uio_info *info, pgoff_t *index, pgprot_t *protection)
{
	phys_addr_t start = info->mem[*index].addr;

	if (*index >= GR_UIO_MAP_FIRST_GROUP)
		*protection = pgprot_device(*protection);
	*index = 0;
	return PHYS_PFN(start);
}

#ifdef UIO_HAS_MMAP_PREPARE
#define MAP_MEMBER mmap_prepare
static int map(struct uio_info *info, struct vm_area_desc *area)
{
	mmap_action_remap_full(area, choose_pages(info, &area->pgoff, &area->page_prot));
	return 0;
}
#else
#define MAP_MEMBER mmap
static int map(struct uio_info *info, struct vm_area_struct *area)
{
	unsigned long first = choose_pages(info, &area->vm_pgoff, &area->vm_page_prot);

	return remap_pfn_range(area, area->vm_start, first, area->vm_end - area->vm_start,
			       area->vm_page_prot);
}
#endif

static void add_map(struct gpu *gpu, unsigned int index, phys_addr_t start, size_t size)
{
	gpu->info.mem[index] = (struct uio_mem){ .memtype = UIO_MEM_PHYS,
						 .addr = start & PAGE_MASK,
						 .size = PAGE_ALIGN(offset_in_page(start) + size) };
}

static void free_pool(void *data)
{
	struct gpu *gpu = data;

	/* A process that was killed may have left a job running. */
	if (READ_ONCE(gpu->status->pool_in_use))
		dev_warn(gpu->hardware.device, "the GPU was not reset, so its pool is not freed\n");
	else
		dma_free_pages(gpu->hardware.device, gpu->status->pool_size, gpu->pool,
			       gpu->status->pool_bus_address, DMA_BIDIRECTIONAL);
}

static int make_pool(struct gpu *gpu)
{
	struct device *device = gpu->hardware.device;
	size_t size = (size_t)pool_mb << 20;
	dma_addr_t bus;

	gpu->pool = size ? dma_alloc_pages(device, size, &bus, DMA_BIDIRECTIONAL,
					   GFP_KERNEL | __GFP_NOWARN)
			 : NULL;
	if (!gpu->pool)
		return dev_err_probe(device, -ENOMEM, "no %u MiB; lower pool_mb, or raise cma=\n",
				     pool_mb);
	gpu->status->pool_bus_address = bus;
	gpu->status->pool_size = size;
	add_map(gpu, GR_UIO_MAP_POOL, page_to_phys(gpu->pool), size);
	return devm_add_action_or_reset(device, free_pool, gpu);
}

static int probe(struct platform_device *device)
{
	struct gpu *gpu = devm_kzalloc(&device->dev, sizeof(*gpu), GFP_KERNEL);
	struct gr_uio_status *status =
		(void *)devm_get_free_pages(&device->dev, GFP_KERNEL | __GFP_ZERO, 0);

	if (!gpu || !status)
		return -ENOMEM;
	gpu->status = status;
	gpu->hardware.raised = &status->raised;
	gpu->hardware.notify = notify;
	gpu->info = (struct uio_info){ .name = GR_UIO_NAME,
				       .version = "1",
				       .irq = UIO_IRQ_CUSTOM,
				       .priv = gpu,
				       .open = open,
				       .release = release,
				       .MAP_MEMBER = map,
				       .irqcontrol = command };
	int error = hardware_claim(&gpu->hardware, device) ?: make_pool(gpu);

	if (error)
		return error;
	status->version = GR_UIO_VERSION;
	status->interface = gpu->hardware.interface->number;
	status->coherent = gpu->hardware.coherent;
	status->amlogic = gpu->hardware.amlogic;
	status->reset_by_board = gpu->hardware.reset_by_board;
	add_map(gpu, GR_UIO_MAP_STATUS, virt_to_phys(status), sizeof(*status));
	for (unsigned int i = 0; i < gpu->hardware.group_count; i++) {
		const struct resource *group = gpu->hardware.groups[i];

		status->groups[i].offset = offset_in_page(group->start);
		status->groups[i].size = resource_size(group);
		add_map(gpu, GR_UIO_MAP_FIRST_GROUP + i, group->start, resource_size(group));
	}
	return devm_uio_register_device(&device->dev, &gpu->info);
}

/* Unbinding would free the pool under its user. The module cannot be removed while it is open. */
static struct platform_driver gpu_driver = {
	.probe = probe,
	.driver = { .name = KBUILD_MODNAME,
		    .of_match_table = hardware_matches,
		    .suppress_bind_attrs = true },
};
module_platform_driver(gpu_driver);

MODULE_DESCRIPTION("Gives a GPU to GPUReplay's user-space replayer");
MODULE_LICENSE("Dual BSD/GPL");
