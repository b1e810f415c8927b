/*
 * Libraries report here how far they are. Nothing comes of it unless the program has installed a
 * listener, as tool_start() does. Only one thread may report.
 */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdint.h>

/* Reports a count of items; `total` is 0 if it is not known. It is cheap enough for every item. */
void progress_show(const char *what, uint64_t done, uint64_t total);
/* Takes the last report away, before a result is written. Messages and outputs do so themselves. */
void progress_clear(void);

/*
 * These report one task at a time, as a share of `total` or, if that is 0, as a count of bytes.
 * `what` must last until the end. Advancing outside a task does nothing, so inner code need not
 * know its caller.
 */
void progress_begin(const char *what, uint64_t total);
void progress_advance(uint64_t amount);
void progress_end(void);

/* Each member receives the call of its name. */
struct progress_listener {
	void (*show)(const char *what, uint64_t done, uint64_t total);
	void (*clear)(void);
	void (*begin)(const char *what, uint64_t total);
	void (*advance)(uint64_t amount);
	void (*end)(void);
};

void progress_set_listener(const struct progress_listener *new_listener);

#endif
