#include "times.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NS_PER_SECOND UINT64_C(1000000000)

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t times_now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

uint64_t times_cpu(void)
{
	return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

/* Linux keeps a process's start only to the nearest tick, so CPU time stands in for loading. */
struct times times_start(void)
{
	return (struct times){ .before_main = times_cpu(), .main = times_now() };
}

void times_note_result(struct times *times)
{
	times->last_result = times_now();
	times->last_cpu = times_cpu();
	if (!times->runs++) {
		times->first_result = times->last_result;
		times->first_cpu = times->last_cpu;
	}
}

/* Not from getrusage, which would count whatever the process was before exec. */
static uint64_t status_bytes(const char *key)
{
	FILE *status = fopen("/proc/self/status", "re");
	uint64_t kilobytes = 0;
	char line[256];

	if (!status)
		return 0;
	while (fgets(line, sizeof(line), status))
		if (!strncmp(line, key, strlen(key)))
			kilobytes = strtoull(line + strlen(key), NULL, 10);
	fclose(status);
	return kilobytes * 1024;
}

static void write_number(FILE *stream, const char *key, uint64_t value)
{
	fprintf(stream, ",\n  \"%s\": %" PRIu64, key, value);
}

void times_write(const struct times *times, const char *renderer, FILE *stream)
{
	uint64_t start = times->main - times->before_main;

	fputs("{\n  \"renderer\": \"", stream);
	for (const unsigned char *next = (const unsigned char *)renderer; *next; next++)
		fprintf(stream, *next < ' ' || strchr("\"\\", *next) ? "\\u%04x" : "%c", *next);
	fputc('"', stream);
	write_number(stream, "runs", times->runs);
	write_number(stream, "before_main_ns", times->before_main);
	write_number(stream, "weights_ns", times->weights);
	write_number(stream, "first_dispatch_ns", times->first_dispatch - start);
	write_number(stream, "first_result_ns", times->first_result - start);
	if (times->runs > 1) {
		write_number(stream, "later_run_ns",
			     (times->last_result - times->first_result) / (times->runs - 1));
		write_number(stream, "later_run_cpu_ns",
			     (times->last_cpu - times->first_cpu) / (times->runs - 1));
	}
	write_number(stream, "peak_rss_bytes", status_bytes("VmHWM:"));
	/* A driver's buffers are shared memory. */
	write_number(stream, "private_resident_bytes",
		     status_bytes("RssAnon:") + status_bytes("RssFile:"));
	if (times->start_cpu)
		write_number(stream, "start_cpu_ns", times->start_cpu);
	fputs("\n}\n", stream);
}
