/* One element of a tensor, as a number. */
#ifndef RECORDING_ELEMENT_H
#define RECORDING_ELEMENT_H

#include "recording/recording.h"

bool type_is_float(enum gr_type type);
double element_get(const uint8_t *element, enum gr_type type);
/* An integer is rounded down, and kept within its type. */
void element_set(uint8_t *element, enum gr_type type, double value);

#endif
