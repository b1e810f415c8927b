/* Whole numbers as users write them. Each parser takes the entire string or fails. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* Decimal, or hexadecimal after 0x. A leading zero does not mean octal. */
bool number_parse(const char *text, uint64_t *value);
/* Hexadecimal, with or without 0x. */
bool number_parse_hex(const char *text, uint64_t *value);
/* Bytes, with an optional K, M, G or T (powers of 1024), which B or iB may follow. */
bool number_parse_size(const char *text, uint64_t *value);
/* Nanoseconds, from a whole number and one of the units ns, us, ms and s. */
bool number_parse_time(const char *text, uint64_t *value);

/* Returned by value, so that one printf can hold several. */
struct number_text {
	char text[32];
};

struct number_text number_format_size(uint64_t bytes);
/* With the fewest digits that read back as the same. */
struct number_text number_format_real(double value);
struct number_text number_format_time(uint64_t nanoseconds);

#endif
