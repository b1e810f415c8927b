/* Libraries describe a failure in a struct diag; only tools print it. */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include <stdbool.h>

enum {
	DIAG_MAX = 2048
};

/* "file:place: cause; what to do", without the tool's name. */
struct diag {
	char text[DIAG_MAX];
};

void diag_set(struct diag *diag, const char *format, ...) __attribute__((format(printf, 2, 3)));
void diag_prepend(struct diag *diag, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Both are false, for `return diag_fail(...)`. diag_wrap puts a place before an inner cause. */
#define diag_fail(...) diag_false((diag_set(__VA_ARGS__), 0))
#define diag_wrap(...) diag_false((diag_prepend(__VA_ARGS__), 0))

static inline bool diag_false(int unused)
{
	(void)unused;
	return false;
}

/* Prints "tool: text" on standard error, with control characters escaped. */
void diag_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
