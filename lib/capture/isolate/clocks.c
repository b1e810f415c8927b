/* The preloaded library shifts the clocks that a rerun reads. Its deadlines are shifted back here.
 */
#include <string.h>
#include <time.h>

#include "capture/isolate/syscalls.h"

enum {
	DAY_S = 24 * 60 * 60,
	/* Each step changes the hour, the minute and the second. */
	TIME_STEP_S = (5 * 60 + 7) * 60 + 13,
	/* This one changes the year, the month, the day and the weekday too. */
	WALL_STEP_S = 397 * DAY_S + TIME_STEP_S,
	STEADY_STEP_S = 41 * DAY_S + TIME_STEP_S,
	MOST_STEPS = 36
};

/* The date goes back, so that a cache never seems too old, and 32 bits still hold it. */
struct wire_clock_shift clocks_shift_for(unsigned rerun_number)
{
	long steps = (long)(rerun_number % MOST_STEPS) + 1;
	/* A board with no battery may think that it is 1970. */
	bool has_room = time(NULL) > (long)MOST_STEPS * (WALL_STEP_S + 2 * STEADY_STEP_S);

	return (struct wire_clock_shift){ steps * (has_room ? -WALL_STEP_S : STEADY_STEP_S),
					  steps * STEADY_STEP_S };
}

/*
 * A timer's clock is not among the arguments, and a static program reads the true time. But the
 * readings are weeks apart, so the nearest is the one that the deadline was made from.
 */
static long shift_in(int64_t deadline_s, struct wire_clock_shift shift)
{
	const struct {
		clockid_t clock;
		long shift_s;
	} readings[] = { { CLOCK_REALTIME, 0 },  { CLOCK_REALTIME, shift.wall_s },
			 { CLOCK_MONOTONIC, 0 }, { CLOCK_MONOTONIC, shift.steady_s },
			 { CLOCK_BOOTTIME, 0 },  { CLOCK_BOOTTIME, shift.steady_s } };
	int64_t nearest_s = INT64_MAX;
	long found = 0;

	for (size_t i = 0; deadline_s > 0 && i < COUNT_OF(readings); i++) {
		struct timespec now;

		clock_gettime(readings[i].clock, &now);
		int64_t distance_s = llabs(deadline_s - now.tv_sec - readings[i].shift_s);

		if (distance_s < nearest_s) {
			nearest_s = distance_s;
			found = readings[i].shift_s;
		}
	}
	return found;
}

void clocks_restore_deadline(const struct call *call)
{
	const struct syscall *syscall = call->syscall;
	/* A time is its seconds and its nanoseconds. On a 32-bit system, each call has two forms.
	 */
	bool is_wide = sizeof(long) == sizeof(int64_t) || strstr(syscall->name, "64");
	size_t at = 2 * (size_t)syscall->times_before;
	size_t size = (at + 2) * (is_wide ? sizeof(int64_t) : sizeof(int32_t));
	union {
		int64_t wide[4];
		int32_t narrow[4];
	} times;

	if (!tracee_read(call->tracee, tracee_argument(call->tracee, syscall->deadline), &times,
			 size))
		return;
	int64_t deadline_s = is_wide ? times.wide[at] : times.narrow[at];
	long shift_s = shift_in(deadline_s, call->shift);

	if (!shift_s)
		return;
	/* One that has passed stays valid, and does not become the 0 that stops a timer. */
	deadline_s = deadline_s > shift_s ? deadline_s - shift_s : 1;
	if (is_wide)
		times.wide[at] = deadline_s;
	else
		times.narrow[at] = (int32_t)deadline_s;
	tracee_pass(call->tracee, syscall->deadline, &times, size);
}
