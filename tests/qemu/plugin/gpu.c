/*
 * The model as a device. It runs only inside QEMU's callbacks, each time for as long as the guest's
 * clock has moved since the last. With -icount that clock stands still meanwhile, so a driver's
 * timeouts see the model's time and not the host's.
 */
#include <inttypes.h>
#include <sys/param.h>

#include "cli/print.h"
#include "gr/format.h"
#include "tests/qemu/plugin/board.h"

/* The model is looked at often just after a write, and ever more seldom from then on. */
enum {
	SHORTEST_PAUSE_NS = 10 * 1000,
	LONGEST_PAUSE_NS = 10 * 1000 * 1000,
	PAUSE_DIVISOR = 4
};

struct bank {
	uint64_t base, size;
	uint8_t *host;
};

struct device {
	const struct board_options *options;
	struct model *model;
	struct bank ram, secure_ram;
	struct qemu_object *gic;
	unsigned raised;
	int64_t caught_up_at, written_at;
	struct qemu_timer timer;
	struct qemu_region registers;
};

static struct bank find_bank(const char *name, uint64_t base)
{
	struct qemu_ram *ram = qemu_ram_block_by_name(name);

	if (!ram)
		board_fail(
			"the machine lacks a memory; use -M virt, and secure=on for a secure GPU");
	return (struct bank){ base, qemu_ram_get_used_length(ram), qemu_ram_get_host_addr(ram) };
}

static uint8_t *physical_page(void *context, uint64_t physical)
{
	const struct device *device = context;
	const struct bank *bank = physical >= device->ram.base ? &device->ram : &device->secure_ram;

	return physical - bank->base < bank->size ? bank->host + (physical - bank->base) : NULL;
}

static void catch_up(struct device *device)
{
	int64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);

	model_wait(device->model, 0, (uint64_t)MAX(now - device->caught_up_at, 0));
	device->caught_up_at = now;
}

static void show_state(struct device *device)
{
	unsigned raised = model_wait(device->model, ~0U, 0);
	const char *fault = model_take_fault(device->model);

	for (unsigned line = 0; line < device->options->sku->interface->interrupts.count; line++)
		if ((raised ^ device->raised) >> line & 1)
			qemu_set_irq(qdev_get_gpio_in(device->gic, BOARD_GPU_FIRST_SPI + (int)line),
				     (int)(raised >> line & 1));
	device->raised = raised;
	if (fault)
		diag_print("model: %s", fault);
}

static void look_again_later(struct device *device)
{
	int64_t pause = (device->caught_up_at - device->written_at) / PAUSE_DIVISOR;

	timer_mod_anticipate_ns(&device->timer,
				device->caught_up_at +
					MAX(SHORTEST_PAUSE_NS, MIN(pause, LONGEST_PAUSE_NS)));
}

static void timer_expired(void *context)
{
	catch_up(context);
	show_state(context);
	look_again_later(context);
}

static void trace(const struct device *device, const char *verb, uint64_t offset, uint32_t value)
{
	if (!device->options->trace)
		return;
	const struct gpu_register *known = gpu_register_by_id(
		device->options->sku->interface,
		GR_REGISTER_ID(offset / BOARD_GPU_GROUP_SIZE, offset % BOARD_GPU_GROUP_SIZE));

	diag_print("%" PRId64 " ns: %s %s (0x%" PRIx64 ") 0x%" PRIx32, device->caught_up_at, verb,
		   known ? known->name : "?", offset, value);
}

static uint64_t read_register(void *context, uint64_t offset, unsigned size)
{
	struct device *device = context;

	(void)size;
	catch_up(device);
	uint32_t value = model_read(device->model, (unsigned)(offset / BOARD_GPU_GROUP_SIZE),
				    offset % BOARD_GPU_GROUP_SIZE);

	trace(device, "read", offset, value);
	show_state(device);
	return value;
}

static void write_register(void *context, uint64_t offset, uint64_t value, unsigned size)
{
	struct device *device = context;

	(void)size;
	catch_up(device);
	trace(device, "write", offset, (uint32_t)value);
	model_write(device->model, (unsigned)(offset / BOARD_GPU_GROUP_SIZE),
		    offset % BOARD_GPU_GROUP_SIZE, (uint32_t)value);
	device->written_at = device->caught_up_at;
	show_state(device);
	look_again_later(device);
}

static uint64_t group_count(const struct gpu_interface *interface)
{
	return GR_REGISTER_GROUP(interface->registers.items[interface->registers.count - 1].id) + 1;
}

struct model *board_attach_gpu(const struct board_options *options)
{
	static const struct qemu_region_calls calls = { .read = read_register,
							.write = write_register };
	static struct device device;
	struct qemu_region *bus = get_system_memory();

	device.options = options;
	device.ram = find_bank("mach-virt.ram", BOARD_RAM_BASE);
	device.gic = object_resolve_path_type("", "arm-gicv3", NULL);
	if (!device.gic)
		board_fail("the machine has no GICv3; use -M virt,gic-version=3");
	if (options->secure) {
		device.secure_ram = find_bank("virt.secure-ram", BOARD_SECURE_RAM_BASE);
		bus = (struct qemu_region *)object_resolve_path_type("/machine/secure-memory[0]",
								     "memory-region", NULL);
	}
	if (!bus)
		board_fail("the machine has no secure address space");
	device.model = model_new(options->sku,
				 &(struct model_bus){ .page = physical_page, .context = &device },
				 &options->model);
	timer_init_full(&device.timer, NULL, QEMU_CLOCK_VIRTUAL, QEMU_SCALE_NS, 0, timer_expired,
			&device);
	memory_region_init_io(&device.registers, NULL, &calls, &device, "gpu",
			      group_count(options->sku->interface) * BOARD_GPU_GROUP_SIZE);
	memory_region_add_subregion_overlap(bus, BOARD_GPU_BASE, &device.registers,
					    BOARD_ABOVE_PLATFORM_BUS);
	return device.model;
}
