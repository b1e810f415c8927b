/* Libraries describe a failure or a warning in a struct diag; only tools print it. */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

enum {
	DIAG_MAX = 2048 /* A longer part of a message is cut short. */
};

enum diag_level {
	DIAG_ERROR,
	DIAG_WARNING,
	DIAG_NOTE
};

enum rule_kind {
	RULE_OF_TOOLS,  /* The tools cannot read the file. */
	RULE_OF_DEVICE, /* libgr's verifier refuses the file, as a device would. */
	RULE_OF_POLICY,
	RULE_OF_LINT,  /* Only these rules can be turned off, or into warnings. */
	RULE_OF_REPLAY /* A replay fails, so grverify never reports it. */
};

/* A kind of failure with a stable name. recording/rules.h and verify/rules.h list them. */
struct diag_rule {
	const char *name;
	enum rule_kind kind;
	const char *summary;
};

/* Every part but the text is optional: it is then NULL, 0 or empty. */
struct diag {
	enum diag_level level;
	const struct diag_rule *rule;
	size_t line;
	char file[DIAG_MAX];
	char place[DIAG_MAX / 2]; /* It says where in the file, such as "byte 12". */
	char text[DIAG_MAX];      /* It gives the cause, and then what to do. */
};

#define DIAG_FORMAT(index) __attribute__((format(printf, index, (index) + 1)))

/* Each starts an error with no file or place. An argument may point into the old diag. */
void diag_set(struct diag *diag, const char *format, ...) DIAG_FORMAT(2);
void diag_set_rule(struct diag *diag, const struct diag_rule *rule, const char *format, ...)
	DIAG_FORMAT(3);
void diag_vset(struct diag *diag, const struct diag_rule *rule, const char *format,
	       va_list arguments) __attribute__((format(printf, 3, 0)));

/* Gives a rule to a failure that inner code has described without one. */
static inline bool diag_under_rule(struct diag *diag, const struct diag_rule *rule)
{
	diag->rule = rule;
	return false;
}

/* Adds to the end of the text, and keeps the other parts. */
void diag_append(struct diag *diag, const char *format, ...) DIAG_FORMAT(2);

/*
 * These three work outwards: each puts its part before all that the message has so far. An inner
 * file or place that is in the way becomes the start of the text. The rule and the level stay.
 */
void diag_prepend(struct diag *diag, const char *format, ...) DIAG_FORMAT(2);
void diag_set_place(struct diag *diag, const char *format, ...) DIAG_FORMAT(2);
void diag_set_file(struct diag *diag, const char *file, size_t line);

/* The calls above as expressions that are false, for `return ok || diag_fail(...)`. */
#define diag_fail(...) diag_false((diag_set(__VA_ARGS__), 0))
#define diag_fail_rule(...) diag_false((diag_set_rule(__VA_ARGS__), 0))
#define diag_add(...) diag_false((diag_append(__VA_ARGS__), 0))
#define diag_wrap(...) diag_false((diag_prepend(__VA_ARGS__), 0))
#define diag_at(...) diag_false((diag_set_place(__VA_ARGS__), 0))
#define diag_in_file(diag, file) diag_false((diag_set_file(diag, file, 0), 0))
#define diag_on_line(diag, file, line) diag_false((diag_set_file(diag, file, line), 0))

/* Starts an error about a whole file or, unless `line` is 0, about one of its lines. */
#define diag_fail_in(diag, file, line, ...)                                                        \
	diag_false((diag_set(diag, __VA_ARGS__), diag_set_file(diag, file, line), 0))

static inline bool diag_false(int unused)
{
	(void)unused;
	return false;
}

struct diag_message {
	char text[3 * DIAG_MAX];
};

/* Gives "file:line: place: text [rule]", for a report or to quote in another message. */
struct diag_message diag_message(const struct diag *diag);

/* A library that can warn takes one of these from its caller. */
typedef void diag_listener(const struct diag *diag);

/* Passes a warning or a note to the listener. The listener and the file may be NULL. */
void diag_notify(diag_listener *listener, enum diag_level level, const char *file,
		 const char *format, ...) DIAG_FORMAT(4);

#endif
