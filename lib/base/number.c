#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Returns what follows the number, or NULL. strtoull alone would take a sign or spaces. */
static const char *parse_start(const char *text, int base, uint64_t *value)
{
	char *end;

	if (!isxdigit((uint8_t)*text))
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? base : 16);
	return errno || end == text ? NULL : end;
}

bool number_parse(const char *text, uint64_t *value)
{
	const char *rest = parse_start(text, 10, value);

	return rest && !*rest;
}

bool number_parse_hex(const char *text, uint64_t *value)
{
	const char *rest = parse_start(text, 16, value);

	return rest && !*rest;
}

bool number_parse_size(const char *text, uint64_t *value)
{
	static const char prefixes[] = "KMGT";
	const char *rest = parse_start(text, 10, value);

	if (!rest)
		return false;
	rest += *rest == ' ';
	const char *prefix = *rest ? strchr(prefixes, toupper((uint8_t)*rest)) : NULL;

	if (prefix) {
		unsigned shift = 10 * (unsigned)(prefix - prefixes + 1);

		if (*value > UINT64_MAX >> shift)
			return false;
		*value <<= shift;
		if (!strcasecmp(++rest, "iB"))
			return true;
	}
	return !*rest || !strcasecmp(rest, "B");
}

static const char *const time_units[] = { "ns", "us", "ms", "s" };

bool number_parse_time(const char *text, uint64_t *value)
{
	const char *rest = parse_start(text, 10, value);

	for (unsigned unit = 0; rest && unit < sizeof(time_units) / sizeof(*time_units); unit++) {
		if (!strcasecmp(rest + (*rest == ' '), time_units[unit]))
			return true;
		if (__builtin_mul_overflow(*value, 1000, value))
			break;
	}
	return false;
}

static struct number_text format_scaled(uint64_t value, double step, const char *const units[4])
{
	struct number_text out;
	double scaled = (double)value;
	unsigned unit = 0;

	for (; unit < 3 && scaled >= step; unit++)
		scaled /= step;
	snprintf(out.text, sizeof(out.text), "%.*f %s", unit ? 1 : 0, scaled, units[unit]);
	return out;
}

struct number_text number_format_size(uint64_t bytes)
{
	return format_scaled(bytes, 1024, (const char *const[]){ "B", "KiB", "MiB", "GiB" });
}

struct number_text number_format_real(double value)
{
	struct number_text out;

	for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(out.text, sizeof(out.text), "%.*g", digits, value);
		if (strtod(out.text, NULL) == value)
			break;
	}
	return out;
}

struct number_text number_format_time(uint64_t nanoseconds)
{
	return format_scaled(nanoseconds, 1000, time_units);
}
