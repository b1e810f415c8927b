/* The little of the Arm architecture that the image uses. Assembly includes this too. */
#ifndef BAREMETAL_ARM64_H
#define BAREMETAL_ARM64_H

#define CURRENT_EL2 (2 << 2)
#define MPIDR_CORE 0xffffff
#define PFR0_EL2 (0xf << 8)
#define PFR0_GIC_REGISTERS (0xf << 24)
#define ISAR0_CRC32 (0xf << 16)
#define HCR_EL1_IS_64_BIT (1 << 31)
#define CNTHCTL_EL1_MAY_COUNT 3
#define ICC_SRE_ENABLE 0xf /* and let the level below do the same */
#define SPSR_EL1_ALL_MASKED 0x3c5
#define SCTLR_RESERVED 0x30d00800
#define SCTLR_MMU (1 << 0)
#define SCTLR_DATA_CACHE (1 << 2)
#define SCTLR_INSTRUCTION_CACHE (1 << 12)

#ifndef __ASSEMBLER__
#include <stddef.h>
#include <stdint.h>

#define READ_SYSTEM(name)                                                                          \
	__extension__({                                                                            \
		uint64_t read_value;                                                               \
		__asm__ volatile("mrs %0, " #name : "=r"(read_value));                             \
		read_value;                                                                        \
	})
#define WRITE_SYSTEM(name, value) __asm__ volatile("msr " #name ", %0" : : "r"((uint64_t)(value)))
#define BARRIER(instruction) __asm__ volatile("" instruction "" : : : "memory")

/* No later load overtakes it. */
static inline uint32_t device_read(uintptr_t address)
{
	uint32_t value = *(const volatile uint32_t *)address;

	BARRIER("dmb oshld");
	return value;
}

/* It overtakes no earlier store. */
static inline void device_write(uintptr_t address, uint32_t value)
{
	BARRIER("dmb oshst");
	*(volatile uint32_t *)address = value;
}
#endif

#endif
