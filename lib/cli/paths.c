#include "cli/paths.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/tool.h"

void paths_add(path_list *list, const char *what, const char *path, enum path_kind kind,
	       const char *group)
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

static bool name_one_file(const struct path_use *output, const struct path_use *other)
{
	if (path_is_standard(output->path))
		return false;
	if (other->kind != PATH_INPUT)
		return !path_is_standard(other->path) && output_is_same(output->path, other->path);
	return file_is_same(output->path,
			    path_is_standard(other->path) ? "/dev/stdin" : other->path);
}

/* A descriptor is written where it stands, so it cannot take the place of what was read. */
static bool may_share(const struct path_use *output, const struct path_use *other)
{
	return output->group && other->group && !strcmp(output->group, other->group) &&
	       (output->kind == PATH_CHILD_OUTPUT || target_descriptor(output->path) < 0);
}

/* True if it updates an input in place. */
static bool check_output(const struct argp_state *state, const path_list *list,
			 const struct path_use *output)
{
	bool updates = false;

	ARRAY_FOR_EACH(other, *list) {
		if (other == output)
			continue;
		if (other->kind != PATH_INPUT && path_is_standard_output(output->path) &&
		    path_is_standard_output(other->path))
			tool_usage_error(state, "standard output can take only one of %s and %s",
					 output->what, other->what);
		if (!name_one_file(output, other))
			continue;
		if (!may_share(output, other))
			tool_usage_error(state,
					 "%s is named twice, as %s and as %s; give each output a "
					 "file of its own",
					 output->path, other->what, output->what);
		updates |= other->kind == PATH_INPUT;
	}
	return updates;
}

static void check_binary(const struct argp_state *state, const struct path_use *output)
{
	tool_refuse_terminal(state, output->path);
	if (!path_is_standard(output->path) && target_descriptor(output->path) < 0 &&
	    path_leads_to(output->path, STDERR_FILENO))
		tool_usage_error(state, "%s is named twice, as standard error and as %s",
				 output->path, output->what);
}

void paths_check(const struct argp_state *state, path_list *list)
{
	check_standard_input(state, list);
	file_reserve("standard output", "/dev/stdout");
	ARRAY_FOR_EACH(use, *list) {
		if (use->kind == PATH_INPUT)
			continue;
		bool updates = check_output(state, list, use);

		if (!updates && use->kind != PATH_CHILD_OUTPUT && !path_is_standard(use->path))
			file_reserve(use->what, use->path);
	}
	ARRAY_FOR_EACH(use, *list)
		if (use->kind == PATH_BINARY_OUTPUT)
			check_binary(state, use);
	ARRAY_FREE(*list);
}

static bool starts_with(const char *path, const char *signature)
{
	FILE *stream = fopen(path, "rbe");

	if (!stream)
		return false;
	while (*signature && getc(stream) == (uint8_t)*signature)
		signature++;
	fclose(stream);
	return !*signature;
}

void paths_check_implied(const char *path, const char *signature, const char *advice)
{
	struct stat status;

	if (stat(path, &status) ||
	    (S_ISREG(status.st_mode) && (!status.st_size || starts_with(path, signature))))
		return;
	diag_print("%s: will not replace this file, which %s did not write; %s", path,
		   program_invocation_short_name, advice);
	exit(EXIT_REFUSED);
}
