#include "cli/progress_line.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/number.h"
#include "base/progress.h"
#include "base/text.h"

#define CLEAR_LINE "\r\033[K"
/* Of a line that wrapped, only the last row could be cleared. */
#define WITHOUT_WRAPPING(text) "\033[?7l" text "\033[?7h"

static struct {
	bool visible;
	uint64_t interval_ns, drawn_at_ns;
} line = { .interval_ns = NS_PER_SECOND / 5 };

static struct task {
	const char *what; /* NULL if there is none */
	uint64_t done, total, drawn_at_ns;
	bool drawn;
} task;

/* The first call only starts the clock, so quick work shows nothing. */
static bool is_due(uint64_t *drawn_at_ns)
{
	uint64_t now_ns = clock_now_ns(NULL);

	if (!*drawn_at_ns)
		*drawn_at_ns = now_ns;
	if (now_ns - *drawn_at_ns < line.interval_ns)
		return false;
	*drawn_at_ns = now_ns;
	return true;
}

static void draw(const char *what, const char *amount)
{
	int pending_error = errno;
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	/* A job in the background would draw over the user's prompt. */
	if (foreground <= 0 || foreground == getpgrp()) {
		char *safe = text_printable(what);

		fprintf(stderr, CLEAR_LINE WITHOUT_WRAPPING("%s: %s"), safe, amount);
		free(safe);
		line.visible = true;
	}
	errno = pending_error;
}

static void show_count(const char *what, uint64_t done, uint64_t total)
{
	char amount[2 * sizeof(struct number_text)];

	if (!is_due(&line.drawn_at_ns))
		return;
	if (total)
		snprintf(amount, sizeof(amount), "%" PRIu64 " of %" PRIu64, done, total);
	else
		snprintf(amount, sizeof(amount), "%" PRIu64, done);
	draw(what, amount);
}

static void clear_line(void)
{
	if (line.visible)
		fputs(CLEAR_LINE, stderr);
	line.visible = false;
}

static void begin_task(const char *what, uint64_t total)
{
	task = (struct task){ .what = what, .total = total };
}

static void advance_task(uint64_t amount)
{
	if (!task.what)
		return;
	task.done += amount;
	if (!is_due(&task.drawn_at_ns))
		return;
	struct number_text done = number_format_size(task.done);

	if (task.total)
		snprintf(done.text, sizeof(done.text), "%" PRIu64 "%%",
			 100 * MIN(task.done, task.total) / task.total);
	draw(task.what, done.text);
	task.drawn = true;
}

static void end_task(void)
{
	if (task.drawn)
		clear_line();
	task = (struct task){ 0 };
}

void progress_line_install(void)
{
	static const struct progress_listener listener = { show_count, clear_line, begin_task,
							   advance_task, end_task };
	const char *terminal = getenv("TERM"), *interval = getenv("GR_PROGRESS_INTERVAL");
	uint64_t interval_ns;

	if (!isatty(STDERR_FILENO) || (terminal && !strcmp(terminal, "dumb")))
		return;
	if (interval && number_parse_time(interval, &interval_ns))
		line.interval_ns = interval_ns;
	progress_set_listener(&listener);
	atexit(clear_line);
}
