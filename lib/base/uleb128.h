/* ULEB128: seven bits of a number in each byte, the lowest first. */
#ifndef BASE_ULEB128_H
#define BASE_ULEB128_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	ULEB128_BITS = 7,
	ULEB128_MORE = 1 << ULEB128_BITS, /* This bit is set in every byte but the last. */
	ULEB128_MAX_SIZE = (64 + ULEB128_BITS - 1) / ULEB128_BITS
};

/* Returns the number of bytes that it wrote. */
static inline size_t uleb128_encode(uint8_t bytes[ULEB128_MAX_SIZE], uint64_t value)
{
	size_t size = 0;

	for (; value >= ULEB128_MORE; value >>= ULEB128_BITS)
		bytes[size++] = (uint8_t)(value | ULEB128_MORE);
	bytes[size++] = (uint8_t)value;
	return size;
}

/* Fails if the number is too long. A source that has ended must give zeros, and note that itself.
 */
static inline bool uleb128_decode(uint8_t (*next_byte)(void *source), void *source, uint64_t *value)
{
	*value = 0;
	for (unsigned shift = 0; shift < 64; shift += ULEB128_BITS) {
		uint8_t byte = next_byte(source);

		*value |= (uint64_t)(byte % ULEB128_MORE) << shift;
		if (byte < ULEB128_MORE)
			return true;
	}
	return false;
}

#endif
