/* Converts between the bits of IEEE 754 binary32 and binary16. The tools use it too. */
#ifndef GR_HALF_H
#define GR_HALF_H

#include <stdint.h>

#pragma GCC visibility push(hidden)

uint16_t gr_float_to_half(uint32_t single);
uint32_t gr_half_to_float(uint16_t half);

#pragma GCC visibility pop

#endif
