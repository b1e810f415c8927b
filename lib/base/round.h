/* Division that rounds up. The caller sees to it that `value + unit` does not wrap. */
#ifndef BASE_ROUND_H
#define BASE_ROUND_H

#include <stdint.h>

static inline uint64_t divide_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) / unit;
}

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
	return divide_up(value, unit) * unit;
}

#endif
