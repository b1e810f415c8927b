/* Shifts the clocks that a rerun reads, so that whatever it takes from them differs. */
#include "src/grrec-capture/preload/preload.h"

#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

static struct wire_clock_shift shift;

/* Read early, because the program may clear its environment. */
__attribute__((constructor)) static void read_shift(void)
{
	char *text = getenv(WIRE_CLOCK_VARIABLE);

	if (!text)
		return;
	shift.wall_s = strtol(text, &text, 10);
	shift.steady_s = strtol(text, NULL, 10);
}

static long shift_of(clockid_t clock)
{
	/* Another library's constructor may come before ours. */
	if (!shift.wall_s)
		read_shift();
	switch (clock) {
	case CLOCK_REALTIME:
	case CLOCK_REALTIME_COARSE:
	case CLOCK_REALTIME_ALARM:
	case CLOCK_TAI:
		return shift.wall_s;
	case CLOCK_MONOTONIC:
	case CLOCK_MONOTONIC_COARSE:
	case CLOCK_MONOTONIC_RAW:
	case CLOCK_BOOTTIME:
	case CLOCK_BOOTTIME_ALARM:
		return shift.steady_s;
	default:
		return 0;
	}
}

EXPORT int clock_gettime(clockid_t clock, struct timespec *now)
{
	int result = NEXT(clock_gettime)(clock, now);

	if (!result)
		now->tv_sec += shift_of(clock);
	return result;
}

EXPORT int timespec_get(struct timespec *now, int base)
{
	int result = NEXT(timespec_get)(now, base);

	if (result == TIME_UTC)
		now->tv_sec += shift_of(CLOCK_REALTIME);
	return result;
}

EXPORT int gettimeofday(struct timeval *now, void *zone)
{
	/* The header promises that it is not NULL, but Linux allows that. */
	struct timeval *volatile given = now;
	int result = NEXT(gettimeofday)(now, zone);

	if (!result && given)
		now->tv_sec += shift_of(CLOCK_REALTIME);
	return result;
}

EXPORT time_t time(time_t *copy)
{
	time_t now = NEXT(time)(NULL) + shift_of(CLOCK_REALTIME);

	if (copy)
		*copy = now;
	return now;
}
