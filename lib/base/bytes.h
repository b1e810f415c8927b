/* Little-endian integers at any alignment, and range arithmetic that cannot wrap. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t load_le(const void *data, size_t size)
{
	const uint8_t *bytes = data;
	uint64_t value = 0;

	while (size--)
		value = value << 8 | bytes[size];
	return value;
}

static inline void store_le(void *data, size_t size, uint64_t value)
{
	uint8_t *bytes = data;

	for (size_t i = 0; i < size; i++, value >>= 8)
		bytes[i] = (uint8_t)value;
}

static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
	return a + MIN(b, UINT64_MAX - a);
}

static inline bool range_within(uint64_t start, uint64_t size, uint64_t limit)
{
	return start <= limit && size <= limit - start;
}

static inline bool ranges_overlap(uint64_t a, uint64_t a_size, uint64_t b, uint64_t b_size)
{
	return a_size && b_size && (a < b ? b - a < a_size : a - b < b_size);
}

static inline bool all_zero(const uint8_t *bytes, size_t size)
{
	return !size || (!bytes[0] && !__builtin_memcmp(bytes, bytes + 1, size - 1));
}

#endif
