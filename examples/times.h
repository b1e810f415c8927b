/*
 * How long a program took to start and to run, for comparison with a replay.
 * It needs only the C library, so it can be copied with replay.c.
 */
#ifndef EXAMPLES_TIMES_H
#define EXAMPLES_TIMES_H

#include <stdint.h>
#include <stdio.h>

/* Nanoseconds. The first two are durations; the rest are readings of times_now. */
struct times {
	uint64_t start_cpu; /* CPU time until all is ready but the weights; 0 if not measured */
	uint64_t before_main, weights;
	uint64_t main, first_dispatch, first_result, last_result;
	uint64_t first_cpu, last_cpu; /* readings of times_cpu, at those two results */
	size_t runs;
};

uint64_t times_now(void);
uint64_t times_cpu(void);
/* Call first in main. */
struct times times_start(void);
void times_note_result(struct times *times);
/* Writes the times and the peak memory as JSON. */
void times_write(const struct times *times, const char *renderer, FILE *stream);

#endif
