#include "cli/progress.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

enum {
	REDRAW_MS = 200
};

static int64_t drawn_at_ms;
static bool visible;

void progress_show(const char *what, uint64_t done, uint64_t total)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	int64_t now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;

	/* The first call only starts the clock, so quick work shows nothing. */
	if (!drawn_at_ms)
		drawn_at_ms = now_ms;
	if (now_ms - drawn_at_ms < REDRAW_MS)
		return;
	drawn_at_ms = now_ms;
	if (!isatty(STDERR_FILENO))
		return;
	fprintf(stderr, CLEAR_LINE "%s: %" PRIu64, what, done);
	if (total)
		fprintf(stderr, " of %" PRIu64, total);
	visible = true;
}

void progress_clear(void)
{
	if (visible)
		fputs(CLEAR_LINE, stderr);
	visible = false;
}
