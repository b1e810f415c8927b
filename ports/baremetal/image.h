/* The parts of the bare-metal image. A CPU address of memory is also the bus's. */
#ifndef BAREMETAL_IMAGE_H
#define BAREMETAL_IMAGE_H

#include <stdbool.h>

#include "gr.h"
#include "ports/baremetal/arm64.h"

enum {
	BOARD_REGISTER_GROUPS = 3
};

/* One file in boards/ defines `board`. Its memory and devices are mapped in the first 4 GiB. */
struct board {
	uintptr_t devices_start, devices_end; /* multiples of 2 MiB */
	uintptr_t devices_offset; /* to their physical addresses, which are below 2^40 */
	uintptr_t uart;           /* a PL011 */
	unsigned gic_version;     /* 2 or 3 */
	uintptr_t gic_distributor;
	uintptr_t gic_cpu; /* the CPU interface, or version 3's first redistributor */

	gr_backend_function *backend;
	uintptr_t gpu_registers[BOARD_REGISTER_GROUPS];
	unsigned gpu_first_spi; /* the lines follow each other, within one multiple of 32 */

	/* Any of these may be NULL. The first two return 0 on success. */
	int (*power_on)(void);
	int (*reset_gpu)(void *context);
	void (*power_off)(void);
};

extern const struct board board;

/* From image.ld. */
extern uint8_t image_start[], stack_limit[], heap_start[], heap_end[];
extern uint64_t page_tables[];

/* From scripts/baremetal. The list ends with a NULL name. */
struct linked_input {
	const char *port;
	const void *data;
	size_t size;
	size_t is_optional; /* the container need not have such a port */
};

extern const uint8_t linked_container[], linked_container_end[];
extern const struct linked_input linked_inputs[];
extern const uint64_t linked_rounds;
/* Unless this is empty, it names the only port to print, as text and after each round. */
extern const char linked_text_port[];

/* main.c; start.S calls these. */
void run_image(void);
void report_exception(void);

/* mmu.c */
void mmu_start(void);
/* Writes the lines of a range back to memory, and for GR_SYNC_FOR_CPU drops them too. */
void cache_sync(void *context, void *start, size_t size, enum gr_sync direction);

/* wait.c; all but the first are libgr's callbacks. */
void interrupts_start(void);
uint64_t timer_now_ns(void *context);
unsigned wait_interrupt(void *context, unsigned lines, uint64_t timeout_ns);
void timer_sleep_ns(void *context, uint64_t duration);

/* platform.c */
struct heap {
	uint8_t *next;
};

/* NULL if there is no room. */
void *heap_take(struct heap *heap, size_t size, size_t alignment);
void platform_fill(struct gr_platform *platform, struct heap *heap);

/* console.c */
void print(const char *text);
/* For a name from the container, which must not be able to drive a terminal. */
void print_name(const char *name);
/* The same for a port's text, which may have lines, and ends at a zero or its size. */
void print_text(const uint8_t *text, size_t size);
void print_bytes(const uint8_t *bytes, size_t size);
void print_number(uint64_t number, unsigned base);

#endif
