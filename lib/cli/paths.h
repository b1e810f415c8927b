/* The files that a command line names, held to the rules that every tool shares. */
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include <argp.h>
#include <stdbool.h>

#include "cli/alloc.h"

enum path_kind {
	PATH_INPUT,
	PATH_TEXT_OUTPUT,
	PATH_BINARY_OUTPUT
};

struct path_use {
	const char *what; /* for messages: an option, or a noun such as "the container" */
	const char *path; /* NULL if it was not given */
	enum path_kind kind;
	unsigned group; /* unless it is 0, uses in one group may name one file */
};

typedef ARRAY(struct path_use) path_list;

bool path_is_standard(const char *path);
/* "-", or any name of the file that standard output is redirected to. */
bool path_is_standard_output(const char *path);
void paths_add(path_list *list, const char *what, const char *path, enum path_kind kind,
	       unsigned group);
/*
 * Ends the program with a usage error if a standard stream is used twice, an output would replace
 * another file of the list, or binary data would go to a terminal. Frees the list.
 */
void paths_check(const struct argp_state *state, path_list *list);

#endif
