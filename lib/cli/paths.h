/*
 * The files that a command line names, held to the rules that every tool shares: no output replaces
 * an input, another output, or a file that the user did not name.
 */
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include <argp.h>
#include <stdbool.h>

#include "base/alloc.h"
#include "base/target.h"

enum path_kind {
	PATH_INPUT,
	PATH_TEXT_OUTPUT,
	PATH_BINARY_OUTPUT,
	PATH_CHILD_OUTPUT /* a program that the tool runs writes it, and the tool may then read it
			   */
};

struct path_use {
	const char *what; /* for messages: an option, or a noun such as "the container" */
	const char *path; /* NULL if it was not given */
	enum path_kind kind;
	const char *group; /* unless it is NULL, uses in one group may name one file */
};

typedef ARRAY(struct path_use) path_list;

void paths_add(path_list *list, const char *what, const char *path, enum path_kind kind,
	       const char *group);
/*
 * Ends the program with a usage error if a standard stream is used twice, an output would replace
 * another file of the list, or binary data would go to a terminal. Reserves the outputs, which
 * protects the inputs that are found later, in a folder or through another file. Frees the list.
 */
void paths_check(const struct argp_state *state, path_list *list);

/*
 * For an output whose name the tool chose. Ends the program if that file holds something, and does
 * not start with `signature` as the tool's own do.
 */
void paths_check_implied(const char *path, const char *signature, const char *advice);

#endif
