/* CRC-32, by the platform's routine if it has one. */
#ifndef GR_CHECKSUM_H
#define GR_CHECKSUM_H

#include "gr/base.h"

#pragma GCC visibility push(hidden)

/* A checksum under way. The four bytes at `hole`, where it is stored, count as zeros. */
struct gr_sum {
	const uint8_t *bytes;
	size_t hole, done;
	uint32_t crc;
};

/* Takes in the bytes that lie before `end` and have not been taken yet. */
void gr_sum_to(const struct gr_platform *platform, struct gr_sum *sum, size_t end);
uint32_t gr_checksum(const struct gr_platform *platform, const void *bytes, size_t size,
		     size_t hole);

#pragma GCC visibility pop

#endif
