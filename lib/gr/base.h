/* What every part of libgr uses: results, bounds, and the little of a C library that it needs. */
#ifndef GR_BASE_H
#define GR_BASE_H

#include "gr/format.h"

#pragma GCC visibility push(hidden)

/*
 * A result is an enum gr_reason, or the enum gr_status of a failure that has only one cause. The
 * public calls split it in two with gr_report().
 */
typedef unsigned gr_result;

#define GR_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define GR_TRY(call)                                                                               \
	do {                                                                                       \
		gr_result tried = (call);                                                          \
		if (tried)                                                                         \
			return tried;                                                              \
	} while (0)

enum {
	GR_NS_PER_US = 1000
};

static inline enum gr_status gr_status_of(gr_result result)
{
	return (enum gr_status)(uint8_t)result;
}

static inline bool gr_fits(uint64_t start, uint64_t size, uint64_t limit)
{
	return start <= limit && size <= limit - start;
}

static inline uint64_t gr_min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

void gr_copy(void *target, const void *source, size_t size);
void gr_zero(void *target, size_t size);
/*
 * These copy a struct that starts with its size from and to the caller's version of it. Each is
 * false if that has no size, and the first also if it sets a member that ours lacks.
 */
bool gr_take_struct(void *ours, size_t our_size, const void *callers);
bool gr_give_struct(void *callers, const void *ours, size_t our_size);
uint64_t gr_load_le(const uint8_t *bytes, unsigned size);
void gr_store_le(uint8_t *bytes, unsigned size, uint64_t value);

#pragma GCC visibility pop

#endif
