#include "cli/progress.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/clock.h"

#define CLEAR_LINE "\r\033[K"

enum {
	REDRAW_NS = NS_PER_SECOND / 5
};

static uint64_t drawn_at_ns;
static bool visible;

void progress_show(const char *what, uint64_t done, uint64_t total)
{
	uint64_t now_ns = clock_now_ns(NULL);

	/* The first call only starts the clock, so quick work shows nothing. */
	if (!drawn_at_ns)
		drawn_at_ns = now_ns;
	if (now_ns - drawn_at_ns < REDRAW_NS)
		return;
	drawn_at_ns = now_ns;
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
