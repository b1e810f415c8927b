/* What the readers of a container share. */
#ifndef GR_READER_H
#define GR_READER_H

#include "gr/internal.h"

/* Offsets in ELF64's file and section headers. */
enum {
	ELF_IDENTITY_SIZE = 7,
	ELF_SECTION_TABLE = 40,
	ELF_SECTION_COUNT = 60,
	ELF_SECTION_NAMES = 62,
	ELF_HEADER_SIZE = 64,
	SECTION_NAME = 0,
	SECTION_OFFSET = 24,
	SECTION_SIZE = 32,
	SECTION_HEADER_SIZE = 64,
};

/* ULEB128. Inline, because decoding numbers is a large part of the work for each job. */
static inline uint64_t gr_read_number(struct gr_reader *reader)
{
	const uint8_t *next = reader->next, *end = reader->end;
	uint64_t value = 0;

	/* The weight of the next seven bits becomes 0 once 64 are full. */
	for (uint64_t weight = 1; weight && next < end; weight <<= 7) {
		uint64_t byte = *(const volatile uint8_t *)next++;

		value += (byte & 0x7f) * weight;
		if (byte < 0x80) {
			reader->next = next;
			return value;
		}
	}
	reader->overrun = true;
	return 0;
}

#endif
