/* Units of time, and the host's monotonic clock. Only libc, since libgr's ports use it too. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

enum {
	NS_PER_US = 1000,
	NS_PER_MS = 1000000,
	NS_PER_SECOND = 1000000000,
	US_PER_MS = 1000,
	US_PER_SECOND = 1000000
};

static inline struct timespec clock_timespec(uint64_t nanoseconds)
{
	return (struct timespec){ (time_t)(nanoseconds / NS_PER_SECOND),
				  (long)(nanoseconds % NS_PER_SECOND) };
}

/* These two ignore `context`, and so serve as a platform's callbacks. */
static inline uint64_t clock_now_ns(void *context)
{
	struct timespec now;

	(void)context;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline void clock_sleep_ns(void *context, uint64_t duration)
{
	const struct timespec time = clock_timespec(duration);

	(void)context;
	nanosleep(&time, NULL);
}

#endif
