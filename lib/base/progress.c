#include "base/progress.h"

static const struct progress_listener *listener;

void progress_set_listener(const struct progress_listener *new_listener)
{
	listener = new_listener;
}

void progress_show(const char *what, uint64_t done, uint64_t total)
{
	if (listener)
		listener->show(what, done, total);
}

void progress_clear(void)
{
	if (listener)
		listener->clear();
}

void progress_begin(const char *what, uint64_t total)
{
	if (listener)
		listener->begin(what, total);
}

void progress_advance(uint64_t amount)
{
	if (listener)
		listener->advance(amount);
}

void progress_end(void)
{
	if (listener)
		listener->end();
}
