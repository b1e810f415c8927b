/* The virtual board: QEMU's `virt` machine. The build names libgr's backend in BACKEND. */
#include "ports/baremetal/boards/virt.h"
#include "ports/baremetal/image.h"

#ifndef BACKEND
#define BACKEND gr_mali
#endif

#define PSCI_SYSTEM_OFF 0x84000008

/* QEMU answers from the level above the highest that the CPU has. */
static void power_off(void)
{
	bool has_el2 = READ_SYSTEM(id_aa64pfr0_el1) & PFR0_EL2;
	register uint64_t call __asm__("x0") = PSCI_SYSTEM_OFF;

	if (has_el2)
		__asm__ volatile("smc #0" : "+r"(call));
	else
		__asm__ volatile("hvc #0" : "+r"(call));
}

const struct board board = {
	.devices_start = 0x08000000,
	.devices_end = BOARD_SECURE_RAM_BASE,
	.uart = 0x09000000,
	.gic_version = 3,
	.gic_distributor = 0x08000000,
	.gic_cpu = 0x080a0000,
	.backend = BACKEND,
	.gpu_registers = { BOARD_GPU_BASE, BOARD_GPU_BASE + BOARD_GPU_GROUP_SIZE,
			   BOARD_GPU_BASE + 2 * BOARD_GPU_GROUP_SIZE },
	.gpu_first_spi = BOARD_GPU_FIRST_SPI,
	.power_off = power_off,
};
