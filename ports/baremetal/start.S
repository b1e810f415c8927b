/*
 * The entry point, at EL2 or EL1 with the MMU off, and the exception vectors. The image runs at EL1
 * on its own stack, so only the second quarter of the vectors is used; the boot code has the first.
 */
#include "ports/baremetal/arm64.h"

#define VECTOR_SIZE 128

	.section .start, "ax"
	.global start
start:
	msr	daifset, #0xf
	mrs	x1, mpidr_el1
	tst	x1, #MPIDR_CORE
	b.ne	park
	mov	x2, #SCTLR_RESERVED & 0xffff
	movk	x2, #SCTLR_RESERVED >> 16, lsl #16
	msr	sctlr_el1, x2
	mrs	x0, CurrentEL
	cmp	x0, #CURRENT_EL2
	b.ne	at_el1

	msr	vmpidr_el2, x1
	mov	x0, #HCR_EL1_IS_64_BIT
	msr	hcr_el2, x0
	mov	x0, #CNTHCTL_EL1_MAY_COUNT
	msr	cnthctl_el2, x0
	msr	cntvoff_el2, xzr
	msr	vttbr_el2, xzr
	mrs	x0, id_aa64pfr0_el1
	tst	x0, #PFR0_GIC_REGISTERS
	b.eq	1f
	mov	x0, #ICC_SRE_ENABLE
	msr	icc_sre_el2, x0
	isb
	msr	ich_hcr_el2, xzr
1:	mov	x0, #SPSR_EL1_ALL_MASKED
	msr	spsr_el2, x0
	adr	x0, at_el1
	msr	elr_el2, x0
	eret

at_el1:
	msr	spsel, #1
	adr	x0, start
	msr	vbar_el1, x0
	isb
	adrp	x0, stack_top
	mov	sp, x0
	bl	mmu_start
	bl	run_image
park:
	wfi
	b	park

	/* Interrupts stay masked, so whatever comes here is fatal. */
	.irp	vector, 4, 5, 6, 7
	.org	\vector * VECTOR_SIZE
	adrp	x0, stack_top
	mov	sp, x0
	bl	report_exception
	b	park
	.endr
