#include "cli/paths.h"

#include <string.h>

#include "cli/file.h"
#include "cli/tool.h"

bool path_is_standard(const char *path)
{
	return path && !strcmp(path, "-");
}

bool path_is_standard_output(const char *path)
{
	return path_is_standard(path) || (path && file_is_same(path, "/dev/stdout"));
}

void paths_add(path_list *list, const char *what, const char *path, enum path_kind kind,
	       unsigned group)
{
	if (path)
		ARRAY_PUSH(*list, (struct path_use){ what, path, kind, group });
}

static void check_standard_input(const struct argp_state *state, const path_list *list)
{
	size_t readers = 0;

	ARRAY_FOR_EACH(use, *list)
		readers += use->kind == PATH_INPUT && path_is_standard(use->path);
	if (readers > 1)
		tool_usage_error(state, "standard input can supply only one file");
}

static bool would_replace(const struct path_use *output, const struct path_use *other)
{
	if (path_is_standard(output->path) || path_is_standard(other->path) ||
	    !strcmp(output->path, "/dev/null") || (output->group && output->group == other->group))
		return false;
	return (other->kind == PATH_INPUT ? file_is_same : output_is_same)(output->path,
									   other->path);
}

static void check_output(const struct argp_state *state, const path_list *list,
			 const struct path_use *output)
{
	ARRAY_FOR_EACH(other, *list) {
		if (other == output)
			continue;
		if (other->kind != PATH_INPUT && path_is_standard_output(output->path) &&
		    path_is_standard_output(other->path))
			tool_usage_error(state, "standard output can take only one of %s and %s",
					 output->what, other->what);
		if (would_replace(output, other))
			tool_usage_error(state,
					 "%s is named twice, as %s and as %s; give each output a "
					 "file of its own",
					 output->path, other->what, output->what);
	}
}

void paths_check(const struct argp_state *state, path_list *list)
{
	check_standard_input(state, list);
	ARRAY_FOR_EACH(use, *list)
		if (use->kind != PATH_INPUT)
			check_output(state, list, use);
	ARRAY_FOR_EACH(use, *list)
		if (use->kind == PATH_BINARY_OUTPUT)
			tool_refuse_terminal(state, use->path);
	ARRAY_FREE(*list);
}
