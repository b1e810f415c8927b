/*
 * Time and interrupts. The CPU takes none: a pending one ends `wfi` even while it is masked, and a
 * level-triggered one stops being pending by itself, so there is no handler and nothing to end.
 */
#include "ports/baremetal/image.h"

enum {
	GICD_CTLR = 0x0,
	GICD_IGROUPR = 0x80,
	GICD_ISENABLER = 0x100,
	GICD_ICENABLER = 0x180,
	GICD_ISPENDR = 0x200,
	GICD_ITARGETSR = 0x800,
	GICD_IROUTER = 0x6000,
	GICD_ENABLE = 1,
	GICD_ENABLE_WITH_AFFINITY = 0x12,

	GICC_CTLR = 0x0,
	GICC_PMR = 0x4,
	GICR_WAKER = 0x14,
	GICR_PRIVATE = 0x10000, /* from here on, as the distributor */

	ANY_PRIORITY = 0xff,
	FIRST_CPU = 1,
	VIRTUAL_TIMER = 27,
	FIRST_SPI = 32,
	BANK_BITS = 32, /* interrupts to a register */
	MOST_LINES = 3,

	TIMER_ENABLE = 1,
	NS_PER_S = 1000000000
};

static unsigned first_line(void)
{
	return FIRST_SPI + board.gpu_first_spi;
}

static uintptr_t gpu_bank(uintptr_t offset)
{
	return board.gic_distributor + offset + first_line() / BANK_BITS * sizeof(uint32_t);
}

static void start_gic2(void)
{
	for (unsigned i = 0; i < MOST_LINES; i++)
		*(volatile uint8_t *)(board.gic_distributor + GICD_ITARGETSR + first_line() + i) =
			FIRST_CPU;
	device_write(board.gic_distributor + GICD_ISENABLER, 1U << VIRTUAL_TIMER);
	device_write(board.gic_distributor + GICD_CTLR, GICD_ENABLE);
	device_write(board.gic_cpu + GICC_PMR, ANY_PRIORITY);
	device_write(board.gic_cpu + GICC_CTLR, GICD_ENABLE);
}

static void start_gic3(void)
{
	device_write(board.gic_distributor + GICD_CTLR, GICD_ENABLE_WITH_AFFINITY);
	device_write(gpu_bank(GICD_IGROUPR), UINT32_MAX);
	for (unsigned i = 0; i < MOST_LINES; i++)
		((volatile uint64_t *)(board.gic_distributor + GICD_IROUTER))[first_line() + i] = 0;
	device_write(board.gic_cpu + GICR_WAKER, 0);
	device_write(board.gic_cpu + GICR_PRIVATE + GICD_IGROUPR, UINT32_MAX);
	device_write(board.gic_cpu + GICR_PRIVATE + GICD_ISENABLER, 1U << VIRTUAL_TIMER);
	WRITE_SYSTEM(icc_sre_el1, READ_SYSTEM(icc_sre_el1) | 1);
	BARRIER("isb");
	WRITE_SYSTEM(icc_pmr_el1, ANY_PRIORITY);
	WRITE_SYSTEM(icc_igrpen1_el1, 1);
}

void interrupts_start(void)
{
	if (board.gic_version == 2)
		start_gic2();
	else
		start_gic3();
}

uint64_t timer_now_ns(void *context)
{
	(void)context;
	BARRIER("isb");
	uint64_t ticks = READ_SYSTEM(cntvct_el0), rate = READ_SYSTEM(cntfrq_el0);

	return ticks / rate * NS_PER_S + ticks % rate * NS_PER_S / rate;
}

/* A second at most, which the timer's 32 bits can count. libgr asks again. */
void timer_sleep_ns(void *context, uint64_t duration)
{
	(void)context;
	WRITE_SYSTEM(cntv_tval_el0, (duration < NS_PER_S ? duration : NS_PER_S) *
						    READ_SYSTEM(cntfrq_el0) / NS_PER_S +
					    1);
	WRITE_SYSTEM(cntv_ctl_el0, TIMER_ENABLE);
	BARRIER("isb; dsb sy; wfi");
	WRITE_SYSTEM(cntv_ctl_el0, 0);
}

unsigned wait_interrupt(void *context, unsigned lines, uint64_t timeout_ns)
{
	unsigned shift = first_line() % BANK_BITS;

	device_write(gpu_bank(GICD_ISENABLER), lines << shift);
	timer_sleep_ns(context, timeout_ns);
	device_write(gpu_bank(GICD_ICENABLER), lines << shift);
	return device_read(gpu_bank(GICD_ISPENDR)) >> shift & lines;
}
