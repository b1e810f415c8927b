#include "examples/times.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/output.h"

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
	if (!times->runs++)
		times->first_result = times->last_result;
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

static void times_write(const struct times *times, const char *renderer, FILE *stream)
{
	struct json json = { .stream = stream };
	uint64_t start = times->main - times->before_main;

	json_begin_object(&json, NULL);
	json_string(&json, "renderer", renderer);
	json_number(&json, "runs", times->runs);
	json_number(&json, "before_main_ns", times->before_main);
	json_number(&json, "weights_ns", times->weights);
	json_number(&json, "first_dispatch_ns", times->first_dispatch - start);
	json_number(&json, "first_result_ns", times->first_result - start);
	if (times->runs > 1)
		json_number(&json, "later_run_ns",
			    (times->last_result - times->first_result) / (times->runs - 1));
	json_number(&json, "peak_rss_bytes", status_bytes("VmHWM:"));
	/* A driver's buffers are shared memory. */
	json_number(&json, "private_resident_bytes",
		    status_bytes("RssAnon:") + status_bytes("RssFile:"));
	if (times->start_cpu)
		json_number(&json, "start_cpu_ns", times->start_cpu);
	json_end_object(&json);
}

bool times_finish_outputs(const struct times *times, const char *renderer, const char *path,
			  struct output *outputs, size_t count, struct diag *diag)
{
	bool ok = !path || output_open(&outputs[count], path, diag);

	if (ok && path)
		times_write(times, renderer, outputs[count++].stream);
	for (size_t i = 0; i < count; i++)
		ok = ok && output_flush(&outputs[i], diag);
	for (size_t i = 0; i < count; i++)
		ok = ok && output_commit(&outputs[i], diag);
	return ok;
}
