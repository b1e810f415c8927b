/* One line on standard error that rewrites itself. Silent unless that is a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdint.h>

/* `total` is 0 when it is not known. Cheap enough to call for every item. */
void progress_show(const char *what, uint64_t done, uint64_t total);
/* Call before printing anything else. */
void progress_clear(void);

#endif
