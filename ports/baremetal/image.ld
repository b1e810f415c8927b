/*
 * The image is all code and constants, so that it can be mapped read-only. Writable memory starts
 * at the next 2 MiB block. The stack comes first in it, so an overflow faults.
 */
ENTRY(start)

SECTIONS {
	. = image_start;
	.text : { KEEP(*(.start)) *(.text .text.*) }
	ASSERT(start % 2K == 0, "the exception vectors are not aligned")
	.rodata : { *(.rodata .rodata.*) }
	.recording : { *(.recording) }
	.data : { *(.data .data.* .bss .bss.* COMMON) }
	ASSERT(SIZEOF(.data) == 0, "the image may have no writable variables")

	stack_limit = ALIGN(2M);
	stack_top = stack_limit + 64K;
	page_tables = stack_top;
	heap_start = page_tables + 5 * 4K;
	heap_end = image_start - image_start % 2M + memory_size;
	ASSERT(heap_start < heap_end, "the image does not fit in memory")

	/DISCARD/ : { *(.comment .note .note.* .eh_frame) }
}
