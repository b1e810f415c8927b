/* What every command shares: --version, exit statuses, progress and checked standard streams. */
#ifndef CLI_TOOL_H
#define CLI_TOOL_H

#include <argp.h>
#include <stdint.h>

#include "cli/print.h"

enum {
	EXIT_REFUSED = 1,
	EXIT_USAGE = 2
};

/* Names the tool in messages and parses its arguments. A usage error ends the program. */
void tool_start(const char *name, const struct argp *argp, int argc, char **argv, void *options);
/* Prints the failure, if any, and returns the exit status. */
int tool_finish(bool ok, const struct diag *diag);

/* For argp parsers; each ends the program on a bad value. */
void tool_usage_error(const struct argp_state *state, const char *format, ...)
	__attribute__((format(printf, 2, 3), noreturn));
uint64_t tool_number(const struct argp_state *state, const char *option, const char *text,
		     uint64_t lowest, uint64_t highest);
/* Finite, and not negative. */
double tool_real(const struct argp_state *state, const char *option, const char *text);
uint64_t tool_size(const struct argp_state *state, const char *option, const char *text);
/* For gr_options: never 0, which to libgr means the default. */
uint64_t tool_memory_cap(const struct argp_state *state, const char *option, const char *text);
/* The index in a NULL-terminated list, ignoring letter case. */
unsigned tool_choice(const struct argp_state *state, const char *option, const char *text,
		     const char *const *choices);
/* A bit for each of several, with commas between them. Splits the text in place. */
unsigned tool_choices(const struct argp_state *state, const char *option, char *text,
		      const char *const *choices);
/* Splits NAME=VALUE in place and returns VALUE. */
char *tool_pair(const struct argp_state *state, const char *option, char *text);
void tool_refuse_terminal(const struct argp_state *state, const char *output_path);

#endif
