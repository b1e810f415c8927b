/* The elements of a tensor, as numbers. */
#ifndef RECORDING_ELEMENT_H
#define RECORDING_ELEMENT_H

#include "recording/recording.h"

bool type_is_float(enum gr_type type);
bool type_is_signed(enum gr_type type);
double element_get(const uint8_t *element, enum gr_type type);
double element_from_bits(uint64_t bits, enum gr_type type);
/* An integer is rounded down, and kept within its type. */
void element_set(uint8_t *element, enum gr_type type, double value);

/* Fails if a bool is neither 0 nor 1. */
bool elements_check(const struct port *port, const byte_array *elements, struct diag *diag);
/*
 * The offset of the first element that differs, or `size` if none does. Floats may differ by
 * `tolerance` times the largest finite magnitude expected. Any NaN matches any other, since GPUs
 * and CPUs give them different bits, and an infinity matches only itself.
 */
size_t elements_find_difference(enum gr_type type, const uint8_t *expected, const uint8_t *actual,
				size_t size, double tolerance);

#endif
