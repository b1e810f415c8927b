/*
 * The Raspberry Pi 4. This has not run on silicon. Addresses are from Linux's bcm2711.dtsi, and the
 * order of the power and reset steps is that of its bcm2835-power driver.
 */
#include "ports/baremetal/image.h"

#define PERIPHERALS UINT64_C(0xfe000000)
#define MAILBOX (PERIPHERALS + 0xb880)
#define PM_GRAFX (PERIPHERALS + 0x10010c)
#define BRIDGE_TO_GPU (PERIPHERALS + 0xc11008)
#define BRIDGE_FROM_GPU (PERIPHERALS + 0xc1100c)

#define MAILBOX_FULL (1U << 31)
#define MAILBOX_EMPTY (1U << 30)
#define MESSAGE_ANSWERED (1U << 31)
#define UNCACHED_FOR_FIRMWARE 0xc0000000U

enum {
	MAILBOX_READ = 0x0,
	MAILBOX_READ_STATUS = 0x18,
	MAILBOX_WRITE = 0x20,
	MAILBOX_WRITE_STATUS = 0x38,
	PROPERTY_CHANNEL = 8,

	GET_MAX_CLOCK_RATE = 0x30004,
	SET_CLOCK_STATE = 0x38001,
	SET_CLOCK_RATE = 0x38002,
	SET_DOMAIN_STATE = 0x38030,
	V3D_CLOCK = 5,
	V3D_DOMAIN = 11,

	PM_PASSWORD = 0x5a000000,
	PM_V3D_RUNS = 1 << 6,
	BRIDGE_STOP = 1 << 0,
	BRIDGE_STOPPED = 1 << 1,

	RESET_NS = 1000,
	TIMEOUT_NS = 1000000000,
	CACHE_LINE = 64
};

/* One property, in a cache line of its own. */
struct message {
	_Alignas(CACHE_LINE) uint32_t size;
	uint32_t status;
	uint32_t tag, value_size, answer_size;
	uint32_t device, value, skip_turbo;
	uint32_t end_tag;
};

static bool wait_for(uintptr_t address, uint32_t mask, uint32_t wanted)
{
	for (uint64_t start = timer_now_ns(NULL);;) {
		bool late = timer_now_ns(NULL) - start >= TIMEOUT_NS;

		if ((device_read(address) & mask) == wanted)
			return true;
		if (late)
			return false;
	}
}

/* Sends `value` to the firmware, and replaces it with the answer. */
static bool ask_firmware(uint32_t tag, uint32_t device, uint32_t *value)
{
	struct message message = { .size = sizeof(message),
				   .tag = tag,
				   .value_size = offsetof(struct message, end_tag) -
						 offsetof(struct message, device),
				   .device = device,
				   .value = *value };
	uint32_t letter = (uint32_t)(uintptr_t)&message | UNCACHED_FOR_FIRMWARE | PROPERTY_CHANNEL;

	cache_sync(NULL, &message, sizeof(message), GR_SYNC_FOR_GPU);
	if (!wait_for(MAILBOX + MAILBOX_WRITE_STATUS, MAILBOX_FULL, 0))
		return false;
	device_write(MAILBOX + MAILBOX_WRITE, letter);
	if (!wait_for(MAILBOX + MAILBOX_READ_STATUS, MAILBOX_EMPTY, 0) ||
	    device_read(MAILBOX + MAILBOX_READ) != letter)
		return false;
	cache_sync(NULL, &message, sizeof(message), GR_SYNC_FOR_CPU);
	*value = message.value;
	return message.status == MESSAGE_ANSWERED;
}

static bool run_clock(uint32_t on)
{
	return ask_firmware(SET_CLOCK_STATE, V3D_CLOCK, &on);
}

static void change_bit(uintptr_t address, uint32_t bit, bool set)
{
	device_write(address, PM_PASSWORD | (device_read(address) & ~bit) | (set ? bit : 0));
}

static bool stop_bridge(uintptr_t bridge, bool stop)
{
	change_bit(bridge, BRIDGE_STOP, stop);
	return wait_for(bridge, BRIDGE_STOPPED, stop ? BRIDGE_STOPPED : 0);
}

/* The reset needs a few clocks to spread, and must end with the clock stopped. */
static bool leave_reset(void)
{
	if (!run_clock(true))
		return false;
	for (uint64_t start = timer_now_ns(NULL); timer_now_ns(NULL) - start < RESET_NS;)
		;
	if (!run_clock(false))
		return false;
	change_bit(PM_GRAFX, PM_V3D_RUNS, true);
	return run_clock(true) && stop_bridge(BRIDGE_FROM_GPU, false) &&
	       stop_bridge(BRIDGE_TO_GPU, false);
}

static int reset_gpu(void *context)
{
	(void)context;
	if (!stop_bridge(BRIDGE_TO_GPU, true) || !stop_bridge(BRIDGE_FROM_GPU, true) ||
	    !run_clock(false))
		return -1;
	change_bit(PM_GRAFX, PM_V3D_RUNS, false);
	return !leave_reset();
}

static int power_on(void)
{
	uint32_t on = true, rate = 0;

	return !ask_firmware(SET_DOMAIN_STATE, V3D_DOMAIN, &on) ||
	       !ask_firmware(GET_MAX_CLOCK_RATE, V3D_CLOCK, &rate) ||
	       !ask_firmware(SET_CLOCK_RATE, V3D_CLOCK, &rate) || !leave_reset();
}

const struct board board = {
	.devices_start = PERIPHERALS,
	.devices_end = UINT64_C(1) << 32,
	.uart = PERIPHERALS + 0x201000,
	.gic_version = 2,
	.gic_distributor = 0xff841000,
	.gic_cpu = 0xff842000,
	.backend = gr_v3d,
	.gpu_registers = { PERIPHERALS + 0xc00000, PERIPHERALS + 0xc04000 },
	.gpu_first_spi = 74,
	.power_on = power_on,
	.reset_gpu = reset_gpu,
};
