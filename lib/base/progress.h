/*
 * One line on standard error that rewrites itself. Libraries only report how far they are: nothing
 * is drawn unless the tool has allowed it, as tool_start() does. For one thread only.
 */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdint.h>

/* Does nothing unless standard error is a terminal that can clear a line. */
void progress_allow(void);

/* As "what: 3 of 8". `total` is 0 when it is not known. Cheap enough to call for every item. */
void progress_show(const char *what, uint64_t done, uint64_t total);
/* Call before printing a result. Messages, struct output and exit() do it themselves. */
void progress_clear(void);

/*
 * One task at a time, as "what: 40%"; or, if `total` is 0, as a count of bytes. `what` must last
 * until the end. Advancing outside a task does nothing, so inner code need not know its caller.
 */
void progress_begin(const char *what, uint64_t total);
void progress_advance(uint64_t amount);
void progress_end(void);

#endif
